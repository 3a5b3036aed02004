"""Listen on an address, and serve until a signal comes."""

import socket
import sys
from collections.abc import Callable

import uvicorn

from xinda.errors import XindaError
from xinda.formats.files import describe
from xinda.server.app import build_app
from xinda.server.guard import is_loopback
from xinda.server.service import Service

_BACKLOG = 2048
# Each decoding step needs the interpreter, which a thread reading a document would keep for 5 ms.
_SWITCH_SECONDS = 0.0005


def listen(host: str, port: int, api_key: str | None) -> socket.socket:
    if not api_key and not is_loopback(host):
        raise XindaError(
            f"other machines could reach {host or 'every address'}, so it needs a key; "
            "set XINDA_API_KEY or give --api-key"
        )
    if api_key and not (api_key.isascii() and api_key.isprintable()):
        raise XindaError("the API key must be ASCII, or clients could not send it in a header")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise XindaError(
            f"cannot listen on {host}, port {port}: {describe(error).partition(' (')[0]}; "
            "choose another --host or --port"
        ) from error


def run(
    service: Service, listener: socket.socket, api_key: str | None, say: Callable[[str], None]
) -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    # An access log would hold the text of any client that sends it in the query.
    config = uvicorn.Config(
        build_app(service, api_key),
        access_log=False,
        log_level="warning",
        ws="none",
        backlog=_BACKLOG,
    )
    host, port, *_ = listener.getsockname()
    say(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    uvicorn.Server(config).run([listener])
