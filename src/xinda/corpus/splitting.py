"""Split pairs into parts for training, tuning and testing, with no source in two of them."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from xinda.errors import XindaError

PARTS = ("train", "dev", "test")

_SMALL_CORPUS_PAIRS = 10_000
_NOT_WORDS = re.compile(r"[\W_]+")


def parse_ratios(text: str) -> list[float]:
    try:
        return check_ratios([float(part) for part in text.split(":")])
    except ValueError as error:
        raise XindaError(f"--ratios takes train:dev:test, such as 98:1:1, not {text!r}") from error


def check_ratios(ratios: list[float]) -> list[float]:
    if (
        len(ratios) != len(PARTS)
        or not all(0 <= each < math.inf for each in ratios)
        or not ratios[0]
    ):
        raise ValueError("it takes [train, dev, test], such as [98, 1, 1]")
    return ratios


def split_pairs[Item](
    rows: Sequence[Item],
    ratios: Sequence[float] | None,
    seed: int,
    source_of: Callable[[Item], str],
) -> list[list[Item]]:
    """Sources that differ only in case or punctuation stay together."""
    ratios = ratios or ((6, 2, 2) if len(rows) < _SMALL_CORPUS_PAIRS else (98, 1, 1))
    by_source = defaultdict(list)
    for row in rows:
        by_source[hash(_NOT_WORDS.sub("", source_of(row).lower()))].append(row)
    groups = list(by_source.values())
    random.Random(seed).shuffle(groups)
    held_out: list[list[Item]] = []
    for ratio in ratios[1:]:
        wanted = max(1, round(len(rows) * ratio / sum(ratios))) if ratio else 0
        held_out.append([])
        while groups and len(held_out[-1]) < wanted:
            held_out[-1] += groups.pop()
    if not groups:
        raise XindaError(
            f"{len(by_source):,} different sources are too few to split in those ratios"
        )
    return [[row for group in groups for row in group], *held_out]
