"""One term and its translations."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from xinda.errors import XindaError
from xinda.text.typography import HAN_CHARACTER

MAX_TERM_CHARACTERS = 500

_UNFIT = re.compile("[\0-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as a Chinese keyboard types
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))


class Entry(NamedTuple):
    """The first target is used, and any passes a check. An empty target keeps the source."""

    source: str
    targets: tuple[str, ...]
    forbidden: tuple[str, ...] = ()
    case_sensitive: bool | None = None  # None leaves it to how the source is written
    exceptions: tuple[str, ...] = ()  # phrases in which it does not match

    def merged_with(self, other: Entry) -> Entry:
        """One entry from two rows for the same source. Forbidding a target outweighs using it."""
        forbidden = _unique(self.forbidden + other.forbidden)
        targets = tuple(
            target for target in _unique(self.targets + other.targets) if target not in forbidden
        )
        # An empty cell beside a filled one is a row that nobody finished.
        targets = tuple(sorted(targets, key=lambda target: not target))
        case = other.case_sensitive if self.case_sensitive is None else self.case_sensitive
        return Entry(
            self.source, targets, forbidden, case, _unique(self.exceptions + other.exceptions)
        )


def _unique(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def make_entry(source: str, targets: str | Iterable[str] | None) -> Entry:
    """Tidy the spaces of a user's entry, and refuse one that could never work."""
    if isinstance(targets, str | bytes) or not isinstance(targets, Iterable):
        targets = ["" if targets is None else targets]
    source, tidy_targets = tidy(source), _unique(map(tidy, targets)) or ("",)
    if not source.isascii():
        source = unicodedata.normalize("NFC", source.translate(_NARROW))
    if not source:
        raise XindaError(f"the target {tidy_targets[0]!r} has no source; add the English term")
    if not source.isascii() and HAN_CHARACTER.search(source):
        raise XindaError(
            f"the source {source!r} is not English; "
            "put the English and the Chinese in two columns, with a tab or a comma between"
        )
    return Entry(source, tidy_targets)


def tidy(text: object) -> str:
    if not isinstance(text, str):
        raise XindaError(f"a glossary holds text, not {text!r}")
    if not text.isprintable():
        text = " ".join(text.translate(_INVISIBLE).split())
        if _UNFIT.search(text):
            raise XindaError(f"{text!r} holds a control character; is this a text file?")
    if len(text) > MAX_TERM_CHARACTERS:
        raise XindaError(f"{text[:30]!r}... is longer than {MAX_TERM_CHARACTERS} characters")
    return " ".join(text.split())
