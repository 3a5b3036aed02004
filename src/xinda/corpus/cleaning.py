"""Turn raw pairs into clean, masked sentence pairs, and count what each rule leaves out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched, chain, islice
from multiprocessing import Pool
from signal import SIG_IGN, SIGINT, signal
from typing import NamedTuple

from xinda.corpus.marking import Pair, mark_pair
from xinda.text.numbers import missing_values, values_in
from xinda.text.scripts import to_simplified
from xinda.text.sentences import find_prose, split_chinese, split_english
from xinda.text.spans import MASK, MASKS, Kind, is_well_nested
from xinda.text.typography import HAN, HAN_CHARACTER, punctuate

TOO_LONG = "too long"
_MAX_PARAGRAPH_CHARACTERS = 5000
_CHUNK_PAIRS = 5000
_EXAMPLES_KEPT = 3

# Invisible characters, and what subtitles say of the audience.
_NOISE = re.compile(
    "[\0-\b\x0b-\x1f\x7f\xad\u200b\u200e\u200f\ufeff♪♫]"
    r"|[(（\[](?:(?:Laugh|Applause|Music|Cheer)[a-z]*(?: ends)?"
    r"|(?:[观觀][众眾])?(?:[大众眾]?笑[声聲]?|鼓?掌[声聲]?|音[乐樂][声聲]?|[欢歡]呼[声聲]?))[)）\]]"
)
_CHINESE_ACCELERATOR = re.compile(r" ?[(（][&_~][A-Za-z0-9][)）]")
_ENGLISH_ACCELERATOR = re.compile(r"[&_~](?=[A-Za-z0-9])")
_GLOSS = re.compile(r"（[ -~À-ɏ，]*[A-Za-z][ -~À-ɏ，]*）")
_NOT_CHINESE = re.compile("[\u3041-\u30fa\uac00-\ud7af\ufffd]")
_STRAY_MARKUP = re.compile(r"[$*_#|`<>&\\{}]")
_LATIN_WORD = re.compile("[A-Za-zÀ-ɏ]+")
_UNIT = re.compile(f"[A-Za-zÀ-ɏ']+|[0-9]+|[{HAN}{MASKS}]")
_ENGLISH_END = re.compile(r"(?:\.\.\.|[.?!:;,…])?(?=[\"'”’)]*$)")
_CHINESE_END = re.compile(r"(?:\.\.\.|[。？！：；，…]+)?(?=[”’）]*$)")
_ENDS = {".": "。", "?": "？", "!": "！", ":": "：", ";": "；", ",": "，", "...": "...", "…": "…"}
_NUMBER_WORD = re.compile(
    r"(?i)\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twel|thir|fi[fr]|for"
    r"ty|twe?nt|twice|second|single|doubl|half|quarter|dozen|hundred|thousand|[mb]illion|decade"
    r"|centur|nint|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|noon|midnight)"
)

Row = tuple[str, str]


class LeftOut(NamedTuple):
    reason: str
    row: Row


class Cleaner:
    """Cleans any number of files, and remembers their pairs so that none is kept twice."""

    def __init__(self, processes: int = 1) -> None:
        self.left_out: Counter[str] = Counter()
        self.examples: dict[str, list[Row]] = defaultdict(list)
        self._processes = processes
        self._seen: set[int] = set()

    def clean(self, rows: Iterable[Row]) -> Iterator[Pair]:
        for result in self._in_chunks(iter(rows)):
            if isinstance(result, LeftOut):
                self._leave_out(*result)
            elif (key := _identity(result)) in self._seen:
                self._leave_out("duplicate", result.unmasked())
            else:
                self._seen.add(key)
                yield result

    def _leave_out(self, reason: str, row: Row) -> None:
        self.left_out[reason] += 1
        if len(self.examples[reason]) < _EXAMPLES_KEPT:
            self.examples[reason].append(row)

    def _in_chunks(self, rows: Iterator[Row]) -> Iterator[Pair | LeftOut]:
        chunks = batched(rows, _CHUNK_PAIRS, strict=False)
        first = list(islice(chunks, 2))
        if self._processes == 1 or len(first) < 2:
            yield from chain.from_iterable(map(_clean_chunk, chain(first, chunks)))
            return
        with Pool(self._processes, signal, (SIGINT, SIG_IGN)) as pool:
            yield from chain.from_iterable(pool.imap(_clean_chunk, chain(first, chunks)))


def _identity(pair: Pair) -> int:
    return hash(MASK.sub("\0", f"{pair.english}\t{pair.chinese}"))


def _clean_chunk(rows: Iterable[Row]) -> list[Pair | LeftOut]:
    return [
        LeftOut(result, row) if isinstance(result, str) else result
        for row in rows
        for result in clean_pair(*row)
    ]


def clean_pair(english: str, chinese: str) -> list[Pair | str]:
    """Each sentence of a raw pair, or in its place the reason why it is left out."""
    if max(len(english), len(chinese)) > _MAX_PARAGRAPH_CHARACTERS:
        return [TOO_LONG]
    english, chinese = (" ".join(_NOISE.sub("", side).split()) for side in (english, chinese))
    if not english or not chinese:
        return ["one side empty"]
    if HAN_CHARACTER.search(english) or _NOT_CHINESE.search(chinese):
        return ["wrong language"]
    chinese, accelerators = _CHINESE_ACCELERATOR.subn("", to_simplified(chinese))
    if accelerators or (english.startswith(("&", "~")) and english[0] not in chinese):
        english = _ENGLISH_ACCELERATOR.sub("", english, count=1)
    if english.count('"') == 1 and not re.search('["“”「」]', chinese):
        english = english.replace('"', "")
    if not (pair := mark_pair(english, chinese)):
        return ["markup on one side"]
    chinese = punctuate(pair.chinese)
    if "(" not in english:
        chinese = _GLOSS.sub("", chinese)
    sentences = _split(Pair(pair.english, chinese, pair.spans))
    return [_find_fault(sentence) or _match_ends(sentence) for sentence in map(_trim, sentences)]


def _split(pair: Pair) -> list[Pair]:
    """Cut a paragraph into sentence pairs, if its sides agree on where they are."""
    english = split_english(pair.english, pair.spans)
    if len(english) == 1 or len(english) != len(chinese := split_chinese(pair.chinese)):
        return [pair]
    sentences = [
        Pair(
            source, target, {character: pair.spans[character] for character in MASK.findall(source)}
        )
        for source, target in zip(english, chinese, strict=True)
    ]
    agree = all(_share_masks(sentence) and _lengths_agree(sentence) for sentence in sentences)
    return sentences if agree else [pair]


def _share_masks(pair: Pair) -> bool:
    return (
        pair.spans.keys() == set(MASK.findall(pair.chinese))
        and is_well_nested(pair.english, pair.spans)
        and is_well_nested(pair.chinese, pair.spans)
    )


def _trim(pair: Pair) -> Pair:
    """Remove the markup at a sentence's edges, which the model is never given."""
    start, end = find_prose(pair.english, pair.spans)
    outside = MASK.findall(pair.english[:start] + pair.english[end:])
    return Pair(
        pair.english[start:end],
        pair.chinese.translate(dict.fromkeys(map(ord, outside))) if outside else pair.chinese,
        {character: span for character, span in pair.spans.items() if character not in outside},
    )


