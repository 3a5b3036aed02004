"""What every request passes first: who may ask, how much they may send, and what is counted."""

import ipaddress
import time
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xinda.server import metrics
from xinda.server.faults import log_fault
from xinda.server.refusals import refuse

MAX_UPLOAD_BYTES = 20 * 2**20

_MAX_TEXT_BYTES = 2**20
_EXTENSIONS = ("chrome-extension://", "moz-extension://", "safari-web-extension://")
_FOR_EXTENSIONS = frozenset(
    "/translate /detect /languages /frontend/settings /v2/translate /v2/languages /v2/usage".split()
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, has_key: bool) -> None:
        self._app, self._has_key = app, has_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, began, status = scope["path"], time.perf_counter(), 0
        limit = _MAX_TEXT_BYTES if path.endswith(("/translate", "/detect")) else MAX_UPLOAD_BYTES

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check_site(headers := Headers(scope=scope), path)
            _check_size(int(headers.get("content-length", 0)), limit)
            await self._app(scope, _limited(receive, limit), send_guarded)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            await refuse(path, error.status_code, error.detail)(scope, receive, send_guarded)
        except Exception as error:
            answer = refuse(path, HTTPStatus.INTERNAL_SERVER_ERROR, log_fault(error))
            if not status:
                await answer(scope, receive, send_guarded)
        route = getattr(scope.get("route"), "path", "other")
        metrics.REQUESTS.labels(route, int(status)).inc()
        return metrics.SECONDS.labels(route).observe(time.perf_counter() - began)

    def _check_site(self, headers: Headers, path: str) -> None:
        """Another site may point a name of its own at this machine, or have a browser post here."""
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not self._has_key and not is_loopback(_name_in(host)):
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "use localhost, or start the server with --api-key"
            )
        # The user chose to install an extension, and it may translate.
        is_extension = origin.startswith(_EXTENSIONS) and path in _FOR_EXTENSIONS
        if origin and origin.partition("://")[2] != host and not is_extension:
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "pages of other sites may not use this server"
            )


def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _limited(receive: Receive, limit: int) -> Receive:
    """A body sent in chunks states no length."""
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        _check_size(size := size + len(message.get("body", b"")), limit)
        return message

    return receive_limited


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"the request is over the limit of {limit >> 20} MB",
        )
