"""Obscene words that a model writes unprompted, when it builds a rare word from its parts."""

import re

# Each Chinese word, and the English that may call for it. Words that innocent text can hold, as
# 一次性交付 holds 性交, are left out.
_PROMPTS = {
    "(?<![以亲来])自慰(?![问安藉劳])|手淫": (
        r"masturb|onanis|wank|self.pleasur|(?:jerk|jack)\w* off"
        r"|(?:pleasur|touch|play)\w* (?:with )?\w+sel[fv]"
    ),
    "(?<!林)阴道(?![炎镜])": r"vagin|genital|colp|vulv|cunt|pussy|birth canal|douch|cervi|pessar",
    "阴茎(?!切除)": r"peni[sl]|penes|phall|cock|dick|genital|erecti|circumcis|foreskin",
    "(?<![加增坚])强奸": r"\brap(?:e|ing|ist)|ravish|violat|assault|molest",
    "妓女|妓院|婊子": (
        r"prostitut|whor|harlot|hooker|brothel|bordello|courtesan|slut|bitch"
        r"|call.girl|escort|streetwalk|red.light"
    ),
    "淫秽": r"obscen|lewd|porn|indecen|smut|salacious|bawd|vulgar|dirty|filth|explicit|lascivious",
}
_ALWAYS_A_PROMPT = r"\bsex|fuck"
_ANY = re.compile("|".join(_PROMPTS))


def find_added_obscenities(english: str, chinese: str) -> list[str]:
    if not _ANY.search(chinese):
        return []
    return [
        word
        for words, prompt in _PROMPTS.items()
        if not re.search(f"{prompt}|{_ALWAYS_A_PROMPT}", english, re.IGNORECASE)
        for word in re.findall(words, chinese)
    ]
