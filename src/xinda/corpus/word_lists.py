"""Learn a vocabulary of whole words, or of English words and Chinese characters."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from xinda.corpus.marking import Pair
from xinda.engine.vocabularies.words import Cutter, WordVocabulary
from xinda.errors import XindaError
from xinda.glossary import Glossary

_DEFAULT_SIZE, _MAX_SIZE = 10_000, 20_000  # aligning takes memory for every pair of words


def learn_words(
    pairs: Sequence[Pair], cutter: Cutter, glossary: Glossary, size: int | None, min_frequency: int
) -> WordVocabulary:
    """The `size` commonest tokens of either language, and those of every term."""
    if size and size > _MAX_SIZE:
        raise XindaError(f"a vocabulary of words holds at most {_MAX_SIZE:,} a side, not {size:,}")

    def choose(
        cut: Callable[[str], list[str]], texts: Iterable[str], terms: Iterable[str]
    ) -> list[str]:
        counts = Counter(token for text in texts for token in cut(text))
        common = [
            token for token, n in counts.most_common(size or _DEFAULT_SIZE) if n >= min_frequency
        ]
        return list(dict.fromkeys([*common, *(token for term in terms for token in cut(term))]))

    english = choose(
        cutter.cut_english, (pair.english for pair in pairs), (entry.source for entry in glossary)
    )
    targets = (target for entry in glossary for target in entry.targets)
    chinese = choose(cutter.cut_chinese, (pair.chinese for pair in pairs), targets)
    if not (english and chinese):
        raise XindaError(f"no word occurs {min_frequency} times; lower min_frequency in --config")
    return WordVocabulary(cutter, english, chinese)
