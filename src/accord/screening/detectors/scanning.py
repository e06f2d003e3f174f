"""Running many slow patterns over much text.

The detectors' patterns look around, which only Python's backtracking `re` can do, at tens of nanoseconds a character
each. RE2 cannot, but it tries any number of patterns in one pass of a few nanoseconds a character. So RE2 runs a
looser form of each pattern first, and `re` sees only the lines where that form matched.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

import re2

Stretch = tuple[int, int]

LONG_REPEAT = 8  # a repeat with a higher bound loses it, which keeps RE2's automaton small

_TOKEN = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P=\w+\)|\(\?<?[=!]|\(\?P<\w+>|\(\?[a-z-]*[:)]|(?:[*+?]|\{\d+(?:,\d*)?\})[+?]?|.",
    re.DOTALL,
)
# RE2 sees any character beyond ASCII as "x", so it cannot tell where a word ends.
_PLAINER = {r"\Z": "$", r"\b": "", r"\B": ""}


class Patterns:
    """Patterns for folded text. A match may run over a line break or two, but no further."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    def possible(self, text: str) -> list[int]:
        """The positions of those that may match. No other does."""
        return sorted(self._set.Match(_ascii(text)) or ())

    def occur(self, text: str) -> bool:
        return any(re.search(self._patterns[index], text) for index in self.possible(text))

    def stretches(self, text: str) -> Iterator[tuple[int, list[Stretch]]]:
        """For each pattern that may match, its position and the runs of lines outside which it does not."""
        data = _ascii(text)
        for index in sorted(self._set.Match(data) or ()):
            yield index, _lines_around(self._patterns[index], data)

    def matches(self, text: str) -> Iterator[tuple[int, re.Match[str]]]:
        for index, stretches in self.stretches(text):
            pattern = re.compile(self._patterns[index])
            yield from ((index, match) for span in stretches for match in pattern.finditer(text, *span))

    @cached_property
    def _set(self) -> Any:
        patterns = re2.Set.SearchSet(_options())
        for pattern in self._patterns:
            patterns.Add(loosened(pattern))
        patterns.Compile()
        return patterns


@cache
def loosened(pattern: str) -> bytes:
    """A pattern for RE2 that matches wherever this one does."""
    kept: list[str] = []
    depth = 0  # of brackets, inside a look-around
    for token in _TOKEN.findall(pattern):
        if depth:
            depth += (token[0] == "(" and token[-1] != ")") - (token == ")")
        elif token in ("(?=", "(?!", "(?<=", "(?<!"):
            depth = 1
        else:
            kept.append(_loosened_token(token))
    return _ascii("".join(kept))


def _loosened_token(token: str) -> str:
    if token.startswith("(?P<"):
        return "(?:"
    if token.startswith("(?P=") or (token[0] == "\\" and token[1].isdigit()):  # what a group matched
        return r"(?:\W{0,3})"
    if token[0] in "*+?":
        return token[0]
    if token[0] == "{" and len(token) > 1:
        least, comma, most = token.rstrip("+?").strip("{}").partition(",")
        unbounded = comma and (not most or int(most) > LONG_REPEAT)
        return f"{{{least},}}" if unbounded else token.rstrip("+?")
    return _PLAINER.get(token, token)


def _lines_around(pattern: str, data: bytes) -> list[Stretch]:
    stretches: list[Stretch] = []
    search, at = _compiled(pattern).search, 0
    while at < len(data) and (match := search(data, at)):
        first, last = match.span()
        start = data.rfind(b"\n", 0, max(0, data.rfind(b"\n", 0, first))) + 1
        at = data.find(b"\n", max(first, last - 1)) + 1 or len(data)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, data.find(b"\n", at) + 1 or len(data)))
    return stretches


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(loosened(pattern), _options())


def _options() -> Any:
    options = re2.Options()
    options.encoding, options.never_capture, options.log_errors = options.Encoding.LATIN1, True, False
    options.max_mem = 64 * 2**20  # for states, as they are met
    return options


def _ascii(text: str) -> bytes:
    """One byte for each character, so that offsets agree."""
    return (
        text if text.isascii() else re.sub(r"[^\x00-\x7f]+", lambda run: "x" * len(run[0]), text)
    ).encode()
