"""One paragraph of a Word document, as a sentence with tags and back.

Word cuts text into runs wherever it likes. The paragraph's commonest format becomes plain text,
and each stretch in another format becomes a pair of tags.
"""

import copy
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from xinda.formats.documents import PassageBuilder
from xinda.formats.xml import SPACE, Element, append_text, name_of
from xinda.text.segments import Pieces
from xinda.text.spans import Kind

_CONTAINERS = frozenset(
    {"hyperlink", "ins", "moveTo", "smartTag", "sdt", "customXml", "dir", "bdo"}
)
_DROPPED = frozenset({"rPr", "pPr", "proofErr", "lastRenderedPageBreak", "softHyphen", ""})
_RANGE_EDGE = re.compile("(?:bookmark|commentRange|perm|move(?:From|To)Range)(Start|End)")
_INVISIBLE_PROPERTIES = frozenset({"lang", "noProof", ""})
_AFTER_LANGUAGE = frozenset({"eastAsianLayout", "specVanish", "oMath", "rPrChange"})
_CODE = re.compile("(?i)(?<!uni)code|verbatim|preformatted|consolas|courier|menlo|monaco|mono\\b")
_LONE_KINDS = {
    "tab": Kind.BLOCK, "ptab": Kind.BLOCK, "br": Kind.BREAK, "cr": Kind.BREAK,
    "oMath": Kind.CODE, "object": Kind.CODE, "fldSimple": Kind.PLACEHOLDER, "sym": Kind.SYMBOL,
}  # fmt: skip
_WORD_START = re.compile("[A-Za-z]+")


@dataclass(eq=False)
class _Item:
    """Text, or an element that is kept; or the start or end of a container, such as a link."""

    role: str  # "text", "kept", "start" or "end"
    element: Element
    run: Element | None = None  # which gives it its format
    text: str = ""
    look: str = ""  # equal for runs whose formats a reader cannot tell apart


@dataclass
class _Tag:
    """What to do where a tag stands: write some items, or change the format of the text."""

    items: list[_Item] = field(default_factory=list)
    styled_like: _Item | None = None


