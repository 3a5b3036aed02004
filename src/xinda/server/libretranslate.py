"""LibreTranslate's API."""

import asyncio
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, NonNegativeInt

from xinda.errors import XindaError
from xinda.formats.opening import DOCUMENT_SUFFIXES
from xinda.server.downloads import download
from xinda.server.languages import TARGET_NAMES, check_source, detect, read_target
from xinda.server.refusals import RefusalError
from xinda.server.routing import Served, keyed_router
from xinda.server.service import MAX_CHARACTERS, Order

router, open_router = keyed_router(), APIRouter()

_TYPING_PAUSE_MILLISECONDS = 300


class Query(BaseModel):
    q: str | list[str]

    @property
    def texts(self) -> list[str]:
        if not self.q:
            raise XindaError("invalid request: missing q parameter")
        return [self.q] if isinstance(self.q, str) else self.q


class TranslateQuery(Query):
    source: str
    target: str
    format: Literal["text", "html", ""] | None = None
    alternatives: NonNegativeInt | Literal[""] | None = None


@router.post("/translate")
async def translate(query: TranslateQuery, service: Served) -> dict[str, Any]:
    check_source(query.source)
    markup: Literal["html"] | None = "html" if query.format == "html" else None
    results = await service.translate(
        Order(tuple(query.texts), read_target(query.target), markup=markup)
    )
    lists: dict[str, list[Any]] = {"translatedText": [result.text for result in results]}
    if query.source.lower() == "auto":
        lists["detectedLanguage"] = [detect(text)._asdict() for text in query.texts]
    if query.alternatives:
        lists["alternatives"] = [[] for _ in results]
    return {name: each[0] if isinstance(query.q, str) else each for name, each in lists.items()}


@router.post("/detect")
def detect_language(query: Query) -> list[dict[str, Any]]:
    return [detect(" ".join(query.texts)[:MAX_CHARACTERS])._asdict()]


@router.post("/translate_file")
async def translate_file(
    file: UploadFile,
    source: Annotated[str, Form()],
    target: Annotated[str, Form()],
    request: Request,
    service: Served,
) -> dict[str, str]:
    check_source(source)
    _, work = await service.upload(file, read_target(target))
    upload = await asyncio.shield(asyncio.wrap_future(work))
    upload.raise_error()
    name = f"{upload.id}.{upload.key}{Path(upload.name).suffix.lower()}"
    return {"translatedFileUrl": f"{request.base_url}download_file/{name}"}


@router.post("/suggest")
def suggest() -> None:
    raise RefusalError(HTTPStatus.FORBIDDEN, "suggestions are disabled on this server")


@open_router.get("/download_file/{name}")
def download_file(name: str, service: Served) -> Response:
    id, key, *_ = *name.split("."), ""
    return download(service, service.uploads.find_by_key(id, key))


@open_router.get("/languages")
@open_router.post("/languages", include_in_schema=False)
def languages() -> list[dict[str, Any]]:
    chinese = [{"code": code, "name": name, "targets": []} for code, name in TARGET_NAMES.items()]
    return [{"code": "en", "name": "English", "targets": list(TARGET_NAMES)}, *chinese]


@open_router.get("/frontend/settings")
def settings(request: Request) -> dict[str, Any]:
    has_key = bool(request.app.state.api_key)
    return {
        "charLimit": MAX_CHARACTERS,
        "frontendTimeout": _TYPING_PAUSE_MILLISECONDS,
        "apiKeys": has_key,
        "keyRequired": has_key,
        "suggestions": False,
        "filesTranslation": True,
        "supportedFilesFormat": sorted(DOCUMENT_SUFFIXES),
        "language": {
            "source": {"code": "en", "name": "English"},
            "target": {"code": "zh-Hans", "name": TARGET_NAMES["zh-Hans"]},
        },
    }


@open_router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}