def _find_fault(pair: Pair) -> str | None:
    english, chinese = pair.english, pair.chinese
    han, latin = len(HAN_CHARACTER.findall(chinese)), _LATIN_WORD.findall(chinese.lower())
    if not han or not _LATIN_WORD.search(english) or len(latin) > han + 2:
        return "wrong language"
    if sum(len(word) for word in latin if word not in english.lower()) > 3:
        return "words on one side"
    if set(_STRAY_MARKUP.findall(chinese)) - set(english):
        return "markup on one side"
    if not _lengths_agree(pair):
        return "length ratio"
    if any(span.kind is Kind.BLOCK for span in pair.spans.values()):
        return "table or list in one line"
    if missing_values(english, chinese) or _adds_numbers(english, chinese):
        return "numbers on one side"
    return None


def _lengths_agree(pair: Pair) -> bool:
    """Chinese takes about 1.6 characters for each English word."""
    english, chinese = len(_UNIT.findall(pair.english)), len(_UNIT.findall(pair.chinese))
    return 0.9 * english - 3 <= chinese <= 2.8 * english + 6


def _adds_numbers(english: str, chinese: str) -> bool:
    if not re.search("[0-9]", chinese) or _NUMBER_WORD.search(english):
        return False
    return bool(values_in(chinese) - values_in(english) - {1}) and "世纪" not in chinese


def _match_ends(pair: Pair) -> Pair:
    """Give the Chinese a final mark just when the English has one."""
    english_end, chinese_end = _ENGLISH_END.search(pair.english), _CHINESE_END.search(pair.chinese)
    chinese = pair.chinese
    if english_end and chinese_end and bool(english_end[0]) != bool(chinese_end[0]):
        chinese = chinese[: chinese_end.start()] + chinese[chinese_end.end() :]
        chinese += _ENDS.get(english_end[0], "")
    return Pair(pair.english, chinese, pair.spans)
