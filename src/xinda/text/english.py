"""The little English grammar that matching and mining terms need."""

from functools import lru_cache

FUNCTION_WORDS = frozenset(
    """a about above after again against all also although am an and another any are as at be
    because been before being below between both but by can cannot could did do does doing done
    down during each either else even ever every few for from had has have having he her here hers
    him his how i if in into is it its just least less let like many may me might more most much
    must my neither no nor not now of off on once one only onto or other our ours out over own per
    same shall she should since so some still such than that the their theirs them then there
    these they this those though through thus to too under unless until up upon us very via was we
    were what when where whether which while who whom whose why will with within without would yes
    yet you your yours don doesn didn isn aren wasn weren won wouldn couldn shouldn""".split()
)

COMMON_WORDS = frozenset(
    """able above actual additional appropriate available bad based big case certain change come
    common corresponding current day desired detail different earlier end entire example existing
    fact find first follow following full general get give given go good great hand high important
    keep kind know large last later latest leave little long look lot low main make mean need new
    next old original part particular people point possible previous put real relevant remaining
    required rest result resulting right run said say second see set several show similar simple
    single small special specific specified sure take tell thing think third time top true try turn
    two use used various want way well whole work""".split()
)
"""Everyday words with too many senses, or too little, to be terms."""

_IRREGULAR_PLURALS = {
    "child": "children", "person": "people", "man": "men", "woman": "women", "mouse": "mice",
    "foot": "feet", "tooth": "teeth", "goose": "geese", "index": "indices", "vertex": "vertices",
    "matrix": "matrices", "appendix": "appendices", "criterion": "criteria", "datum": "data",
    "phenomenon": "phenomena", "bacterium": "bacteria", "medium": "media", "schema": "schemata",
    "spectrum": "spectra", "maximum": "maxima", "minimum": "minima", "formula": "formulae",
    "antenna": "antennae", "corpus": "corpora", "radius": "radii", "nucleus": "nuclei",
    "stimulus": "stimuli", "fungus": "fungi", "leaf": "leaves", "half": "halves", "life": "lives",
    "knife": "knives", "wife": "wives", "shelf": "shelves", "wolf": "wolves", "calf": "calves",
    "thief": "thieves", "quiz": "quizzes", "automaton": "automata",
}  # fmt: skip
_SINGULARS = {plural: singular for singular, plural in _IRREGULAR_PLURALS.items()}
# Words that only look like the plural of another.
_NOT_PLURALS = FUNCTION_WORDS | {"news", "https", "lens", "goods", "means", "ios", "dos"}


def plurals(word: str) -> list[str]:
    """The ways in which a lower-case noun may be spelt in the plural."""
    if word.endswith("sis") or word == "axis":
        forms = [word[:-2] + "es"]
    elif word.endswith(("s", "x", "z", "sh")):
        forms = [word + "es"]
    elif word.endswith(("ch", "o")):  # patches and epochs, heroes and macros
        forms = [word + "es", word + "s"]
    elif word.endswith("y") and word[-2:-1] not in "aeiou":
        forms = [word[:-1] + "ies"]
    else:
        forms = [word + "s"]
    if word in _IRREGULAR_PLURALS:
        forms.append(_IRREGULAR_PLURALS[word])
    return [form for form in forms if form not in _NOT_PLURALS]


@lru_cache(maxsize=50_000)
def singulars(word: str) -> tuple[str, ...]:
    """The nouns of which a lower-case word may be the plural."""
    guesses = {word[:-1], word[:-2], word[:-3] + "y", word[:-2] + "is", _SINGULARS.get(word, "")}
    return tuple(
        sorted(
            (guess for guess in guesses if guess and word in plurals(guess)), key=len, reverse=True
        )
    )


def verb_stems(word: str) -> list[str]:
    """The words of which a lower-case word may be the -ed or -ing form."""
    stem = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if stem == word or len(stem) < 3:
        return []
    undoubled = [stem[:-1]] if stem[-1] == stem[-2] else []
    return [stem, stem + "e", *undoubled, *([stem[:-1] + "y"] if stem[-1] == "i" else [])]
