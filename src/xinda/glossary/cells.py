"""What people mean by a cell of a glossary, with its notes and alternatives.

    annotate (v.)    标注，注明（动词）    is "annotate", with the targets 标注 and 注明

A cell in backticks is taken as written.
"""

import re

from xinda.text.typography import HAN, HAN_CHARACTER

_PLAIN = re.compile(r"[^\n`(（\[【<,，、;；/／|:：。.]*")
_LITERAL = re.compile("`(.+)`")
_NOTE = r"(?:[(（](?:[^()（）]|[(（][^()（）]*[)）])+[)）]|[\[【][^\[\]【】]+[\]】])"
_EDGE_NOTES = re.compile(rf"^(?:{_NOTE}\s*)+|(?:\s*{_NOTE})+$")
_CALL = re.compile(r"\b[A-Za-z][(\[][^()\s]{1,9}[)\]]$|\w[(\[][0-9]\w?[)\]]$")  # O(n), open(2)
_LINE_BREAK = re.compile(r"\s*(?:<br ?/?>|\n)\s*")
_SENTENCE = re.compile(r"[a-z]{2}[.?!:]$|(?:\S+ ){7}")
_KEEP_ENGLISH = re.compile("(?i)不翻?[译譯]|保留(?:英文|原文)|do not translate|keep")
_INSTRUCTION = re.compile(
    r"(?i)(?P<keep>不翻?[译譯]|保留(?:英文|原文)|do not translate|keep (?:in )?english|dnt)"
    r"|n/a|tbd|todo|待翻?[译譯]|[-—?？]+"
)
_SENSE_LABEL = re.compile(rf"(?:^|(?<=[\s;；，]))(?:n|v[it]?|adj|adv|prep|[1-9])\. ?(?=[{HAN}])")
_NEGATION = re.compile("[(（]([非不无無反])[)）]")  # a part of the word, not a note
_EXPLANATION = re.compile(
    '^(?:是|即|一种|包括|包含|由|作.*时|俗称|旨在|目的|属于|指的|用于|表示|例如|[“"])|不[译譯]|[。？]'
)
_LONGEST_ALTERNATIVE = 12  # Chinese characters


def read_sources(cell: str, target: str = "") -> list[str]:
    if _PLAIN.fullmatch(cell):
        return [cell]
    if literal := _LITERAL.fullmatch(cell):
        return [literal[1]]
    parts = re.split(
        r"\s*(?:; |；)\s*" + ("" if "/" in target else r"|\s+[/|]\s+"),
        _LINE_BREAK.sub(" ", cell).rstrip(",，"),
    )
    return [
        part if _CALL.search(part) else _without_notes(part) or part for part in parts if part
    ] or [cell]


def read_targets(cell: str, source: str) -> list[str]:
    """`source` says which marks belong to the target: "I/O" may well be 输入/输出.

    A cell that awaits its translation has no targets.
    """
    if (instruction := _INSTRUCTION.fullmatch(cell)) and not _INSTRUCTION.fullmatch(source):
        return [""] if instruction["keep"] else []
    if _PLAIN.fullmatch(cell):
        return [cell]
    if literal := _LITERAL.fullmatch(cell):
        return [literal[1]]
    if cell == source or _SENTENCE.search(source):
        return [cell]
    cell = _NEGATION.sub(r"\1", _SENSE_LABEL.sub("；", cell))
    keeps_notes = bool(re.search(r"[(\[]", source))
    parts = [
        part if keeps_notes else _without_notes(part) for part in _split_alternatives(cell, source)
    ]
    parts = [part for part in parts if part]
    if not parts:  # the whole cell is a note
        return ["" if _KEEP_ENGLISH.search(cell) else cell.strip("()（）[]【】 ")]
    if source.isupper() and " " in parts[0] and parts[0].isascii() and not cell.isascii():
        parts = parts[1:] or parts  # an acronym spelt out, before its Chinese
    first, *others = parts
    for count, part in enumerate(others):
        if _EXPLANATION.search(part) or len(HAN_CHARACTER.findall(part)) > _LONGEST_ALTERNATIVE:
            others = others[:count]
            break
    is_kept = re.search("[(（](?:一般|通常)?不翻?[译譯][)）]$", cell)
    return [*[""] * bool(is_kept), first.rstrip("。"), *others]


def _without_notes(text: str) -> str:
    return _EDGE_NOTES.sub("", text.strip()).strip()


def _split_alternatives(cell: str, source: str) -> list[str]:
    marks = [
        "；" if cell.isascii() or re.search(r"&#?\w+;", cell) else "[;；]",
        r"(?<=[)）]) (?=是)",
    ]
    if not re.search(r",| (?:and|or|&) ", source):
        # In 描述、发现与集成 the comma makes a list, and parts no alternatives.
        marks += [
            r"，|(?<![0-9]),|,(?![0-9])" if not cell.isascii() else "，",
            "、(?![^，；]*[与和及])",
        ]
    if "/" not in source:
        marks.append(r"\s[/|]\s|(?<=[)）])/")
    if re.fullmatch("[A-Z]?[a-z]+", source):
        marks.append(f"(?<=[{HAN}]{{2}})[/／|](?=[{HAN}]{{2}})")
    parts = [""]
    for found in re.finditer(f"({'|'.join(marks)})|{_NOTE}|.", _LINE_BREAK.sub("；", cell)):
        if found[0] in ":：" and ":" not in source and not parts[-1].isascii():
            break  # a definition follows
        if found[1]:
            parts.append("")
        else:
            parts[-1] += found[0]
    return [part.strip() for part in parts]


def write_source(source: str) -> str:
    """A cell that reads back as exactly this source."""
    return (
        source
        if read_sources(source) == [source] and not source.startswith("# ")
        else f"`{source}`"
    )


def write_target(target: str, source: str) -> str:
    return target if read_targets(target, source) == [target] else f"`{target}`"
