"""The few CSS properties that change what a page says: those that hide, strike, raise or number its text."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from accord.inputs.text import Unreadable

MAX_MATCHING = 500_000_000  # rules times elements
_PROPERTIES = {
    *("color", "background", "background-color", "background-image"),
    *("margin-left", "margin-right", "padding-left", "padding-right"),
    *(
        "display",
        "visibility",
        "opacity",
        "font-size",
        "font-family",
        "white-space",
        "vertical-align",
        "position",
        "top",
    ),
    *("text-decoration", "text-decoration-line", "list-style", "list-style-type"),
}
# What a browser's own style sheet says.
_BUILT_IN = {
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
    **{tag: {"text-decoration": "line-through"} for tag in ("s", "strike", "del")},
    **{tag: {"white-space": "pre"} for tag in ("pre", "textarea")},
}
_ATTRIBUTES = {
    "face": "font-family",
    "color": "color",
    "bgcolor": "background-color",
    "background": "background",
}
_LISTS = {
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A", "lower-roman": "i"},
    **{"upper-roman": "I", "decimal": "1", "decimal-leading-zero": "01", "none": ""},
}
Declared = dict[str, tuple[bool, str]]  # each property's value, after whether it is "!important"


class Styles:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._from_sheets: dict[int, Declared] = defaultdict(dict)
        self._last: tuple[int, dict[str, str]] = (0, {})
        sheets = (each.text() for each in tree.css("style") if each.attributes.get("media") != "print")
        rules = [rule for sheet in sheets for rule in _rules(sheet)]
        if rules and len(rules) * len(tree.css("*")) > MAX_MATCHING:
            raise Unreadable("it has too many style rules for its size; save it from a browser as PDF")
        for selector, declared in sorted(rules, key=lambda rule: (rule[0].count("#"), rule[0].count("."))):
            with suppress(SelectolaxError):  # a browser also passes over a selector that it does not know
                for node in tree.css(selector):
                    self._from_sheets[node.mem_id] = _over(self._from_sheets[node.mem_id], declared)

    def of(self, node: LexborNode) -> dict[str, str]:
        if self._last[0] != node.mem_id:
            given = node.attributes
            declared = _over(self._from_sheets.get(node.mem_id, {}), _inline(given.get("style") or ""))
            style = _BUILT_IN.get(node.tag or "", {}) | ({"display": "none"} if "hidden" in given else {})
            style |= {name: value.lower() for old, name in _ATTRIBUTES.items() if (value := given.get(old))}
            self._last = node.mem_id, style | {name: value for name, (_, value) in declared.items()}
        return self._last[1]

    def list_kind(self, node: LexborNode) -> str:
        """How the list's first item is numbered, or else its bullet."""
        style = self.of(node)
        words = style.get("list-style-type", style.get("list-style", "")).split()
        typed = node.attributes.get("type") or ""
        usual = "• " if node.tag == "ul" else typed if typed in ("a", "A", "i", "I") else "1"
        return next((_LISTS[word] for word in words if word in _LISTS), usual)


def _over(below: Declared, above: Declared) -> Declared:
    return below | {name: value for name, value in above.items() if value[0] or not below.get(name, value)[0]}


def _rules(sheet: str) -> list[tuple[str, Declared]]:
    """Rules under @media depend on the screen, and are left out."""
    plain = (rule for rule in tinycss2.parse_stylesheet(sheet, True, True) if rule.type == "qualified-rule")
    found = ((tinycss2.serialize(rule.prelude), _declared(rule.content)) for rule in plain)
    return [
        (selector, declared)
        for selectors, declared in found
        for selector in ([selectors] if "(" in selectors or "[" in selectors else selectors.split(","))
        if declared and not any(drawn in selector for drawn in ("::", ":before", ":after"))
    ]


@lru_cache(maxsize=4096)
def _inline(style: str) -> Declared:
    return _declared(style) if style else {}


def _declared(block: Any) -> Declared:
    return {
        each.lower_name: (each.important, tinycss2.serialize(each.value).strip().lower())
        for each in tinycss2.parse_blocks_contents(block, True, True)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    }
