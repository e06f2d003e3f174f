"""What a push may affect, and which code a finding is about.

These read source of any language by its indentation and a few keywords. A mistake costs a file's second reading, or
a second ruling.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from accord.git.change import FileChange, version

_KEYWORDS = r"def|class|func|function|fn|fun|struct|enum|trait|interface|type|module|sub"
_DEFINITION = re.compile(
    rf"\s*(?:\w+ ){{0,4}}?(?:{_KEYWORDS})\s+(?:\([^)]*\)\s*)?(\w+)"  # by a keyword, at any depth
    r"|(?:(?:export|const|let|var|static|pub) ){0,3}\W?(\w+)\W?\s*[:=]"  # a constant or a setting, at the top
    r"|\s{0,4}(?!return|else|new|await)(?:[\w<>\[\]*&:]+ ){1,5}\*?(\w+)\([^;]*\)[\w ,]*\{"  # as in C and Java
)
_WORD = re.compile(r"\w+")
_LONGEST_LINE = 300


def definitions(file: FileChange) -> dict[str, str]:
    """For each name whose definition the change touches, a hash of the lines that it changes there.

    The file's own name stands for changed lines that are in no definition.
    """
    changed: dict[str, list[str]] = {}
    for hunk in file.hunks:
        inside = [(0, name)] if (name := _defined(hunk.heading)) else []
        for _, sign, text in file.rows(hunk):
            if text.strip() and text.lstrip()[0] not in ")]}":
                inside = [(depth, name) for depth, name in inside if depth < _depth(text)]
                inside += [(_depth(text), name)] if (name := _defined(text)) else []
            if sign != " " and text.strip():
                # A constructor is called by its class's name.
                names = [name for _, name in inside if not name.startswith("__")] or [_stem(file.path)]
                changed.setdefault(names[-1], []).append(sign + text)
    if file.status in ("deleted", "renamed"):
        changed.setdefault(_stem(file.old_path or file.path), []).append(file.status)
    return {name: version(*lines)[:8] for name, lines in changed.items()}


def differing(before: dict[str, str], after: dict[str, str]) -> set[str]:
    return {name for name, _ in before.items() ^ after.items()}


def uses(file: FileChange, names: Collection[str]) -> bool:
    """Whether its diff mentions one of these names, and does not define it itself."""
    used = {word for hunk in file.hunks for word in _WORD.findall(hunk.body)}.intersection(names)
    if not used:
        return False
    lines = (text for hunk in file.hunks for text in (hunk.heading, *(row.text for row in file.rows(hunk))))
    qualified = any(f".{name}" in hunk.body for name in used for hunk in file.hunks)
    return qualified or not used <= set(map(_defined, lines))


def mentions(texts: Iterable[str], names: Collection[str]) -> bool:
    return not set(_WORD.findall(" ".join(texts))).isdisjoint(names)


def anchor(lines: Sequence[str], line: int, quoted_lines: int = 1) -> str:
    """A hash of the function, or else the top-level statement, that holds this line."""
    if not lines:
        return ""
    first = at = min(max(line, 1), len(lines)) - 1
    for n in range(at, -1, -1):
        if lines[n].strip() and (n == at or _depth(lines[n]) < _depth(lines[first])):
            first = n
            if _defined(lines[n]) or not _depth(lines[n]):
                break
    last = at + quoted_lines
    while last < len(lines) and (not lines[last].strip() or _depth(lines[last]) > _depth(lines[first])):
        last += 1
    return version(*(text.rstrip() for text in lines[first:last] if text.strip()))


def _stem(path: str) -> str:
    name = PurePosixPath(path)
    return name.parent.name if name.stem in ("__init__", "index", "mod") else name.stem


def _defined(text: str) -> str:
    found = _DEFINITION.match(text[:_LONGEST_LINE])
    return found[found.lastindex or 0] if found else ""


def _depth(text: str) -> int:
    return len(text) - len(text.lstrip())
