"""XLIFF 1.2 and 2. Missing targets are filled in, and marked as a machine's work to review."""

import copy
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from xinda.errors import XindaError
from xinda.formats.documents import Passage, PassageBuilder, Unit
from xinda.formats.languages import CODES, check_languages
from xinda.formats.messages import CHOICE, Message, without_accelerator
from xinda.formats.xml import SPACE, Element, append_text, name_of, read_xml, serialize, text_in
from xinda.text.scripts import Script
from xinda.text.segments import Pieces
from xinda.text.spans import Kind

_CONTAINERS = frozenset({"g", "pc", "mrk"})
_STARTS, _ENDS = frozenset({"bx", "bpt", "sc", "sm"}), frozenset({"ex", "ept", "ec", "em"})
_ANGULAR_EDGE = re.compile(r"(START|CLOSE)_(\w+?)(?:_[0-9]+)?")
_STAND_IN = re.compile(r"\$\{inline_([0-9]+)\}")
_REVIEW = "xinda:needs-review"  # XLIFF 2 has no state of its own for this

# An inline element to copy, and whether the text that follows goes inside it. None leaves it.
_Inline = tuple[Element, bool] | None


class Xliff:
    def __init__(self, path: Path) -> None:
        self._root = root = read_xml(path, ("xliff",))
        version = root.get("version", "")
        if not version.startswith(("1.", "2.")):
            raise XindaError(f"{path}: XLIFF version {version!r} is unknown; 1.2 and 2 are read")
        self._is_2 = version.startswith("2")
        self._scopes = [root] if self._is_2 else root.findall("{*}file")
        source, self._language = (
            ("srcLang", "trgLang") if self._is_2 else ("source-language", "target-language")
        )
        for scope in self._scopes:
            check_languages(str(path), scope.get(source), scope.get(self._language))
        self._units = [
            unit
            for unit in root.iter("{*}segment" if self._is_2 else "{*}trans-unit")
            if _inherited(unit, "translate") != "no" and unit.find("{*}source") is not None
        ]
        self._pending = [
            (unit, _read(_source_of(unit))) for unit in self._units if _target_of(unit) is None
        ]
        self.segments = [
            segment
            for _, content in self._pending
            for segment in (content.segments if isinstance(content, Message) else [content.segment])
        ]

    def units(self, *, reviewed_only: bool) -> Iterator[Unit]:
        for unit in self._units:
            if (target := _target_of(unit)) is None:
                continue
            is_draft = (
                target.get("state", "").startswith("needs") or unit.get("subState") == _REVIEW
            )
            if not (reviewed_only and is_draft):
                source, translation = (
                    without_accelerator(_read_inline(side).segment.text.strip(), "&")
                    for side in (_source_of(unit), target)
                )
                yield Unit(unit.sourceline or 0, source, translation)

    def render(self, translations: Sequence[Pieces], script: Script) -> bytes:
        remaining = iter(translations)
        for unit, content in self._pending:
            target = self._make_target(unit)
            if isinstance(content, Message):
                _write_message(target, content.fill(remaining, script), _source_of(unit))
            else:
                _write_inline(target, content, next(remaining))
        for scope in self._scopes if self._pending else ():
            scope.set(self._language, scope.get(self._language) or CODES[script])
        return serialize(self._root)

    def _make_target(self, unit: Element) -> Element:
        source = _source_of(unit)
        if (target := unit.find("{*}target")) is None:
            target = unit.makeelement(str(source.tag).replace(name_of(source), "target"))
            previous = source.getprevious()
            indentation = (unit.text if previous is None else previous.tail) or ""
            target.tail, source.tail = source.tail, indentation
            source.addnext(target)
        target.text = None
        del target[:]
        if space := source.get(SPACE):
            target.set(SPACE, space)
        if self._is_2:
            unit.set("state", "translated")
            unit.set("subState", _REVIEW)
        else:
            target.set("state", "needs-review-translation")
            target.set("state-qualifier", "mt-suggestion")
        return target


