"""The options that texts and documents share."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from xinda.errors import XindaError
from xinda.server.languages import check_source, read_target
from xinda.server.routing import Names
from xinda.text.scripts import Script

_MAX_GLOSSARIES = 5
_UNSUPPORTED = ("style_id", "style_profile_id", "translation_memory_id", "custom_instructions")

GlossaryIds = Annotated[Names, Field(max_length=_MAX_GLOSSARIES)]


class Customizations(BaseModel, extra="allow"):
    """Any other field is kept, so that it can be refused."""

    glossary_ids: GlossaryIds = []
    on_no_match: Literal["fail", "skip"] | None = None


class Options(BaseModel):
    target_lang: str
    source_lang: str | None = None
    formality: Literal["", "default", "prefer_more", "prefer_less", "more", "less"] | None = None
    glossary_id: str | None = None
    glossary_ids: GlossaryIds = []
    customizations: Customizations | None = None
    style_id: Any = None
    style_profile_id: Any = None
    translation_memory_id: Any = None
    custom_instructions: Any = None

    def check(self) -> Script:
        """Refuse what cannot be honoured, and return the target."""
        check_source(self.source_lang)
        if self.formality in ("more", "less"):
            raise XindaError("'formality' is not supported for given 'target_lang'")
        customized = self.customizations.model_extra if self.customizations else None
        asked = {name: getattr(self, name) for name in _UNSUPPORTED} | (customized or {})
        for name, value in asked.items():
            if value:
                raise XindaError(f"'{name}' is not supported by this server")
        return read_target(self.target_lang)

    @property
    def glossaries(self) -> tuple[str, ...]:
        customized = self.customizations.glossary_ids if self.customizations else []
        return tuple(filter(None, [self.glossary_id, *self.glossary_ids, *customized]))
