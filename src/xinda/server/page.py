"""What the web page asks for. Only that page relies on these routes."""

import re
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import Form, Response, UploadFile
from pydantic import BaseModel

from xinda.errors import XindaError
from xinda.glossary import Entry, Glossary
from xinda.glossary.entries import make_entry
from xinda.quality.report import highlight
from xinda.server.downloads import download
from xinda.server.guard import MAX_UPLOAD_BYTES
from xinda.server.routing import GlossaryName, Served, keyed_router
from xinda.server.service import Order
from xinda.server.store import Entries
from xinda.server.uploads import REPORT, RESULT, named, tidy_name
from xinda.text.scripts import Script

router = keyed_router("/page")

_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,8}$")


class Typed(BaseModel):
    text: str
    to: Script
    glossary_id: str = ""


class NewGlossary(BaseModel):
    name: GlossaryName


class Edit(BaseModel):
    """One row of the table. Without a `source` it is removed, and without `was` it is new."""

    was: str = ""
    source: str = ""
    targets: list[str] = []

    def apply(self, entries: Entries) -> Entries:
        if self.was and self.was not in entries:
            raise XindaError(f"someone has changed “{self.was}” meanwhile; reload the page")
        if not self.source:
            return {source: entry for source, entry in entries.items() if source != self.was}
        new = make_entry(self.source, self.targets)
        if new.source in entries and new.source != self.was:
            raise XindaError(f"“{new.source}” is in the glossary already; edit it there")
        if old := entries.get(self.was):  # whose rules the table does not show
            forbidden = tuple(word for word in old.forbidden if word not in new.targets)
            targets = new.targets if old.targets or any(new.targets) else ()
            new = old._replace(source=new.source, targets=targets, forbidden=forbidden)
        rows = [new if source == self.was else entry for source, entry in entries.items()]
        return {entry.source: entry for entry in (*rows, new)}


@router.post("/translate")
async def translate(typed: Typed, service: Served) -> list[dict[str, Any]]:
    """For each line, both sides in parts to highlight, and its problems."""
    ids = (typed.glossary_id,) if typed.glossary_id else ()
    return [
        {
            "source": list(highlight(result, True)),
            "target": list(highlight(result, False)),
            "problems": list(map(asdict, result.problems)),
        }
        for result in await service.translate(Order(tuple(typed.text.split("\n")), typed.to, ids))
    ]


@router.get("/overview")
def overview(service: Served) -> dict[str, Any]:
    return {
        "glossaries": [stored._asdict() for stored in service.store.all()],
        "server_terms": len(service.glossaries["zh-Hans"]),
        "upload_bytes": MAX_UPLOAD_BYTES,
    }


@router.post("/glossaries")
def create_glossary(new: NewGlossary, service: Served) -> dict[str, Any]:
    return service.store.create(new.name, "zh-Hans", {})._asdict()


@router.get("/glossaries/{id}")
def list_entries(id: str, service: Served) -> list[Entry]:
    return list(service.store.entries(id).values())


@router.patch("/glossaries/{id}")
def edit_entry(id: str, edit: Edit, service: Served) -> dict[str, str]:
    """Answers with the source as it was stored, by which the row is known from now on."""
    service.store.change(id, edit=edit.apply)
    return {"source": edit.source and make_entry(edit.source, "").source}


@router.post("/glossaries/{id}/import")
def import_entries(
    id: str, file: UploadFile, to: Annotated[Script, Form()], service: Served
) -> dict[str, int]:
    """The file's entries join those that are there, and win over them."""
    name = tidy_name(file.filename)
    suffix = "".join(_SUFFIX.findall(name))
    with TemporaryDirectory() as folder:
        path = Path(folder, f"glossary{suffix}")
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        with named(path, name):
            imported = Glossary(path, to=to)

    def join(entries: Entries) -> Entries:
        both = Glossary(Glossary.from_entries(entries.values()), imported)
        return {entry.source: entry for entry in both}

    service.store.change(id, edit=join)
    return {"imported": len(imported)}


@router.get("/glossaries/{id}/export")
def export_entries(
    id: str, format: Literal["xlsx", "csv", "tsv", "tbx", "json"], service: Served
) -> Response:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"glossary.{format}")
        Glossary.from_entries(service.store.entries(id).values()).save(path)
        return Response(path.read_bytes(), media_type="application/octet-stream")


@router.post("/files")
async def upload_file(
    file: UploadFile,
    to: Annotated[Script, Form()],
    service: Served,
    glossary_id: Annotated[str, Form()] = "",
) -> dict[str, Any]:
    upload, _ = await service.upload(file, to, [glossary_id] if glossary_id else ())
    return asdict(upload)


@router.get("/files/{id}")
def file_status(id: str, service: Served) -> dict[str, Any]:
    return asdict(service.uploads.find(id))


@router.get("/files/{id}/{part}")
def file_part(id: str, part: Literal["result", "report"], service: Served) -> Response:
    return download(service, service.uploads.find(id), RESULT if part == "result" else REPORT)