def _inherited(element: Element, attribute: str) -> str | None:
    return next(
        filter(None, (each.get(attribute) for each in (element, *element.iterancestors()))), None
    )


def _source_of(unit: Element) -> Element:
    """A target must follow the segmented source, where there is one."""
    return [*unit.findall("{*}source"), *unit.findall("{*}seg-source")][-1]


def _target_of(unit: Element) -> Element | None:
    """The translation, unless it is empty or only a copy of the source that awaits one."""
    target = unit.find("{*}target")
    if target is None:
        return None
    text, source = text_in(target).strip(), text_in(_source_of(unit)).strip()
    is_new = (target.get("state") or unit.get("state")) in ("new", "needs-translation", "initial")
    return None if (source and not text) or (is_new and text == source) else target


def _read(source: Element) -> Message | Passage[_Inline]:
    """Inside an ICU plural, inline elements become placeholders of the message."""
    if len(source) and (
        not CHOICE.search(text_in(source)) or _CONTAINERS & set(map(name_of, source))
    ):
        return _read_inline(source)
    inline = "".join(f"${{inline_{n}}}{child.tail or ''}" for n, child in enumerate(source))
    return Message((source.text or "") + inline, source.sourceline or 0, marks="&")


def _write_message(target: Element, text: str, source: Element) -> None:
    for number, part in enumerate(_STAND_IN.split(text) if len(source) else [text]):
        if number % 2:
            target.append(copy.copy(source[int(part)]))
            target[-1].tail = None
        else:
            append_text(target, part)


def _read_inline(source: Element) -> Passage[_Inline]:
    builder = PassageBuilder[_Inline]()
    keeps_lines = _inherited(source, SPACE) == "preserve"

    def add_text(text: str | None) -> None:
        builder.add_text((text or "") if keeps_lines else re.sub(r"\s*\n\s*", " ", text or ""))

    def add_content(parent: Element) -> None:
        add_text(parent.text)
        for child in parent:
            if name := name_of(child):
                add_element(child, name)
            add_text(child.tail)

    def add_fixed(_: str, tag: str, inline: _Inline) -> None:
        builder.add(Kind.MARKUP, tag, inline)  # lone markup keeps its order

    def add_element(child: Element, name: str) -> None:
        number = child.get("startRef") or child.get("rid") or child.get("id") or child.get("mid")
        tag = f'<{name} id="{number}"' if number else f"<{name}"
        is_fixed = child.get("canReorder", "yes") != "yes" or name == "it"
        opening, closing = (add_fixed, add_fixed) if is_fixed else (builder.open, builder.close)
        is_protected = child.get("translate") == "no" or child.get("mtype") == "protected"
        if name in _CONTAINERS and not is_protected:
            opening(name, f"{tag}>", (child, True))
            add_content(child)
            closing(name, f"</{name}>", None)
        elif edge := _ANGULAR_EDGE.fullmatch(number or ""):
            (opening if edge[1] == "START" else closing)(edge[2], f"{tag}/>", (child, False))
        elif name in _STARTS | _ENDS:
            (opening if name in _STARTS else closing)(f"#{number}", f"{tag}/>", (child, False))
        else:
            kind = (
                Kind.BREAK
                if child.get("ctype") == "lb"
                else Kind.MARKUP
                if is_fixed
                else Kind.PLACEHOLDER
            )
            builder.add(kind, f"{tag}/>", (child, False))

    add_content(source)
    return builder.build(source.sourceline or 0)


def _write_inline(target: Element, passage: Passage[_Inline], pieces: Pieces) -> None:
    parents = [target]
    for part in passage.walk(pieces):
        if isinstance(part, str):
            append_text(parents[-1], part)
        elif part[1] is None:
            parents.pop()
        else:
            original, is_container = part[1]
            element = (
                target.makeelement(original.tag, original.attrib)
                if is_container
                else copy.copy(original)
            )
            element.tail = None
            parents[-1].append(element)
            if is_container:
                parents.append(element)
