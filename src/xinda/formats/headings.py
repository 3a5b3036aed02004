"""What the words over and beside a glossary's terms mean."""

import re
from functools import lru_cache

_KIND = (
    "(?:terms?|text|words?|name|translation|language"
    "|术语|術語|原文|名称|名稱|单词|译文|譯文|翻译|翻譯|译名|释义)"
)
_QUALIFIER = "(?:approved|preferred|standard|official|term|usage|administrative|标准|推荐|术语)"
_CODE = r"(?:[-_][a-z]{2,4}){0,2}"
_VARIETY = "(?:simplified|traditional|简体|簡體|繁体|繁體)"
_ROLES = {
    "english": rf"english|en{_CODE}|eng|英文|英语|英語",
    "chinese": rf"(?:{_VARIETY} ?)?(?:chinese|中文)(?: {_VARIETY})?|{_VARIETY}"
    rf"|zh{_CODE}|cn|ch[st]|汉语|漢語",
    "source": r"source|src|terms?|original|原文|术语|術語|源语言|源語言|源术语|词条",
    "target": r"target|tgt|translations?|译文|譯文|翻译|翻譯|译名|譯名|译法|目标语言|目标术语",
    "status": r"status|状态|狀態",
    "case_sensitive": r"case[-_ ]?sensitive|match case|区分大小写|區分大小寫",
    "exceptions": r"except|exceptions?|例外|排除",
    "forbidden": r"forbidden(?: targets?)?|deprecated|do not use|avoid|禁用(?:译法)?",
}
_HEADING = re.compile(
    "|".join(
        rf"(?P<{role}>{_QUALIFIER}?? ?(?:{words})(?:[ _]?{_KIND})?)"
        for role, words in _ROLES.items()
    )
)
LANGUAGES = ("english", "chinese")

FORBIDDING = re.compile(
    r"(?i)forbid\w*|deprecated|superseded|prohibited|\bbanned|rejected|obsolete|avoid"
    r"|(?:do not|don't|never) use|not ?(?:recommended|approved|allowed|preferred)"
    "|禁[用止]?|[弃棄停勿]用|[废廢][弃棄]|不(?:推[荐薦]|使用|用)"
)
PREFERRING = re.compile("(?i)prefer|首[选選]|推[荐薦]")


@lru_cache(256)  # JSON repeats its keys in every entry
def role_of(heading: str) -> str:
    """What a column holds, from a heading such as `Source term`, `Chinese (PRC)` or `zh_CN`."""
    outside, *inside = re.split(r"[（(\[]", heading.lower().strip(" *:：").rstrip(")）]"))
    role, *refinements = (_match(part.strip()) for part in (outside, *inside))
    languages = (each for each in refinements if each in LANGUAGES)
    return next(languages, role) if role in ("source", "target") else role


def _match(words: str) -> str:
    found = _HEADING.fullmatch(words)
    return (found and found.lastgroup) or ""
