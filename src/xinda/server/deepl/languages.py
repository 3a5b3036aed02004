"""The lists of languages, in both versions."""

from typing import Any, Literal

from fastapi import Request

from xinda.errors import XindaError
from xinda.server.deepl.dictionaries import PAIR
from xinda.server.languages import TARGET_NAMES
from xinda.server.routing import keyed_router, read_fields

router = keyed_router()

_STABLE = {"status": "stable"}


@router.get("/v2/languages")
@router.post("/v2/languages", include_in_schema=False)
async def languages(request: Request) -> list[dict[str, Any]]:
    """DeepL's own client sends `type` in the body of a GET."""
    match (await read_fields(request)).get("type", "source"):
        case "source":
            return [{"language": "EN", "name": "English"}]
        case "target":
            return [
                {"language": code.upper(), "name": name, "supports_formality": False}
                for code, name in TARGET_NAMES.items()
            ]
    raise XindaError("'type' must be source or target")


@router.get("/v2/glossary-language-pairs")
def glossary_pairs() -> dict[str, Any]:
    return {"supported_languages": [PAIR]}


@router.get("/v3/languages")
def languages_of_resource(
    resource: Literal["translate_text", "translate_document", "glossary"] = "translate_text",
) -> list[dict[str, Any]]:
    return [
        {
            "lang": code,
            "name": name,
            "usable_as_source": code == "en",
            "usable_as_target": code != "en",
            **_STABLE,
            "features": dict.fromkeys(("glossary", "tag_handling"), _STABLE),
        }
        for code, name in {"en": "English", **TARGET_NAMES}.items()
    ]
