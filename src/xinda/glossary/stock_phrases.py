"""Phrases in which a word has lost its own meaning, so that its entry must not match."""

import re
from collections import defaultdict

# A star marks the word. The phrases are folded: no capitals, and spaces for hyphens.
_PHRASES = """
    for *example | for *instance | in *order to | in *order for | in *order that | out of *order
    my *own | your *own | his *own | her *own | its *own | our *own | their *own | one's *own
    in *case of | in *case you | just in *case | in any *case | in this *case | in that *case
    in which *case | in most *cases | in some *cases | in many *cases | in the *case of
    in *fact | of *course | at *least | as *well | in *general | in *particular | in *addition
    as a *result | in *terms of | in the *event of | in the *event that | on the other *hand
    by *means of | in *place of | take *place | takes *place | took *place | taking *place
    in *turn | in other *words | keep in *mind | bear in *mind | *make sure | *makes sure
    with *respect to | with *regard to | on *behalf of | a *number of | a *lot of | in *front of
    into *account | on *account of | from *time to time | from time to *time | at the same *time
    by the *way | as *long as | as *far as | no *matter | in *light of | in *view of | so *far
    a *bit more | a *bit of | a little *bit | quite a *bit | *point of view | point of *view
    *rule of thumb | out of the *box | under the *hood | behind the *scenes | in *practice
    in *effect | on *purpose | in *charge of | free of *charge | *feel free | feel *free
    *state of the art | up to *date | out of *date | on *top of | *note that | *subject to
"""


def _compile() -> dict[str, list[tuple[str, str]]]:
    surroundings = defaultdict(list)
    for phrase in re.split(r"[|\n]", _PHRASES.strip()):
        before, _, rest = phrase.strip().partition("*")
        word, space, after = rest.partition(" ")
        surroundings[word].append((before, space + after))
    return dict(surroundings)


_SURROUNDINGS = _compile()


def is_in_stock_phrase(folded: str, start: int, end: int) -> bool:
    return any(
        folded.endswith(before, 0, start)
        and folded.startswith(after, end)
        and not folded[: start - len(before)][-1:].isalnum()
        and not folded[end + len(after) : end + len(after) + 1].isalnum()
        for before, after in _SURROUNDINGS.get(folded[start:end], ())
    )


def is_in_phrase(folded: str, start: int, end: int, phrase: str) -> bool:
    """Whether a range lies inside some occurrence of a phrase, or of its regular plural."""
    found = folded.find(phrase, max(0, end - len(phrase) - 2), start + len(phrase))
    return found >= 0 and not folded[found - 1 : found].isalnum()
