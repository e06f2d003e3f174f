"""The automatic numbers of clauses and lists, counted as Word counts them (ECMA-376 part 1, 17.9)."""

import re
from xml.etree.ElementTree import Element

from accord.inputs.readers.numerals import numeral
from accord.inputs.readers.package import is_on, number, value_of
from accord.inputs.readers.word.styles import Settings, Styles

LEVELS = 9
KINDS = {
    "decimal": "1",
    "decimalZero": "01",
    "ordinal": "1st",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._schemes = {each.get("abstractNumId", ""): each for each in root.iterfind("abstractNum")}
        self._lists = {each.get("numId", ""): each for each in root.iterfind("num")}
        self._levels: dict[str, tuple[str, dict[int, Element], dict[int, int]]] = {}
        self._counts: dict[str, dict[int, int]] = {}  # lists that share a scheme share its count

    def label(self, paragraph: Settings) -> str:
        """The next paragraph's number or bullet. Each call counts."""
        if (list_id := paragraph.get("numId", "0")) not in self._lists:
            return ""
        if list_id not in self._levels:
            self._levels[list_id] = self._read(list_id)
        scheme, levels, restarts = self._levels[list_id]
        styled = (at for at, level in levels.items() if value_of(level, "pStyle", "?") == paragraph["style"])
        depth = number(paragraph.get("ilvl"), next(styled, 0))
        if (level := levels.get(depth)) is None:
            return ""
        counts = self._counts.setdefault(scheme, {})
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above)))
        counts[depth] = restarts.pop(depth, counts[depth] + 1 if depth in counts else _start(level))
        for deeper in range(depth + 1, LEVELS):
            if depth < number(value_of(levels.get(deeper), "lvlRestart"), deeper):
                counts.pop(deeper, None)
        return _label(level, levels, counts)

    def _read(self, list_id: str) -> tuple[str, dict[int, Element], dict[int, int]]:
        """A list's scheme, its levels, and the numbers at which its first items start again."""
        scheme = value_of(self._lists[list_id], "abstractNumId")
        if style := value_of(self._schemes.get(scheme), "numStyleLink"):
            scheme = value_of(
                self._lists.get(self._styles.named(style).get("numId", "")), "abstractNumId", scheme
            )
        levels = {
            number(each.get("ilvl")): each for each in self._schemes.get(scheme, Element("")).iterfind("lvl")
        }
        restarts = {}
        for override in self._lists[list_id].iterfind("lvlOverride"):
            depth = number(override.get("ilvl"))
            if (level := override.find("lvl")) is not None:
                levels[depth] = level
            if start := value_of(override, "startOverride"):
                restarts[depth] = number(start)
        return scheme, {depth: level for depth, level in levels.items() if 0 <= depth < LEVELS}, restarts


def _start(level: Element | None) -> int:
    return number(value_of(level, "start"))


def _label(level: Element, levels: dict[int, Element], counts: dict[int, int]) -> str:
    if value_of(level, "numFmt") == "bullet":
        return "•"
    all_digits = any(is_on(each.get("val", "1")) for each in level.iterfind("isLgl"))

    def written(found: re.Match[str]) -> str:
        depth = int(found[1]) - 1
        name = value_of(levels.get(depth), ".//numFmt", "decimal")
        kind = "1" if all_digits and name != "decimalZero" else KINDS.get(name, "1")
        return (
            "" if name in ("none", "bullet") else numeral(counts.get(depth, _start(levels.get(depth))), kind)
        )

    return re.sub(r"%([1-9])", written, value_of(level, "lvlText")[:200]).strip()
