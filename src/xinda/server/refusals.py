"""Requests that are turned down, each in the words of the protocol that it came by."""

from http import HTTPStatus

from starlette.responses import JSONResponse

from xinda.errors import XindaError

_RETRY_SECONDS = "2"


class RefusalError(XindaError):
    """Any other `XindaError` is a bad request."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def not_found(what: str) -> RefusalError:
    return RefusalError(HTTPStatus.NOT_FOUND, f"{what} not found")


def too_busy() -> RefusalError:
    return RefusalError(HTTPStatus.TOO_MANY_REQUESTS, "the queue is full; try again shortly")


def refuse(path: str, status: int, message: str) -> JSONResponse:
    is_deepl = path.startswith(("/v2/", "/v3/"))
    may_retry = status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
    return JSONResponse(
        {"message" if is_deepl else "error": message.encode(errors="replace").decode()},
        status,
        {"Retry-After": _RETRY_SECONDS} if may_retry else None,
    )
