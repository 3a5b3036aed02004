"""A corpus's lengths and vocabulary, as figures and as a plot."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import rjieba
from numpy.typing import NDArray

from xinda.text.spans import CONTENT

_ENGLISH_WORD = re.compile(r"[^\W_]+(?:['’][a-z]+)?")


@dataclass
class Side:
    name: str
    lengths: list[int] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, tokens: list[str]) -> None:
        self.lengths.append(len(tokens))
        self.counts.update(tokens)

    def coverage(self) -> NDArray[np.float64]:
        """The share of the text that the commonest token covers, the two commonest, and so on."""
        counts = np.array(sorted(self.counts.values(), reverse=True) or [1])
        return counts.cumsum() / counts.sum()

    def summary(self) -> dict[str, int]:
        median, long, longest = np.percentile(self.lengths, [50, 95, 100], method="nearest")
        return {
            "tokens": self.counts.total(),
            "distinct": len(self.counts),
            "seen_once": sum(count == 1 for count in self.counts.values()),
            "covering_99%": min(len(self.counts), int(np.searchsorted(self.coverage(), 0.99)) + 1),
            "median_length": int(median),
            "95th_percentile": int(long),
            "longest": int(longest),
        }


def measure(pairs: Iterable[tuple[str, str]]) -> list[Side]:
    sides = [Side("English words"), Side("Chinese words"), Side("Chinese characters")]
    for english, chinese in pairs:
        sides[0].add(_ENGLISH_WORD.findall(english.lower()))
        sides[1].add(list(filter(CONTENT.search, rjieba.cut(chinese))))
        sides[2].add(CONTENT.findall(chinese))
    return sides


def draw(sides: list[Side]) -> bytes:
    """Sentence lengths beside vocabulary coverage, as a PNG."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    lengths, coverage = figure.subplots(1, 2)
    widest = max(np.percentile(side.lengths, 99.5) for side in sides)
    for side in sides:
        lengths.hist(
            side.lengths,
            np.arange(widest + 2) - 0.5,
            histtype="step",
            linewidth=1.5,
            label=side.name,
        )
        shares = side.coverage()
        coverage.semilogx(np.arange(1, len(shares) + 1), shares)
    lengths.set(title="Sentence lengths", xlabel="Tokens", ylabel="Pairs")
    lengths.legend(frameon=False)
    coverage.set(
        title="Text covered by the commonest tokens", xlabel="Vocabulary size", ylim=(0, 1.02)
    )
    coverage.yaxis.set_major_formatter(PercentFormatter(1))
    coverage.grid(alpha=0.3)
    image = io.BytesIO()
    figure.savefig(image, dpi=120)
    return image.getvalue()
