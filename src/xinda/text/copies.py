"""Mend what a model copies amiss: a rare word only in part, or a term beside its own slot."""

import re
from collections.abc import Callable

from xinda.text.english import singulars, verb_stems
from xinda.text.spans import MASK, Kind, Spans

_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏ]"
_WORD = re.compile(f"{_LETTER}+")
_COPY = re.compile(rf"(?<!{_LETTER})(?<!{_LETTER}[-.]){_LETTER}{{3,}}+(?![-.]{_LETTER})")
# Chinese may translate an affix and keep the stem: "nonroot" is 非 root.
_AFFIXED = re.compile(
    "(?:non|un|sub|super|pre|post|re|de|anti|multi)?_(?:i[sz](?:e[sd]?|ing|ation)|ic|e?rs?|able)?"
)
_SHARE_KEPT = 0.8


def drop_doubled_terms(masked: str, spans: Spans) -> str:
    for mask in MASK.findall(masked):
        target = spans[mask].target
        if spans[mask].kind is Kind.TERM and len(target) > 1 and not target.isascii():
            masked = masked.replace(mask + target, mask).replace(target + mask, mask)
    return masked


def mend_copies(english: str, chinese: str, is_known: Callable[[str], bool]) -> str:
    """Spell whole each word that is only the start of a source's word, its end, or both.

    A word that `is_known` in its own right, such as App for "application", is left alone.
    """
    if not _COPY.search(chinese):
        return chinese
    words = {word.lower(): word for word in _WORD.findall(english)}

    def mend(found: re.Match[str]) -> str:
        copy = found[0].lower()
        if copy in words or found[0].isupper() or is_known(found[0]):
            return found[0]
        word = max(words, key=lambda word: _letters_shared(copy, word), default="")
        is_garbled = _letters_shared(copy, word) >= _SHARE_KEPT * len(copy)
        return words[word] if is_garbled and not _is_form_of(copy, word) else found[0]

    return _COPY.sub(mend, chinese)


def _letters_shared(copy: str, word: str) -> int:
    """At their starts and their ends. A single letter may agree by chance."""
    from rapidfuzz.distance import Postfix, Prefix

    ends = Prefix.similarity(copy, word), Postfix.similarity(copy, word)
    return min(sum(length for length in ends if length > 1), len(copy))


def _is_form_of(copy: str, word: str) -> bool:
    return (
        copy in (*singulars(word), *verb_stems(word))
        or word in singulars(copy)
        or any(_AFFIXED.fullmatch(form.replace(copy, "_", 1)) for form in (word, *singulars(word)))
    )
