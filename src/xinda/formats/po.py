"""Gettext PO and POT files. Empty translations are filled in, and marked fuzzy for review."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from xinda.formats.documents import SourceText, Unit
from xinda.formats.languages import CODES, check_languages
from xinda.formats.messages import Message, find_accelerator_marks, without_accelerator
from xinda.formats.splicing import replace_ranges
from xinda.text.scripts import Script
from xinda.text.segments import Pieces
from xinda.text.spans import Kind, Piece, text_of

_STRING = re.compile(r'"((?:[^"\\\r\n]++|\\.)*+)"')
_TOKEN = re.compile(
    r"[\s\ufeff]*+(?:(?P<comment>#[^\r\n]*)|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)"
    rf"(?P<strings>(?:\s*+{_STRING.pattern})++)|(?P<other>.|\Z))"
)
_FOLLOWERS = {
    "": {"msgctxt", "msgid"},
    "msgctxt": {"msgid"},
    "msgid": {"msgid_plural", "msgstr"},
    "msgid_plural": {"msgstr["},
    "msgstr": {"msgctxt", "msgid"},
    "msgstr[": {"msgctxt", "msgid", "msgstr["},
}
_ESCAPED = re.compile(r"(?:\\(?:[0-3][0-7]{2}|[0-7]{1,2}|x[0-9A-Fa-f]{2}|[abfnrtv\\\"']))+")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_NOT_MESSAGES = frozenset(
    {"translator-credits", "default:LTR", "default:mm", "Your names", "Your emails"}
)
_PRINTF_FLAG = re.compile(r"(?<!no-)\b(?:c|python|php|objc|perl|javascript|lua|go)-format")


@dataclass
class _Entry:
    start: int  # where a line of flags would go
    flags: re.Match[str] | None = None
    fields: dict[str, str] = field(default_factory=dict)
    translation: range = range(0)

    @property
    def source(self) -> str:
        """Chinese has one form for any number, and the plural's wording suits it."""
        return self.fields.get("msgid_plural", self.fields["msgid"])

    @property
    def targets(self) -> list[str]:
        return [text for keyword, text in self.fields.items() if keyword.startswith("msgstr")]

    def has_flag(self, pattern: str | re.Pattern[str]) -> bool:
        return bool(self.flags and re.search(pattern, self.flags["comment"]))


