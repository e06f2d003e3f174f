"""Numbers as people write them, in any script and with any locale's separators."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SCALES = {
    **dict.fromkeys(("%", "％", "٪", "percent", "per cent", "prozent", "por ciento", "pour cent"), 0.01),  # noqa: RUF001
    **dict.fromkeys(("k", "thousand", "tsd", "tausend", "тыс"), 1e3),
    **dict.fromkeys(("lakh", "lakhs"), 1e5),
    **dict.fromkeys(("m", "mm", "mn", "mio", "mln", "million", "millions", "millionen", "millones"), 1e6),
    **dict.fromkeys(("millón", "milhões", "milioni", "miljoen", "млн", "مليون"), 1e6),
    **dict.fromkeys(("crore", "crores"), 1e7),
    **dict.fromkeys(("b", "bn", "billion", "mrd", "milliard", "milliards", "milliarden", "млрд"), 1e9),
}
_COUNTS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_WORDS = {
    **{word: value for value, word in enumerate(f"{_COUNTS} seventeen eighteen nineteen twenty".split())},
    **{"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "half": 0.5, "quarter": 0.25},
}
_WORD = re.compile(r"[a-z]+")
_HAN_DIGITS = "〇零一二两三四五六七八九"
_HAN_SCALES = {
    "十": 10,
    "百": 100,
    "千": 1000,
    "万": 1e4,
    "萬": 1e4,
    "億": 1e8,
    "亿": 1e8,
    "만": 1e4,
    "억": 1e8,
}
_HAN = "".join(_HAN_SCALES)
_GAP = " \u00a0\u202f\u2009"
_DIGITS = rf"\d{{1,3}}(?:[{_GAP}'\u2019]\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,\u066b\u066c]\d+)*"
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_NUMBER = re.compile(
    # Digits straight after a Latin letter are an id, such as Q3. In Chinese or Japanese, they are a number.
    rf"(?:(?P<currency>[$€£¥₹]|USD|EUR|GBP|CHF)|(?<![A-Za-z\d_])(?<!\d[.,]))"
    rf"(?:(?P<han>(?=(?:[\d.,]{{1,20}}|[{_HAN_DIGITS}])[{_HAN}])(?:[\d{_HAN_DIGITS}{_HAN}]|[.,]\d)+)"
    # "400 m" is a length, and "55 B" is bytes unless it is money.
    rf"|(?P<digits>{_DIGITS})(?:(?![{_GAP}]m\b)(?(currency)|(?![{_GAP}][Bb]\b))"
    rf"[{_GAP}]?(?P<scale>(?i:{_SCALE}))(?![A-Za-zа-яäöüé]))?)"  # noqa: RUF001
)
_HAN_PART = re.compile(r"\d+(?:[.,]\d+)*|.")
_MARK = re.compile(r"(\D)")
_MOST_DIGITS = 40


class Reading(NamedTuple):
    """One way to read a number. `1.200` has two."""

    value: float
    step: float  # the unit to which it may have been rounded
    decimals: int = 0

    def rounds(self, exact: float) -> bool:
        return abs(abs(exact) - self.value) <= self.step * 0.5000001


class Number(NamedTuple):
    """A number in a text, without its sign."""

    text: str
    start: int
    end: int
    digits: str  # as written, without its currency and scale
    scale: float
    bare: bool  # it has neither

    def readings(self) -> list[Reading]:
        """None for what only looks like a number, such as a date."""
        found = readings_of(self.digits)
        return [Reading(each.value * self.scale, each.step * self.scale, each.decimals) for each in found]

    def parts(self) -> list[float]:
        """ "10,200" is one number in prose and two in a CSV."""
        parts = re.split(rf"[,{_GAP}]", self.digits)
        return [each.value for part in parts for each in readings_of(part)] if len(parts) > 1 else []

    def is_trivial(self) -> bool:
        """Nobody relies on a year, a lone digit, the months in a year or three, or 100% as a figure."""
        if self.bare and self.digits.isdecimal():
            return int(self.digits) in (*range(10), 12, 24, 36) or 1900 <= int(self.digits) < 2100
        return self.scale == 0.01 and self.digits in ("0", "100")

    def restated(self, value: float) -> str:
        """Another value, spelled as this one is."""
        if self.digits not in self.text:
            return f"{abs(value):,.0f}"
        decimals, marks = self.readings()[0].decimals, _MARK.findall(self.digits)
        point = marks.pop() if decimals else "."
        spelled = f"{abs(value) / self.scale:,.{decimals}f}"
        marked = spelled.translate({ord(","): marks[0] if marks else "", ord("."): point})
        return self.text.replace(self.digits, marked, 1)


class Values:
    """Values that a number in a text may be a rounding of."""

    def __init__(self, values: Iterable[float]) -> None:
        self._sorted = sorted(set(map(abs, values)))

    def hold(self, number: Number) -> bool:
        return any(map(self._near, number.readings()))

    def hold_exactly(self, value: float) -> bool:
        return self._near(Reading(abs(value), abs(value) * 1e-9))

    def _near(self, reading: Reading) -> bool:
        at = bisect_left(self._sorted, reading.value)
        return any(map(reading.rounds, self._sorted[max(0, at - 1) : at + 1]))


def numbers_in(text: str) -> Iterator[Number]:
    for found in _NUMBER.finditer(text):
        if len(found[0]) > _MOST_DIGITS:
            continue
        digits = found["digits"] or f"{_han_value(found['han']):.0f}"
        scale = _SCALES.get((found["scale"] or "").lower(), 1)
        bare = not (found["currency"] or found["scale"] or found["han"])
        yield Number(found[0], found.start(), found.end(), digits, scale, bare)


def values_in(text: str) -> Iterator[float]:
    """Every value that the text can be read as stating: "35%" states 0.35, and 35."""
    for number in numbers_in(text):
        for reading in readings_of(number.digits):
            yield from (reading.value, reading.value * number.scale)
        yield from number.parts()
    yield from (_WORDS[word] for word in _WORDS.keys() & _WORD.findall(text.lower()))


def readings_of(digits: str) -> list[Reading]:
    """The likelier reading comes first: `1,200` and `1.200` as thousands."""
    if len(digits) > _MOST_DIGITS:
        return []
    pieces = _MARK.split(digits)
    groups, marks = pieces[::2], pieces[1::2]
    readings = []
    if _are_thousands(groups, marks):
        whole = int("".join(groups))
        # Zeros at the end may be a rounding, but never to fewer than two digits.
        zeros = min(len(str(whole)) - len(str(whole).rstrip("0")), len(str(whole)) - 2)
        readings.append(Reading(whole, 10 ** max(0, zeros)))
    if marks and marks[-1] in ".,\u066b" and marks[-1] not in marks[:-1]:
        *before, fraction = groups
        if _are_thousands(before, marks[:-1]):
            readings.append(
                Reading(float(f"{''.join(before)}.{fraction}"), 10 ** -len(fraction), len(fraction))
            )
    return readings


def spelled(value: float, unit: str = "") -> str:
    """A computed value for a reader: whole from 1,000 up, and else to four digits."""
    if unit == "%":
        return f"{spelled(value * 100)}%"
    digits = f"{abs(value):,.0f}" if abs(value) >= 1000 else f"{abs(value):.4g}"
    amount = unit + digits if unit in ("$", "€", "£", "¥", "₹") else f"{digits} {unit}".rstrip()
    return "-" * (value < 0) + amount


def _are_thousands(groups: list[str], marks: list[str]) -> bool:
    if not marks:
        return True
    # India writes 12,00,000.
    sizes_fit = len(groups[0]) <= 3 and len(groups[-1]) == 3 and all(len(g) in (2, 3) for g in groups[1:])
    return sizes_fit and len(set(marks)) == 1 and marks[0] != "\u066b" and int(groups[0]) > 0


def _han_value(text: str) -> float:
    """三百万 and 1億2000万."""
    total = section = current = 0.0
    for part in _HAN_PART.findall(text):
        if (scale := _HAN_SCALES.get(part)) is None:
            readings = readings_of(part) if part[0].isdecimal() else []
            current = readings[0].value if readings else unicodedata.numeric(part[0], 2)  # 两 is two
        elif scale < 1e4:
            section, current = section + (current or 1) * scale, 0
        else:
            total, section, current = total + (section + current) * scale, 0, 0
    return total + section + current
