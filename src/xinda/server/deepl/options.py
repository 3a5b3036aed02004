"""The options that texts and documents share."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from xinda.errors import XindaError
from xinda.server.languages import check_source, read_target
from xinda.server.routing import Names
from xinda.text.scripts import Script

_MAX_GLOSSARIES = 5
_UNSUPPORTED = ("style_id", "translation_memory_id", "custom_instructions")


class Options(BaseModel):
    target_lang: str
    source_lang: str | None = None
    formality: Literal["", "default", "prefer_more", "prefer_less", "more", "less"] | None = None
    glossary_id: str | None = None
    glossary_ids: Annotated[Names, Field(max_length=_MAX_GLOSSARIES)] = []
    style_id: Any = None
    translation_memory_id: Any = None
    custom_instructions: Any = None

    def check(self) -> Script:
        """Refuse what cannot be honoured, and return the target."""
        check_source(self.source_lang)
        if self.formality in ("more", "less"):
            raise XindaError("'formality' is not supported for given 'target_lang'")
        for name in _UNSUPPORTED:
            if getattr(self, name):
                raise XindaError(f"'{name}' is not supported by this server")
        return read_target(self.target_lang)

    @property
    def glossaries(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.glossary_id, *self.glossary_ids]))