class Catalogue:
    def __init__(self, source: SourceText) -> None:
        self._source = source
        entries = list(_parse(source))
        self._header = next((entry for entry in entries if not entry.fields["msgid"]), None)
        self._entries = [entry for entry in entries if entry.fields["msgid"]]
        self._headers = "".join(self._header.targets) if self._header else ""
        language = re.search(r"(?m)^Language: *(?!en\b|en_|LANGUAGE)(\S+)", self._headers)
        check_languages(source.name, None, language and language[1])
        self._is_template = not language
        self._marks = find_accelerator_marks(entry.source for entry in self._entries)
        self._messages = [
            (entry, self._message(entry))
            for entry in self._entries
            if not any(entry.targets) and entry.source not in _NOT_MESSAGES
        ]
        self.segments = [segment for _, message in self._messages for segment in message.segments]

    def _message(self, entry: _Entry) -> Message:
        escape = _double_percent if entry.has_flag(_PRINTF_FLAG) else text_of
        return Message(entry.source, self._source.line_at(entry.start), self._marks, escape)

    def units(self, *, reviewed_only: bool) -> Iterator[Unit]:
        for entry in self._entries:
            if any(entry.targets) and not (reviewed_only and entry.has_flag("fuzzy")):
                source, target = (
                    without_accelerator(text, self._marks)
                    for text in (entry.source, entry.targets[-1])
                )
                yield Unit(
                    self._source.line_at(entry.start),
                    source,
                    target,
                    entry.fields.get("msgctxt", ""),
                )

    def render(self, translations: Sequence[Pieces], script: Script) -> bytes:
        headers, remaining = self._new_headers(script), iter(translations)
        forms = re.search(r"nplurals *= *([1-9])", headers)
        changes = list(self._change_header(headers))
        for entry, message in self._messages:
            keywords = ["msgstr"]
            if "msgid_plural" in entry.fields:
                keywords = [f"msgstr[{form}]" for form in range(int(forms[1]) if forms else 1)]
            text = message.fill(remaining, script)
            lines = [self._write(keyword, text) for keyword in keywords]
            changes += self._mark_fuzzy(entry)
            changes.append((entry.translation, self._source.newline.join(lines)))
        changes.sort(key=lambda change: change[0].start)
        return replace_ranges(self._source.text, changes).encode()

    def _new_headers(self, script: Script) -> str:
        """Only what gettext needs to read the translations: a language, UTF-8 and plural forms."""
        headers = self._headers.rstrip("\n") + "\n" * bool(self._headers)
        wanted = {}
        if self._is_template:
            wanted["Language"] = CODES[script].replace("-", "_")
        if not re.search("(?i)charset=utf-8", headers):
            wanted["Content-Type"] = "text/plain; charset=UTF-8"
        plurals = [entry for entry in self._entries if "msgid_plural" in entry.fields]
        has_forms = re.search(r"nplurals *= *[1-9]", headers)
        if (plurals or "Plural-Forms" in headers) and (self._is_template or not has_forms):
            forms = max((len(entry.targets) for entry in plurals if any(entry.targets)), default=1)
            wanted["Plural-Forms"] = f"nplurals={forms}; plural=0;"
        for name, value in wanted.items():
            headers, count = re.subn(f"(?m)^{name}:.*", f"{name}: {value}", headers)
            headers += "" if count else f"{name}: {value}\n"
        return headers if wanted else self._headers

    def _change_header(self, headers: str) -> Iterator[tuple[range, str]]:
        newline, written = self._source.newline, self._write("msgstr", headers)
        if not self._header:
            start = int(self._source.text.startswith("\ufeff"))
            yield range(start, start), f'msgid ""{newline}{written}{newline * 2}'
        elif headers != self._headers:
            yield self._header.translation, written
        if self._source.text.startswith("\ufeff"):  # which gettext refuses
            yield range(0, 1), ""

    def _mark_fuzzy(self, entry: _Entry) -> Iterator[tuple[range, str]]:
        if not entry.flags:
            yield range(entry.start, entry.start), f"#, fuzzy{self._source.newline}"
        elif not entry.has_flag("fuzzy"):
            start = entry.flags.start("comment")
            yield range(start, start + 2), "#, fuzzy,"

    def _write(self, keyword: str, text: str) -> str:
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        strings = [f'"{line.translate(_ESCAPES)}"' for line in [""] * (len(lines) != 1) + lines]
        return f"{keyword} {self._source.newline.join(strings)}"


def _double_percent(piece: Piece) -> str:
    if not isinstance(piece, str) and piece.kind is Kind.REUSED:
        return re.sub("%%|%(?![!-~])", "%%", piece.target)
    is_text = isinstance(piece, str) or piece.kind is Kind.TERM
    return text_of(piece).replace("%", "%%") if is_text else text_of(piece)


def _parse(source: SourceText) -> Iterator[_Entry]:
    entry, flags, last = _Entry(0), None, ""
    previous = None  # where the lines of an entry's former source begin; flags go before them
    for token in _TOKEN.finditer(source.text):
        if token["other"] == "":
            break
        if comment := token["comment"]:
            # Flags before an obsolete entry are its own.
            flags = (
                token if comment.startswith("#,") else None if comment.startswith("#~") else flags
            )
            if comment.startswith("#|") and previous is None:
                previous = token.start("comment")
            continue
        keyword, start = token["keyword"], token.start("keyword" if token["keyword"] else "other")
        if not keyword or (kind := keyword.rstrip("0123456789]")) not in _FOLLOWERS[last]:
            expected = " or ".join(sorted(_FOLLOWERS[last])).replace("[", "[0]")
            raise source.error(start, f"expected {expected}, with a string in double quotes")
        if "msgid" in _FOLLOWERS[last] and last != "msgctxt" and kind != "msgstr[":
            if last:
                yield entry
            entry, flags, previous = (
                _Entry(start if previous is None else previous, flags),
                None,
                None,
            )
        entry.fields[keyword] = _ESCAPED.sub(_unescape, "".join(_STRING.findall(token["strings"])))
        if kind.startswith("msgstr"):
            entry.translation = range(entry.translation.start or start, token.end())
        last = kind
    if last.startswith("msgstr"):
        yield entry
    elif last:
        raise source.error(entry.start, "this entry has no msgstr; is the file cut short?")


def _unescape(found: re.Match[str]) -> str:
    """Numbered escapes are bytes: of UTF-8, as `msgcat --escape` writes them, or of Latin-1."""
    latin: str = codecs.decode(found[0], "unicode_escape")
    try:
        return latin.encode("latin-1").decode()
    except UnicodeDecodeError:
        return latin
