"""`/v2/translate` and `/v2/usage`"""

from typing import Annotated, Any, Literal

from pydantic import Field

from xinda.formats.tagged_text import TagRules
from xinda.server import metrics
from xinda.server.deepl.options import Options
from xinda.server.routing import Names, Served, Texts, keyed_router
from xinda.server.service import Order
from xinda.text.scripts import is_chinese

router = keyed_router()

_NO_LIMIT = 10**12  # a client reads 0 as a quota that is used up


class TextOptions(Options):
    text: Annotated[Texts, Field(min_length=1)]
    tag_handling: Literal["", "xml", "html"] | None = None
    split_sentences: Literal["0", "1", "nonewlines", 0, 1] | None = None
    outline_detection: bool = True
    ignore_tags: Names = []  # noqa: RUF012
    splitting_tags: Names = []  # noqa: RUF012
    non_splitting_tags: Names = []  # noqa: RUF012
    model_type: str | None = None

    def as_order(self) -> Order:
        names = map(frozenset, (self.ignore_tags, self.splitting_tags, self.non_splitting_tags))
        kept, splitting, joining = names
        return Order(
            tuple(self.text),
            self.check(),
            self.glossaries,
            self.tag_handling or None,
            TagRules(
                kept,
                splitting,
                joining,
                self.outline_detection,
                self.split_sentences == "nonewlines",
            ),
        )


@router.post("/v2/translate")
async def translate(options: TextOptions, service: Served) -> dict[str, Any]:
    results = await service.translate(options.as_order())
    model_type = {"model_type_used": "latency_optimized"} if options.model_type else {}
    return {
        "translations": [
            {
                "text": result.text,
                "detected_source_language": "ZH"
                if not options.source_lang and is_chinese(text)
                else "EN",
                "billed_characters": len(text),
                **model_type,
            }
            for text, result in zip(options.text, results, strict=True)
        ]
    }


@router.get("/v2/usage")
@router.post("/v2/usage", include_in_schema=False)
def usage() -> dict[str, int]:
    """Since the server started."""
    return {"character_count": metrics.count_characters(), "character_limit": _NO_LIMIT}
