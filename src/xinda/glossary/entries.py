"""One term and its translations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from xinda.errors import XindaError
from xinda.text.typography import HAN_CHARACTER

MAX_TERM_CHARACTERS = 500

_UNFIT = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))


@dataclass(frozen=True, slots=True)
class Entry:
    """The first target is used, and any passes a check. An empty target keeps the source."""

    source: str
    targets: tuple[str, ...]


def make_entry(source: str, targets: str | Iterable[str] | None) -> Entry:
    """Tidy the spaces of a user's entry, and refuse one that could never work."""
    if not isinstance(targets, Iterable) or isinstance(targets, str):
        targets = ["" if targets is None else targets]
    source, *tidy_targets = map(_tidy, [source, *targets])
    if not source:
        raise XindaError(f"the target {tidy_targets[0]!r} has no source; add the English term")
    if HAN_CHARACTER.search(source):
        raise XindaError(
            f"the source {source!r} is not English; "
            "put the English and the Chinese in two columns, with a tab or a comma between"
        )
    return Entry(source, tuple(dict.fromkeys(tidy_targets)) or ("",))


def _tidy(text: object) -> str:
    if not isinstance(text, str):
        raise XindaError(f"a glossary holds text, not {text!r}")
    text = " ".join(text.split())
    if not text.isascii():
        text = text.translate(_INVISIBLE)
    if len(text) > MAX_TERM_CHARACTERS:
        raise XindaError(f"{text[:30]!r}... is longer than {MAX_TERM_CHARACTERS} characters")
    if _UNFIT.search(text):
        raise XindaError(f"{text!r} holds a control character; is this a text file?")
    return text
