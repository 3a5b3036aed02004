"""The routes of all the protocols as one application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from xinda.errors import XindaError
from xinda.server import libretranslate, page
from xinda.server.deepl import documents, glossaries, languages, texts
from xinda.server.guard import Guard
from xinda.server.refusals import RefusalError, refuse
from xinda.server.routing import keyed_router
from xinda.server.service import Service

_STATIC = Path(__file__).with_name("static")
_SWEEP_SECONDS = 60

_monitoring = keyed_router()


@_monitoring.get("/metrics")
def prometheus_metrics() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def build_app(service: Service, api_key: str | None) -> FastAPI:
    # FastAPI's pages of documentation would load scripts from elsewhere.
    app = FastAPI(
        title="Xinda", version=version("xinda"), lifespan=_live, docs_url=None, redoc_url=None
    )
    app.state.service, app.state.api_key = service, api_key
    app.add_middleware(Guard, has_key=bool(api_key))
    for kind in (XindaError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _answer_error)
    for protocol in (texts, languages, glossaries, documents, libretranslate, page):
        app.include_router(protocol.router)
    app.include_router(libretranslate.open_router)
    app.include_router(_monitoring)
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


@asynccontextmanager
async def _live(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service

    async def sweep() -> None:
        while True:
            await asyncio.to_thread(service.uploads.sweep)
            await asyncio.sleep(_SWEEP_SECONDS)

    sweeper = asyncio.create_task(sweep())
    yield
    sweeper.cancel()
    await asyncio.to_thread(service.close)


async def _answer_error(request: Request, error: Exception) -> Response:
    status, message = HTTPStatus.BAD_REQUEST.value, str(error)
    if isinstance(error, RefusalError):
        status = error.status
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = next((part for part in first["loc"][1:] if isinstance(part, str)), "the request")
        message = f"{field}: {first['msg'][0].lower()}{first['msg'][1:]}"
    return refuse(request.scope["path"], status, message)
