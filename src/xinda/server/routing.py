"""Routes that check the key, and take their fields from JSON, a form or the query alike."""

import secrets
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response, params
from fastapi.routing import APIRoute
from pydantic import BeforeValidator, StringConstraints
from pydantic_core import from_json, to_json
from starlette.datastructures import ImmutableMultiDict, MutableHeaders
from starlette.types import Message

from xinda.errors import XindaError
from xinda.server.refusals import RefusalError
from xinda.server.service import Service

_KEY_FIELDS = ("api_key", "auth_key")
_MAX_FORM_FIELDS = 5000
_MAX_FIELD_BYTES = 20 * 2**20


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _split_names(given: Any) -> Any:
    if isinstance(given := _as_list(given), list) and all(isinstance(part, str) for part in given):
        return [name.strip() for part in given for name in part.split(",") if name.strip()]
    return given


async def _service(request: Request) -> Service:
    return request.app.state.service


Texts = Annotated[list[str], BeforeValidator(_as_list)]
Names = Annotated[list[str], BeforeValidator(_split_names)]
GlossaryName = Annotated[str, StringConstraints(min_length=1, max_length=1024)]
Served = Annotated[Service, Depends(_service)]


class KeyedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Awaitable[Response]]:  # type: ignore[override]
        handle = super().get_route_handler()
        takes_json = self.body_field and not isinstance(self.body_field.field_info, params.Form)

        async def check_and_handle(request: Request) -> Response:
            try:
                fields = await read_fields(request)
                _check_key(request, fields)
                return await handle(_as_json_request(request, fields) if takes_json else request)
            finally:
                await request.close()

        return check_and_handle


def keyed_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=KeyedRoute)


async def read_fields(request: Request) -> dict[str, Any]:
    fields = _gather(request.query_params)
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("multipart/"):
        form = await request.form(
            max_files=1, max_fields=_MAX_FORM_FIELDS, max_part_size=_MAX_FIELD_BYTES
        )
        return fields | _gather(form)
    body = await request.body()
    # Scripts often send JSON under whatever type their library gives any body.
    if "json" in kind or body.startswith(b"{"):
        try:
            return fields | from_json(body or b"{}", allow_inf_nan=False)
        except (ValueError, TypeError) as error:
            raise XindaError("the body is not a JSON object in UTF-8") from error
    try:
        pairs = parse_qsl(body.decode(), True, errors="strict", max_num_fields=_MAX_FORM_FIELDS)
    except ValueError as error:
        raise XindaError(
            f"the body is not a form of up to {_MAX_FORM_FIELDS:,} fields in UTF-8"
        ) from error
    return fields | _gather(ImmutableMultiDict(pairs))


def _gather(form: ImmutableMultiDict[str, Any]) -> dict[str, Any]:
    """A repeated field is a list."""
    lists: dict[str, list[Any]] = {}
    for name, value in form.multi_items():
        lists.setdefault(name.removesuffix("[]"), []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


def _check_key(request: Request, fields: dict[str, Any]) -> None:
    if not (key := request.app.state.api_key):
        return
    in_header = request.headers.get("authorization", "").partition(" ")[2].strip()
    given = [
        text
        for text in (in_header, *map(fields.get, _KEY_FIELDS))
        if text and isinstance(text, str)
    ]
    if not any(secrets.compare_digest(text.encode(), key.encode()) for text in given):
        # LibreTranslate alone tells a missing key from a wrong one.
        is_forbidden = given or not request.scope["path"].startswith(("/translate", "/detect"))
        status = HTTPStatus.FORBIDDEN if is_forbidden else HTTPStatus.BAD_REQUEST
        raise RefusalError(status, "invalid API key" if given else "this server needs an API key")


def _as_json_request(request: Request, fields: dict[str, Any]) -> Request:
    body = to_json(fields, fallback=lambda file: None)

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    headers = MutableHeaders(raw=list(request.headers.raw))
    headers["content-type"] = "application/json"
    return Request({**request.scope, "headers": headers.raw}, receive)
