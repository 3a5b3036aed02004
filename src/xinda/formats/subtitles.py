"""SubRip and WebVTT subtitles. Each cue is translated by itself, so that it keeps its time."""

import html
import re
from collections.abc import Callable

from xinda.formats.documents import SourceText
from xinda.formats.splicing import Builder, Splice, SplicedText
from xinda.text.spans import Kind, Piece, text_of

_TIME = r"[0-9]+(?::[0-9]{1,2}){1,2}(?:[.,:][0-9]{1,3})?"
_TIMING = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}")
_BAD_TIMING = re.compile(r"\s*[0-9][0-9:.,]* ?-+> ?[0-9]")
_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n\ufeff][^\r\n]*")
_POSITION = re.compile(r"(?:\{\\[^{}]*\})+")
_TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
# Another speaker, a speaker's name or a sound has a line of its own.
_NEW_TURN = re.compile(r"\s*(?:[-–—♪\[(]|[A-Z][A-Z .]+:)")
_TURN_END = re.compile(r"(?:[\])♪]|^[A-Z][A-Z .]+:)\s*$")


def read_srt(source: SourceText) -> SplicedText:
    return _read_cues(source, text_of, is_vtt=False)


def read_vtt(source: SourceText) -> SplicedText:
    if not source.text.lstrip("\ufeff \r\n").startswith("WEBVTT"):
        raise source.error(0, "a WebVTT file must start with WEBVTT")
    return _read_cues(source, _escape_terms, is_vtt=True)


def _escape_terms(piece: Piece) -> str:
    is_term = not isinstance(piece, str) and piece.kind is Kind.TERM
    return html.escape(text_of(piece), quote=False) if is_term else text_of(piece)


def _read_cues(source: SourceText, escape: Callable[[Piece], str], *, is_vtt: bool) -> SplicedText:
    lines = [line for line in _LINE.finditer(source.text) if line[0].strip()]
    is_timing = [bool(_TIMING.match(line[0])) for line in lines] + [False]
    cues: list[list[re.Match[str]]] = []
    in_cue = False
    for index, line in enumerate(lines):
        gap = source.text[lines[index - 1].end() if index else 0 : line.start()]
        # In WebVTT, a line of spaces under the time is a part of the cue.
        follows_gap = not index or (
            len(_LINE_END.findall(gap)) > 1 and not (is_timing[index - 1] and " " in gap)
        )
        is_number = line[0].strip().isdigit()
        is_label = is_timing[index + 1] and (is_number or (follows_gap and is_vtt))
        if is_timing[index]:
            cues.append([])
            in_cue = True
        elif is_label or (is_vtt and follows_gap and not (is_number or _BAD_TIMING.match(line[0]))):
            in_cue = False  # a cue's label, or a note or style of WebVTT
        elif _BAD_TIMING.match(line[0]) or (follows_gap and is_number) or not (in_cue or is_vtt):
            place = lines[index + 1] if is_number and index + 1 < len(lines) else line
            raise source.error(
                place.start(), "expected a time, as in 00:00:01,000 --> 00:00:02,500"
            )
        elif in_cue:
            cues[-1].append(line)
    return SplicedText(source.text, [_splice(source, cue, escape) for cue in cues if cue])


def _splice(
    source: SourceText, lines: list[re.Match[str]], escape: Callable[[Piece], str]
) -> Splice:
    builder = Builder()
    for before, line in zip([None, *lines], lines, strict=False):
        if before:
            gap = source.text[before.end() : line.start()]
            is_new_turn = line[0].startswith("<v") or _NEW_TURN.match(_TAG.sub("", line[0]))
            if is_new_turn or _TURN_END.search(_TAG.sub("", before[0])):
                builder.add(Kind.BLOCK, gap, gap)
            else:
                builder.add_text(" ")
        if prefix := re.match(rf"{_POSITION.pattern}|[-–—](?=\w)", line[0]):
            builder.add(Kind.BLOCK, prefix[0], prefix[0])
        builder.add_text(line[0][prefix.end() if prefix else 0 :])
    start = lines[0].start()
    return Splice(range(start, lines[-1].end()), builder.build(source.line_at(start)), escape)
