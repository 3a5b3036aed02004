"""A model that copies a rare word piece by piece may lose some of its pieces."""

import re

from xinda.text.english import singulars, verb_stems

_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ɏ]{2,}")
# Chinese writes these for longer English words, and means to.
_CLIPPINGS = frozenset("app web demo repo config mini beta email min sec cal mol bit".split())
_SHARE_KEPT = 0.8


def mend_copies(english: str, chinese: str) -> str:
    """Spell whole each word that is only the start of a source's word, its end, or both."""
    if not _WORD.search(chinese):
        return chinese
    words = {word.lower(): word for word in _WORD.findall(english)}

    def mend(found: re.Match[str]) -> str:
        copy = found[0].lower()
        if copy in words or copy in _CLIPPINGS or found[0].isupper():
            return found[0]
        word = max(words, key=lambda word: _letters_shared(copy, word), default="")
        is_form = copy in (*singulars(word), *verb_stems(word)) or word in singulars(copy)
        is_garbled = _letters_shared(copy, word) >= _SHARE_KEPT * len(copy) and not is_form
        return words[word] if is_garbled else found[0]

    return _WORD.sub(mend, chinese)


def _letters_shared(copy: str, word: str) -> int:
    """At their starts and their ends. A single letter may agree by chance."""
    from rapidfuzz.distance import Postfix, Prefix

    ends = Prefix.similarity(copy, word), Postfix.similarity(copy, word)
    return min(sum(length for length in ends if length > 1), len(copy))
