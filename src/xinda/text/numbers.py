"""The values of numbers in English and Chinese, so that 4.2 billion and 42亿 compare equal."""

import re
from decimal import Decimal

_POWERS = {
    "hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12,
    "k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "tn": 12,
    "十": 1, "百": 2, "千": 3, "万": 4, "亿": 8,
}  # fmt: skip
_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))

_AMOUNT = r"[0-9]{1,15}(?:,[0-9]{3}){0,5}(?:\.[0-9]{1,15})?"
_YEAR = r"(?:19|20)[0-9]{2}\b"
_SCALE = r"(?i:thousand|[mb]illion|trillion)"
SCALED = re.compile(
    rf"(?<![./0-9])(?:(?P<low>(?!{_YEAR}){_AMOUNT})(?: ?[-–] ?| (?:to|or) )[$€£]?"
    rf"|(?:(?<=etween )|(?<=etween [$€£]))(?P<first>(?!{_YEAR}){_AMOUNT}) and [$€£]?)?"
    rf"(?P<amount>{_AMOUNT})[ \xa0-]?(?P<scale>(?:hundred )?{_SCALE})(?![A-Za-z])"
    rf"|(?<=[$€£])(?P<money>{_AMOUNT})(?P<suffix>[KkMmB]|[mbt]n)(?![A-Za-z])"
)
"""An amount with a scale word, or a range that shares one: `3 to 4 million`, `$4.2B`."""

_ARABIC = re.compile(
    r"([0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
    rf"(?:[ \xa0-]?((?:hundred )?{_SCALE})|[ 多余]*([十百千]?[万亿]+|[百千](?![克米瓦卡分])))?"
)
_CHINESE = re.compile("[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]*|[百千万]")
_IMPLIED_BY_CHINESE = {"半": ("0.5", "30", "50"), "首": ("1",), "单": ("1",), "双": ("2",)}
_CLOCK = re.compile(r"([0-9]{1,2})[:.]00(?![0-9])")
_DECADE = re.compile(r"([0-9]{2}) ?世纪 ?([0-9]0) ?年代")


def scale(amount: str, unit: str) -> Decimal:
    """The value of digits followed by scale words, such as `hundred million` or `千万`."""
    words = unit.lower().split() if unit.isascii() else list(unit)
    return Decimal(amount.replace(",", "")).scaleb(sum(_POWERS[word] for word in words))


def in_chinese_units(value: Decimal) -> str:
    """Write a value as Chinese groups it, in ten thousands: 4200000000 is `42亿`."""
    power, unit = next(
        (power, unit)
        for power, unit in ((12, "万亿"), (8, "亿"), (4, "万"), (0, ""))
        if value >= 10**power or not power
    )
    return f"{value.scaleb(-power).normalize():f}{unit}"


def values_in(text: str) -> set[Decimal]:
    """The values that a text in either language writes with digits."""
    text = SCALED.sub(_spell_out_range, _CLOCK.sub(r"\1", text))
    return {scale(amount, english or chinese) for amount, english, chinese in _ARABIC.findall(text)}


def missing_values(english: str, chinese: str) -> set[Decimal]:
    """The values that the English has in digits, and the Chinese has in no form."""
    if not re.search("[0-9]", english):
        return set()
    missing = values_in(english) - values_in(chinese)
    return missing and missing - _spelt_values(chinese)


def scaled_amounts(found: re.Match[str]) -> list[tuple[int, int, Decimal]]:
    """The start, end and value of each scaled amount in a match of `SCALED`."""
    if found["money"]:
        return [(*found.span(), scale(found["money"], found["suffix"]))]
    high = scale(found["amount"], found["scale"])
    amounts = [(found.start("amount"), found.end(), high)]
    # In "rose from 500 to 4 million" the first number shares no scale.
    group = "low" if found["low"] else "first"
    if found[group] and (low := scale(found[group], found["scale"])) < high:
        amounts.insert(0, (*found.span(group), low))
    return amounts


def _spell_out_range(found: re.Match[str]) -> str:
    amounts = scaled_amounts(found)
    before = found.string[found.start() : amounts[0][0]]
    return before + " ".join(f"{value:f} " for _, _, value in amounts)


def _spelt_values(chinese: str) -> set[Decimal]:
    values = {_read_numeral(numeral) for numeral in _CHINESE.findall(chinese)}
    for century, decade in _DECADE.findall(chinese):
        values.add((int(century) - 1) * 100 + int(decade))
    implied = (_IMPLIED_BY_CHINESE[word] for word in _IMPLIED_BY_CHINESE if word in chinese)
    return set(map(Decimal, values)).union(*(map(Decimal, group) for group in implied))


def _read_numeral(numeral: str) -> int:
    total = group = digits = 0
    for character in numeral:
        if character in _DIGITS:
            digits = digits * 10 + _DIGITS[character]
        elif (power := _POWERS[character]) < 4:
            group, digits = group + (digits or 1) * 10**power, 0
        elif total < 10**power:
            total, group, digits = (total + group + digits or 1) * 10**power, 0, 0
        else:
            total, group, digits = total + (group + digits) * 10**power, 0, 0
    return total + group + digits