class Paragraph:
    def __init__(self, element: Element, number: int) -> None:
        self._element, self._namespace = element, str(element.tag)[:-1]
        self._edges: dict[str, list[Element]] = {"Start": [], "End": []}
        self._cited: set[str] = set()
        self._unseen: list[_Item] = []  # fields such as index entries, which go to the end
        items = list(self._flatten(element))
        _join_words(items)
        lengths: Counter[str] = Counter()
        for item in items:
            lengths[item.look] += len(item.text) * (item.role == "text")
        texts = (item for item in items if item.role == "text")
        self._plain = max(
            texts, key=lambda item: (not _CODE.search(item.look), lengths[item.look]), default=None
        )
        self._builder = PassageBuilder[_Tag]()
        self._add(items)
        if self._unseen:
            self._builder.add(Kind.MARKUP, "<field/>", _Tag(self._unseen))
        style = element.find("{*}pPr/{*}pStyle")
        is_code = style is not None and _CODE.search(style.get(f"{self._namespace}val", ""))
        self.has_prose = self._builder.has_text and not is_code
        self.is_in_code_font = bool(self._plain and _CODE.search(self._plain.look))
        self.passage = self._builder.build(number)

    def _flatten(self, parent: Element, run: Element | None = None) -> Iterator[_Item]:
        look = _look_of(run)
        for child in parent:
            name = name_of(child)
            if name in _DROPPED:
                continue
            if edge := _RANGE_EDGE.fullmatch(name) if not self._is_referred_to(child) else None:
                self._edges[edge[1]].append(child)  # the range widens to the whole paragraph
            elif name == "r":
                yield from self._flatten(child, child)
            elif name in _CONTAINERS or "HYPERLINK" in child.get(f"{self._namespace}instr", ""):
                yield _Item("start", child)
                yield from self._flatten(_inside(child))
                yield _Item("end", child)
            elif name in ("t", "noBreakHyphen"):
                text = (child.text or "").replace("\n", " ") if name == "t" else "-"
                yield from [_Item("text", child, run, text, look)] * bool(text)
            elif not name.endswith("Pr"):
                yield _Item("kept", child, run)

    def _is_referred_to(self, edge: Element) -> bool:
        """Word pastes such a bookmark's text wherever it is cited, so it must not widen."""
        number = edge.get(f"{self._namespace}id", "")
        if edge.get(f"{self._namespace}name", "").startswith("_Ref"):
            self._cited.add(number)
        return name_of(edge).startswith("bookmark") and number in self._cited

    def _add(self, items: list[_Item]) -> None:
        builder, position = self._builder, 0
        while position < len(items):
            item, end = items[position], position + 1
            if item.role == "text":
                while (
                    end < len(items) and items[end].role == "text" and items[end].look == item.look
                ):
                    end += 1
                self._add_text(items[position:end])
            elif item.role != "kept":
                name = "a" if name_of(item.element) == "hyperlink" else "span"
                add = builder.open if item.role == "start" else builder.close
                add(name, f"<{name}>" if item.role == "start" else f"</{name}>", _Tag([item]))
            elif self._field_mark(item):
                end = self._add_field(items, position)
            elif (name := name_of(item.element)).startswith("bookmark"):
                add = builder.open if name == "bookmarkStart" else builder.close
                number = item.element.get(f"{self._namespace}id", "")
                add(number, "<span>" if name == "bookmarkStart" else "</span>", _Tag([item]))
            else:
                builder.add(_LONE_KINDS.get(name, Kind.MARKUP), f"<{name}/>", _Tag([item]))
            position = end

    def _add_text(self, items: list[_Item]) -> None:
        assert self._plain is not None
        first, text = items[0], "".join(item.text for item in items)
        if first.look == self._plain.look or not text.strip():
            self._builder.add_text(text)
        elif _CODE.search(first.look):
            self._builder.add(Kind.CODE, f"`{text}`", _Tag(items))
        else:
            name = next((name for name in "biu" if f"<{name}>" in first.look), "font")
            before, inside, after = text.partition(text.strip())
            self._builder.add_text(before)
            self._builder.open(name, f"<{name}>", _Tag(styled_like=first))
            self._builder.add_text(inside)
            self._builder.close(name, f"</{name}>", _Tag(styled_like=self._plain))
            self._builder.add_text(after)

    def _field_mark(self, item: _Item) -> str | None:
        return item.element.get(f"{self._namespace}fldCharType")

    def _add_field(self, items: list[_Item], start: int) -> int:
        """Word computes a field's text, so it is kept whole; but a link's text is prose."""
        if self._field_mark(items[start]) != "begin":
            self._builder.close("field", "</a>", _Tag([items[start]]))
            return start + 1
        depth, head_end = 0, start + 1
        for end, item in enumerate(items[start:], start + 1):
            mark = self._field_mark(item)
            depth += (mark == "begin") - (mark == "end")
            if mark == "separate" and depth == 1:
                head_end = end
            if not depth:
                break
        code = "".join(item.element.text or "" for item in items[start:head_end])
        if depth or "HYPERLINK" in code:
            self._builder.open("field", "<a>", _Tag(items[start:head_end]))
            return head_end
        if re.match(
            r"\s*(?:XE|TC|TA)\b", "".join(item.element.text or "" for item in items[start:end])
        ):
            self._unseen += items[start:end]
        else:
            self._builder.add(Kind.PLACEHOLDER, "<field/>", _Tag(items[start:end]))
        return end

    def write(self, pieces: Pieces, language: str) -> None:
        assert self._plain is not None
        _empty(self._element)
        self._element.extend(self._edges["Start"])
        parents, style = [self._element], self._plain
        for part in self.passage.walk(pieces):
            if isinstance(part, str):
                self._write_text(parents[-1], style, part, language)
                continue
            style = part[1].styled_like or style
            for item in part[1].items:
                if item.role == "text":
                    self._write_text(parents[-1], item, item.text, language)
                elif item.role == "end":
                    parents.pop()
                else:
                    parent = parents[-1] if item.run is None else self._new_run(parents[-1], item)
                    parent.append(item.element)
                    if item.role == "start":
                        parents.append(_empty(_inside(item.element)))
        self._element.extend(self._edges["End"])

    def _new_run(self, parent: Element, like: _Item) -> Element:
        parent.append(run := self._make("r"))
        run.extend(map(copy.copy, () if like.run is None else like.run.iterchildren("{*}rPr")))
        return run

    def _write_text(self, parent: Element, like: _Item, text: str, language: str) -> None:
        run = self._new_run(parent, like)
        if not len(run):
            run.append(self._make("rPr"))
        # Without its language, Word would show Chinese in a Japanese font.
        if (mark := run[0].find("{*}lang")) is None:
            place = sum(name_of(child) not in _AFTER_LANGUAGE for child in run[0])
            run[0].insert(place, mark := self._make("lang"))
        mark.set(f"{self._namespace}eastAsia", language)
        run.append(holder := self._make("t"))
        holder.set(SPACE, "preserve")
        append_text(holder, text)

    def _make(self, name: str) -> Element:
        return self._element.makeelement(self._namespace + name)


def _inside(container: Element) -> Element:
    return next(container.iterchildren("{*}sdtContent"), container)


def _empty(parent: Element) -> Element:
    """Remove all but the properties."""
    parent[:] = [child for child in parent if name_of(child).endswith("Pr")]
    return parent


def _look_of(run: Element | None) -> str:
    properties = () if run is None else run.iterfind("{*}rPr/*")
    return "".join(
        f"<{name}>{values}"
        for each in properties
        for name, values in [
            (
                name_of(each),
                [
                    v
                    for k, v in each.items()
                    if not str(k).endswith(("hint", "cs", "cstheme", "eastAsia"))
                ],
            )
        ]
        if name not in _INVISIBLE_PROPERTIES and (values or name != "rFonts")
    )


def _join_words(items: list[_Item]) -> None:
    """A word whose format changes inside it, as at a large first letter, takes its end's format."""
    for before, after in pairwise(items):
        looks = before.look + after.look
        is_split = before.role == after.role == "text" and _WORD_START.match(after.text)
        if is_split and not (_CODE.search(looks) or re.search("vertAlign|vanish", looks)):
            head = before.text.rstrip(string.ascii_letters)
            before.text, after.text = head, before.text[len(head) :] + after.text
