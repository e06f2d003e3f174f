"""The automatic numbers of clauses and lists, counted as Word counts them (ECMA-376 part 1, 17.9)."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from accord.inputs.readers.numerals import numeral
from accord.inputs.readers.package import is_on, number, value_of
from accord.inputs.readers.word.styles import Settings, Styles

LEVELS = 9
BULLET = "•"
KINDS = {
    "decimal": "1",
    "decimalZero": "01",
    "ordinal": "1st",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}


class _Level(NamedTuple):
    start: int = 0
    kind: str = "decimal"
    pattern: str = ""  # such as "%1.%2"
    restart: int = LEVELS  # how many of the levels above it start it again
    all_digits: bool = False  # "legal" numbering, in which article IV has the clause 4.1
    style: str | None = None


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._schemes = {
            each.get("abstractNumId", ""): _levels(each) for each in root.iterfind("abstractNum")
        }
        self._linked = {
            each.get("abstractNumId", ""): value_of(each, "numStyleLink")
            for each in root.iterfind("abstractNum")
        }
        self._lists = {each.get("numId", ""): each for each in root.iterfind("num")}
        self._known: dict[str, tuple[str, dict[int, _Level], dict[int, int]]] = {}
        self._counts: dict[str, dict[int, int]] = {}  # lists that share a scheme share its count

    def label(self, paragraph: Settings) -> str:
        """The next paragraph's number or bullet. Each call counts."""
        if (list_id := paragraph.get("numId", "0")) not in self._lists:
            return ""
        if list_id not in self._known:
            self._known[list_id] = self._read(list_id)
        scheme, levels, restarts = self._known[list_id]
        styled = (depth for depth, level in levels.items() if level.style == paragraph["style"])
        if (depth := number(paragraph.get("ilvl"), next(styled, 0))) not in levels:
            return ""
        counts = self._counts.setdefault(scheme, {})
        for above in range(depth):
            counts.setdefault(above, levels.get(above, _Level()).start)
        counts[depth] = restarts.pop(depth, counts[depth] + 1 if depth in counts else levels[depth].start)
        for deeper, level in levels.items():
            if depth < min(deeper, level.restart):
                counts.pop(deeper, None)
        return _label(levels[depth], levels, counts)

    def _read(self, list_id: str) -> tuple[str, dict[int, _Level], dict[int, int]]:
        """A list's scheme, its levels, and the numbers at which its first items start again."""
        own = self._lists[list_id]
        scheme = value_of(own, "abstractNumId")
        if style := self._linked.get(scheme):
            scheme = value_of(
                self._lists.get(self._styles.named(style).get("numId", "")), "abstractNumId", scheme
            )
        starts = {
            number(each.get("ilvl")): value_of(each, "startOverride") for each in own.iterfind("lvlOverride")
        }
        restarts = {depth: number(start) for depth, start in starts.items() if start}
        levels = self._schemes.get(scheme, {}) | _levels(own)
        return scheme, levels, restarts


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        depth: _Level(
            number(value_of(level, "start")),
            value_of(level, ".//numFmt", "decimal"),
            value_of(level, "lvlText")[:200],
            number(value_of(level, "lvlRestart"), LEVELS),
            any(is_on(each.get("val", "1")) for each in level.iterfind("isLgl")),
            value_of(level, "pStyle") or None,
        )
        for level in parent.iter("lvl")
        if 0 <= (depth := number(level.get("ilvl"))) < LEVELS
    }


def _label(own: _Level, levels: dict[int, _Level], counts: dict[int, int]) -> str:
    def written(found: re.Match[str]) -> str:
        level = levels.get(depth := int(found[1]) - 1, _Level())
        kind = "1" if own.all_digits and level.kind != "decimalZero" else KINDS.get(level.kind, "1")
        return "" if level.kind in ("none", "bullet") else numeral(counts.get(depth, level.start), kind)

    return BULLET if own.kind == "bullet" else re.sub(r"%([1-9])", written, own.pattern).strip()
