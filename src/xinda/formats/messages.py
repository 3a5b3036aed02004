"""A program's message: lines, ICU plurals and selects, and an accelerator key."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from xinda.formats.documents import MAX_DEPTH
from xinda.formats.plain_text import split_lines
from xinda.formats.splicing import Builder, Splice, SplicedText
from xinda.text.scripts import Script
from xinda.text.segments import Pieces, Segment
from xinda.text.spans import Kind, Piece, text_of

CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")
_BRACE = re.compile("[{}]")
_LONGEST_LABEL = 80
# R&D and &amp; have no accelerator, and nor have max_size and _private_name.
_ACCELERATORS = {
    "&": re.compile(r"(?!(?<=[A-Z])&[A-Z])(?<!&)&(?!\w+[;=])([A-Za-z0-9])"),
    "_": re.compile(
        r"(?:(?<![\w%{$(./-])|\b[A-Z][a-z]*|(?<= )(?!max|min|num|[gs]et|is|id|no|has|use|a_)"
        r"[a-z]{1,3})_([A-Za-z])(?![A-Za-z]*[_.(][\w)])"
    ),
    "~": re.compile(r"(?<![/~])~([A-Za-z])(?!\w*/)"),
}
_LABEL_END = re.compile(r"(?=(?:\.\.\.|…+|[：:？。])?\s*$)")


def find_accelerator_marks(texts: Iterable[str]) -> str:
    """The marks that a file uses for accelerators. Any file may use the ampersand."""
    labels = "\n".join(text for text in texts if len(text) < _LONGEST_LABEL)
    return "&" + "".join(
        mark for mark in "_~" if re.search(rf"(?<!\S){mark}[A-Z][A-Za-z]*+(?!\w)", labels)
    )


class Message:
    def __init__(
        self, text: str, line: int, marks: str = "", escape: Callable[[Piece], str] = text_of
    ) -> None:
        self._original, self._line, self._escape = text, line, escape
        self._text, self._accelerator = _take_accelerator(text, marks)
        self._spliced = SplicedText(self._text, list(self._read(range(len(self._text)), 0)))
        self.segments: Sequence[Segment] = self._spliced.segments

    def fill(self, translations: Iterator[Pieces], script: Script) -> str:
        """Write the message from the next of a document's translations."""
        text = self._spliced.fill([next(translations) for _ in self.segments], script)
        if text == self._text:
            return self._original
        # Chinese has no letter to underline, so the key follows in brackets: 打开(&O)...
        return _LABEL_END.sub(self._accelerator, text, count=1)

    def _read(self, place: range, depth: int) -> Iterator[Splice]:
        """A message, or a branch of a choice in it. A choice is one slot of its own sentence."""
        builder, position = Builder(), place.start
        while depth < MAX_DEPTH and (choice := CHOICE.search(self._text, position, place.stop)):
            branches, end = _find_branches(self._text, choice.end(), place.stop)
            if not end:
                break
            self._add_lines(builder, range(position, choice.start()), depth)
            builder.add(
                Kind.PLACEHOLDER, self._text[choice.start() : end], range(choice.start(), end)
            )
            for branch in branches:
                yield from self._read(branch, depth + 1)
            position = end
        self._add_lines(builder, range(position, place.stop), depth)
        if builder.has_text:
            yield Splice(place, builder.build(self._line), self._escape)

    def _add_lines(self, builder: Builder, place: range, depth: int) -> None:
        text, position = self._text[place.start : place.stop], 0
        for _, line, joined in split_lines(text, unwrap=True):
            _add_gap(builder, text[position : line.start])
            for part in re.split("(#)", joined) if depth else [joined]:
                if depth and part == "#":  # the count, in a branch of a plural
                    builder.add(Kind.PLACEHOLDER, part, part)
                else:
                    builder.add_text(part)
            position = line.stop
        _add_gap(builder, text[position:])


def _add_gap(builder: Builder, gap: str) -> None:
    if gap:
        builder.add(Kind.BLOCK, gap, gap)


def _find_branches(text: str, start: int, stop: int) -> tuple[list[range], int]:
    """The insides of a choice's branches, and its end, which is 0 if it is never closed."""
    branches: list[range] = []
    depth = opened = 0
    for brace in _BRACE.finditer(text, start, stop):
        depth += 1 if brace[0] == "{" else -1
        if depth < 0:
            return branches, brace.end()
        if brace[0] == "{" and depth == 1:
            opened = brace.end()
        elif depth == 0:
            branches.append(range(opened, brace.start()))
    return [], 0


def _take_accelerator(text: str, marks: str) -> tuple[str, str]:
    for mark in marks if len(text) < _LONGEST_LABEL else "":
        if len(found := list(_ACCELERATORS[mark].finditer(text))) == 1:
            key = found[0].start(1)
            return text[: key - 1] + text[key:], f"({mark}{text[key].upper()})"
    return text, ""


def without_accelerator(text: str, marks: str) -> str:
    """A label in either language, as a reader sees it."""
    text, count = re.subn(r" ?[(（][&_~][A-Za-z0-9][)）]", "", text)
    return text if count else _take_accelerator(text, marks)[0]


def simplify_choices(text: str) -> str:
    """A message with each choice as its variable and its last branch, which all languages have."""
    for _ in range(MAX_DEPTH):
        choice = CHOICE.search(text)
        branches, end = _find_branches(text, choice.end(), len(text)) if choice else ([], 0)
        if not choice or not branches:
            break
        variable, last = choice[0].partition(",")[0], text[branches[-1].start : branches[-1].stop]
        text = f"{text[: choice.start()]}{variable}}} {last}{text[end:]}"
    return text
