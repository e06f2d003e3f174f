"""A number as its cell's format shows it (ECMA-376 part 1, 18.8.31).

It departs from Excel where a reader could be misled. Dates are in ISO form, since 01/02/2026 means two things.
Decimals that are all zero are left off. A rounded or scaled number comes with its exact value.
"""

import math
import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

MAX_CODE = 255  # Excel's own limit
# Formats 5 to 8, 42 and 44 mean dollars unless the file defines them, as it does for any other currency.
BUILT_IN = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys([5, 6, 42], "$#,##0;($#,##0)"),
    **dict.fromkeys([7, 8, 44], "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys([37, 38, 41], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40, 43], "#,##0.00;(#,##0.00)"),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"], 9)),
    **dict.fromkeys([14, 15, 16, *range(27, 32), 34, 35, 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, 32, 33, 45, 47], "h:mm:ss"),
    **{17: "mmm-yy", 22: "yyyy-mm-dd h:mm", 46: "[h]:mm:ss", 48: "##0.0E+0", 49: "@"},
}
_TOKEN = re.compile(r'(?is)"[^"]*"?|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+\.?\d*)\]")
_TESTS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "<>": "ne"}
_DIGITS = ("0", "#", "?")
_ELAPSED = {f"[{letter * count}]" for letter in "hms" for count in (1, 2)}
_WIDE = Context(prec=1200, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class _Section:
    """One of the parts between a format's semicolons. Each token is a code in lower case, or `"` and literal text."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_date: bool


def show_number(value: float, code: str, from_1904: bool = False) -> tuple[str, str]:
    """What the cell shows, and its exact value if that is another number."""
    if code == "General" or not math.isfinite(value):
        return general(value), ""
    section, signed = _choose(_sections(code), value)
    if section.is_date:
        return _date(value, section.tokens, from_1904), ""
    size = Decimal(general(abs(value)))
    text, shown, scale = _number(size, section.tokens)
    text = " ".join(text.split())
    exact = f"{general(value * 100)}%" if scale == 100 else general(value)
    # A negative number whose section gives it only a colour would otherwise read as positive.
    if value < 0 and text and (signed or not any(sign in text for sign in "-(\u2212")) and shown is not None:
        text = f"-{text}"
    return text, exact if text and (shown != size or scale < 1) and value else ""


def show_text(text: str, code: str) -> str:
    sections = _sections(code)
    if len(sections) < 4 and "@" not in sections[-1].tokens:
        return text
    return "".join(text if token == "@" else _literal(token) for token in sections[-1].tokens)


def general(value: float) -> str:
    """To the 15 digits that a spreadsheet keeps."""
    text = f"{value + 0.0:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1e21 else text


def iso_date(moment: datetime, with_time: bool = False) -> str:
    time = moment.strftime(" %H:%M:%S") if with_time or moment.time() != datetime.min.time() else ""
    return moment.date().isoformat() + time


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:MAX_CODE] or "General"):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_section(group) for group in groups]


def _section(written: list[str]) -> _Section:
    conditions = [(found[1], float(found[2])) for found in map(_CONDITION.fullmatch, written) if found]
    tokens = tuple(filter(None, map(_token, written)))
    numeric = any(token in ("#", "?", "general") for token in tokens)
    is_date = not numeric and any(token in ("y", "m", "d", "h", "s", *_ELAPSED) for token in tokens)
    if is_date and "0" in tokens and "s" not in tokens and not _ELAPSED & {*tokens}:
        is_date = False  # a unit that was typed with no quotation marks, as in 0.0M
    if not is_date:
        units = {
            token.lower(): f'"{token}' for token in written if token.lower() in ("y", "m", "d", "h", "s")
        }
        tokens = tuple(units.get(token, token) for token in tokens)
    return _Section(tokens, conditions[0] if conditions else None, is_date)


def _token(written: str) -> str:
    lower = written.lower()
    if lower in (*"0#?.,%/@ymdhs", "general", "e+", "e-", *_ELAPSED):
        return lower
    if lower in ("am/pm", "a/p"):  # times are given by the 24-hour clock
        return ""
    if written.startswith("[$"):  # "[$€-407]" names a currency and a locale, and "[$-409]" a locale alone
        return '"' + written[2:-1].partition("-")[0]
    if len(written) > 1 and written[0] in "[_*":  # a colour, a condition or padding
        return ""
    return '"' + (written.strip('"') if written[0] == '"' else written.removeprefix("\\"))


def _literal(token: str) -> str:
    return token.removeprefix('"')


def _choose(sections: list[_Section], value: float) -> tuple[_Section, bool]:
    """The section for this value, and whether a minus sign must be added to it."""
    sections = [each for each in sections[:3] if "@" not in each.tokens] or _sections("General")
    if any(each.condition for each in sections):
        for each in sections:
            if not each.condition or getattr(operator, _TESTS[each.condition[0]])(value, each.condition[1]):
                return each, False
        return _sections("General")[0], True
    index = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[index], False) if index < len(sections) else (sections[0], True)


def _date(serial: float, tokens: tuple[str, ...], from_1904: bool) -> str:
    seconds = round(abs(serial) * 86400)
    if _ELAPSED & {*tokens} or (not {"y", "d"} & {*tokens} and {"h", "s"} & {*tokens}):
        hours = seconds // 3600 if _ELAPSED & {*tokens} else seconds // 3600 % 24
        return f"{'-' * (serial < 0)}{hours:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if not 0 <= serial < 2_957_000:
        return general(serial)
    # Excel counts a 29 February 1900, which never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if serial < 60 else 30)
    moment = start + timedelta(seconds=seconds)
    text = iso_date(moment, "h" in tokens)
    if not {"d", "h"} & {*tokens}:
        text = text[: 7 if "m" in tokens else 4]
    # Words around the date stay, as in "FY2026" or "2027E".
    codes = [at for at, token in enumerate(tokens) if token in (*"ymdhs0",)]
    before, after = ("".join(map(_literal, part)) for part in (tokens[: codes[0]], tokens[codes[-1] + 1 :]))
    return (before * _has_word(before) + text + after * _has_word(after)).strip()


def _has_word(text: str) -> bool:
    """Not the sign for "year" or "day" that ends a Chinese, Japanese or Korean date."""
    return any(character.isalpha() and character < "\u3000" for character in text)


def _number(size: Decimal, tokens: tuple[str, ...]) -> tuple[str, Decimal | Fraction | None, Decimal]:
    """The text, the number that it stands for (None if it has no digits), and the factor that was applied."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if "general" in tokens or not places:
        text = "".join(f"{size:f}" if token == "general" else _literal(token) for token in tokens)
        return text, size if "general" in tokens else None, Decimal(1)
    if "e+" in tokens or "e-" in tokens:
        return (*_scientific(size, tokens, places), Decimal(1))
    if "/" in tokens and places[0] < tokens.index("/") and ("?" in tokens or "#" in tokens):
        return (*_fraction(size, tokens, places), Decimal(1))
    point = tokens.index(".") if "." in tokens[: places[-1] + 2] else places[-1] + 1
    commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
    grouped = [at for at in commas if any(at < place < point for place in places)]
    scale = Decimal(100) ** tokens.count("%") / Decimal(1000) ** (len(commas) - len(grouped))
    decimals = [tokens[at] for at in places if at > point]
    rounded = _WIDE.quantize(size * scale, Decimal(10) ** -len(decimals))
    whole, _, fraction = f"{rounded:f}".partition(".")
    kept = "".join(decimals).rfind("0") + 1
    fraction = fraction[:kept] + fraction[kept:].rstrip("0") if fraction.strip("0") else ""
    if not rounded and not size and "0" not in tokens and any(_literal(t).strip() == "-" for t in tokens):
        return "-", size, scale  # an accountant's zero
    after = "".join(_literal(token) for token in tokens[point:] if token not in (*_DIGITS, ",", "."))
    return (
        _whole(whole, tokens[:point], bool(grouped)) + (fraction and f".{fraction}") + after,
        rounded / scale,
        scale,
    )


def _whole(digits: str, tokens: tuple[str, ...], grouped: bool) -> str:
    """Digits fill their places from the right, around any literal text, as in a telephone number."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    parts = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    digits = digits.zfill(tokens.count("0"))
    if not places:
        return "".join(parts) + digits
    if grouped:
        parts[places[-1]] = f"{int(digits):,}"
        return "".join(parts)
    for at in reversed(places[1:]):
        parts[at], digits = digits[-1:], digits[:-1]
    parts[places[0]] = digits
    return "".join(parts)


def _scientific(size: Decimal, tokens: tuple[str, ...], places: list[int]) -> tuple[str, Decimal]:
    mark = tokens.index("e+" if "e+" in tokens else "e-")
    decimals = sum(tokens.index(".") < at < mark for at in places) if "." in tokens else 0
    text = f"{float(size):.{decimals}E}"
    return _between(text, tokens, places), Decimal(text)


def _fraction(size: Decimal, tokens: tuple[str, ...], places: list[int]) -> tuple[str, Fraction]:
    slash = end = tokens.index("/")
    while end + 1 < len(tokens) and (tokens[end + 1] in _DIGITS or _literal(tokens[end + 1]).isdigit()):
        end += 1
    below = "".join(map(_literal, tokens[slash + 1 : end + 1]))
    if below.isdigit() and int(below):
        value = Fraction(round(Fraction(size) * int(below)), int(below))
    else:
        value = Fraction(size).limit_denominator(max(10 ** len(below) - 1, 1))
    whole, rest = divmod(value, 1)
    text = f"{whole} {rest}" if whole and rest else str(value)
    return _between(text, tokens, [places[0], end]), value


def _between(text: str, tokens: tuple[str, ...], places: list[int]) -> str:
    return "".join([*map(_literal, tokens[: places[0]]), text, *map(_literal, tokens[places[-1] + 1 :])])
