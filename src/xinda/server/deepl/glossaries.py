"""`/v2/glossaries` and `/v3/glossaries`, which show the same glossaries."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field

from xinda.server.deepl.dictionaries import PAIR, Dictionary, Pair, as_tsv
from xinda.server.refusals import not_found
from xinda.server.routing import GlossaryName, Served, keyed_router
from xinda.server.store import Entries, Stored

router = keyed_router()

Json = dict[str, Any]


class NamedDictionary(Dictionary):
    name: GlossaryName


class NewGlossary(BaseModel):
    name: GlossaryName
    dictionaries: Annotated[list[Dictionary], Field(min_length=1, max_length=1)]


class Patch(BaseModel):
    name: GlossaryName | None = None
    dictionaries: Annotated[list[Dictionary], Field(max_length=1)] | None = None


def _heading(stored: Stored) -> Json:
    return {"glossary_id": stored.id, "name": stored.name, "creation_time": stored.created}


def _dictionary(stored: Stored) -> Json:
    return {**PAIR, "entry_count": stored.entry_count}


def _in_v2(stored: Stored) -> Json:
    return {**_heading(stored), "ready": True, **_dictionary(stored)}


def _in_v3(stored: Stored) -> Json:
    return {**_heading(stored), "dictionaries": [_dictionary(stored)] if stored.entry_count else []}


@router.post("/v2/glossaries", status_code=HTTPStatus.CREATED)
def create_v2(new: NamedDictionary, service: Served) -> Json:
    return _in_v2(service.store.create(new.name, new.script(), new.read()))


@router.get("/v2/glossaries")
def list_v2(service: Served) -> Json:
    return {"glossaries": list(map(_in_v2, service.store.all()))}


@router.get("/v2/glossaries/{id}")
def get_v2(id: str, service: Served) -> Json:
    return _in_v2(service.store.find(id))


@router.get("/v2/glossaries/{id}/entries")
def entries_v2(id: str, service: Served) -> Response:
    return Response(as_tsv(service.store.entries(id)), media_type="text/tab-separated-values")


@router.delete("/v2/glossaries/{id}", status_code=HTTPStatus.NO_CONTENT)
@router.delete("/v3/glossaries/{id}", status_code=HTTPStatus.NO_CONTENT)
def delete(id: str, service: Served) -> None:
    service.store.delete(id)


@router.post("/v3/glossaries", status_code=HTTPStatus.CREATED)
def create_v3(new: NewGlossary, service: Served) -> Json:
    (dictionary,) = new.dictionaries
    return _in_v3(service.store.create(new.name, dictionary.script(), dictionary.read()))


@router.get("/v3/glossaries")
def list_v3(service: Served) -> Json:
    return {"glossaries": list(map(_in_v3, service.store.all()))}


@router.get("/v3/glossaries/{id}")
def get_v3(id: str, service: Served) -> Json:
    return _in_v3(service.store.find(id))


@router.patch("/v3/glossaries/{id}")
def patch(id: str, change: Patch, service: Served) -> Json:
    added: Entries = {}
    for dictionary in change.dictionaries or ():
        dictionary.check(service.store.find(id))
        added = dictionary.read()
    return _in_v3(service.store.change(id, change.name, lambda entries: entries | added))


@router.put("/v3/glossaries/{id}/dictionaries")
def replace_dictionary(id: str, dictionary: Dictionary, service: Served) -> Json:
    dictionary.check(service.store.find(id))
    entries = dictionary.read()
    return _dictionary(service.store.change(id, edit=lambda _: entries))


@router.delete("/v3/glossaries/{id}/dictionaries", status_code=HTTPStatus.NO_CONTENT)
def delete_dictionary(id: str, pair: Annotated[Pair, Query()], service: Served) -> None:
    pair.check(service.store.find(id))
    service.store.change(id, edit=lambda _: {})


@router.get("/v3/glossaries/{id}/entries")
def entries_v3(id: str, pair: Annotated[Pair, Query()], service: Served) -> Json:
    pair.check(service.store.find(id))
    if not (entries := as_tsv(service.store.entries(id))):
        raise not_found("dictionary")
    return {"dictionaries": [{**PAIR, "entries": entries, "entries_format": "tsv"}]}
