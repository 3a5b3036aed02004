"""`/v2/document`"""

from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

from fastapi import Form, Response, UploadFile
from pydantic import BaseModel

from xinda.errors import XindaError
from xinda.server.deepl.options import Options
from xinda.server.downloads import download
from xinda.server.routing import Served, keyed_router

router = keyed_router("/v2/document")


class DocumentOptions(Options):
    file: UploadFile
    filename: str | None = None
    output_format: str | None = None


class Handle(BaseModel):
    document_key: str


@router.post("")
async def upload_document(
    options: Annotated[DocumentOptions, Form(media_type="multipart/form-data")], service: Served
) -> dict[str, str]:
    options.file.filename = name = options.filename or options.file.filename or ""
    if options.output_format and f".{options.output_format}".lower() != Path(name).suffix.lower():
        raise XindaError("'output_format' is not supported: a document keeps its format")
    upload, _ = await service.upload(options.file, options.check(), options.glossaries)
    return {"document_id": upload.id, "document_key": upload.key}


@router.post("/{id}")
def document_status(id: str, handle: Handle, service: Served) -> dict[str, Any]:
    """The status stays `done` after a download, or DeepL's client would wait for ever."""
    upload = service.uploads.find_by_key(id, handle.document_key)
    details = {
        "done": {"billed_characters": upload.characters},
        "error": {"error_message": upload.error},
    }
    return {"document_id": upload.id, "status": upload.status, **details.get(upload.status, {})}  # type: ignore[dict-item]


@router.post("/{id}/result")
def document_result(id: str, handle: Handle, service: Served) -> Response:
    return download(
        service,
        service.uploads.find_by_key(id, handle.document_key),
        unready=HTTPStatus.SERVICE_UNAVAILABLE,
    )
