"""The one parser of unified diffs: git's, whatever its prefixes, and those of `diff -u`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from accord.domain.errors import Refused
from accord.git.names import in_quotes, unquoted

_GIT = "diff --git "
_NO_FILE = "/dev/null"
_RANGES = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_FACTS = (
    *("old mode ", "new mode ", "deleted file mode ", "new file mode ", "index "),
    *("rename from ", "rename to ", "copy from ", "copy to ", "similarity index ", "dissimilarity index "),
)


class Damaged(Refused):
    """The message says how, and quotes nothing from the patch, which may not have been screened."""


@dataclass
class RawHunk:
    old_start: int
    new_start: int
    heading: str
    lines: list[str]  # each with its sign; git's note on a missing newline begins with a backslash


@dataclass
class Section:
    """One file's part of a patch."""

    old_name: str = ""  # as written, with its prefix
    new_name: str = ""
    facts: dict[str, str] = field(default_factory=dict)  # git's header lines, by their opening words
    added: bool = False
    deleted: bool = False
    binary: bool = False
    hunks: list[RawHunk] = field(default_factory=list)
    text: str = ""  # all of it, as written
    body: str = ""  # what follows its header

    @property
    def source(self) -> str | None:
        """What it was renamed or copied from."""
        name = self.facts.get("rename from") or self.facts.get("copy from")
        return name and unquoted(name)

    @property
    def path(self) -> str:
        """The name without its prefix, which is whatever comes before what the two names end in."""
        if target := self.facts.get("rename to") or self.facts.get("copy to"):
            return unquoted(target)
        old, new = self.old_name, self.new_name
        if not (old and new):
            return (old.removeprefix("a/") if old else new.removeprefix("b/")).lstrip("/")
        ours, theirs = old.split("/"), new.split("/")
        same = len(os.path.commonprefix([ours[::-1], theirs[::-1]]))  # noqa: RUF071 (of lists, not of paths)
        if same:
            return "/".join(theirs[-same:]).lstrip("/")
        return "/".join(theirs[1:]) if ours[0] != theirs[0] and ours[1:] and theirs[1:] else new

    @property
    def modes(self) -> tuple[str | None, str | None]:
        both = self.facts.get("index", "").partition(" ")[2] or None
        old = self.facts.get("old mode") or self.facts.get("deleted file mode") or both
        return old, self.facts.get("new mode") or self.facts.get("new file mode") or both

    @property
    def blobs(self) -> tuple[str, str] | None:
        old, dots, new = self.facts.get("index", "").partition(" ")[0].partition("..")
        return (old, new) if dots else None

    def rewritten(self, path: str) -> str:
        """As `git apply` takes it, under this path."""
        old, new = in_quotes(f"a/{self.source or path}"), in_quotes(f"b/{path}")
        implied = (
            {"new file mode": "100644"}
            if self.added
            else {"deleted file mode": "100644"}
            if self.deleted
            else {}
        )
        head = [f"{_GIT}{old} {new}", *(f"{name} {value}" for name, value in (implied | self.facts).items())]
        if self.hunks:
            head += [f"--- {_NO_FILE if self.added else old}", f"+++ {_NO_FILE if self.deleted else new}"]
        return "".join(f"{line}\n" for line in head) + self.body


def parse_diff(text: str) -> list[Section]:
    """Whatever stands between the files, such as a mail's text, is passed over. Raises `Damaged`."""
    return list(_Parser(text).sections())


def parse_hunks(text: str) -> list[RawHunk]:
    return [hunk for section in parse_diff(text) for hunk in section.hunks]


class _Parser:
    def __init__(self, text: str) -> None:
        self._lines, self._at = text.removesuffix("\n").split("\n"), 0

    def sections(self) -> Iterator[Section]:
        while self._at < len(self._lines):
            if self._sees(_GIT) or self._at_names():
                yield self._section()
            elif _RANGES.match(self._line()):
                raise Damaged(f"the hunk at line {self._at + 1} belongs to no file")
            else:
                self._at += 1

    def _section(self) -> Section:
        section, first = Section(), self._at
        both = self._take().removeprefix(_GIT) if self._sees(_GIT) else ""
        while both and (fact := next((fact for fact in _FACTS if self._sees(fact)), None)):
            section.facts[fact.strip()] = self._take().removeprefix(fact)
        old, new = (_name(self._take()), _name(self._take())) if self._at_names() else ("", "")
        section.added = old == _NO_FILE or "new file mode" in section.facts
        section.deleted = new == _NO_FILE or "deleted file mode" in section.facts
        old, new = ("" if name == _NO_FILE else name for name in (old, new))
        section.old_name, section.new_name = _both_names(both, old, new) if both else (old, new)
        start = self._at
        section.binary = self._binary()
        while self._sees("@@"):
            section.hunks.append(self._hunk())
        section.text, section.body = self._since(first), self._since(start)
        return section

    def _binary(self) -> bool:
        if self._sees("Binary files "):
            self._at += 1
            return True
        if not self._sees("GIT binary patch"):
            return False
        self._at += 1
        while self._sees("literal ") or self._sees("delta "):
            while self._take():
                pass
        return True

    def _hunk(self) -> RawHunk:
        if not (ranges := _RANGES.match(self._take())):
            raise Damaged(f"the @@ at line {self._at} lacks its line numbers")
        old, new = int(ranges[2] or 1), int(ranges[4] or 1)
        hunk = RawHunk(int(ranges[1]), int(ranges[3]), ranges[5], [])
        while old > 0 or new > 0 or self._sees("\\"):
            # Editors trim a blank line's one space, and so does `diff.suppressBlankEmpty`.
            line = self._take() or " "
            if self._at > len(self._lines) or line[0] not in " +-\\":
                raise Damaged(f"the hunk that ends at line {self._at - 1} is shorter than it says")
            old, new = old - (line[0] in " -"), new - (line[0] in " +")
            hunk.lines.append(line)
        if old or new or self._runs_on():
            raise Damaged(f"the hunk that ends at line {self._at} is longer than it says")
        return hunk

    def _runs_on(self) -> bool:
        """Whether the next line with any text looks like one more of the hunk, which would be lost in silence."""
        ahead = next((n for n in range(len(self._lines) - self._at) if self._line(n).strip()), 0)
        line = self._line(ahead).rstrip()
        return line[:1] in ("+", "-", " ") and line not in ("--", "---") and not self._at_names(ahead)

    def _at_names(self, ahead: int = 0) -> bool:
        return self._line(ahead).startswith("--- ") and self._line(ahead + 1).startswith("+++ ")

    def _sees(self, start: str) -> bool:
        return self._line().startswith(start)

    def _line(self, ahead: int = 0) -> str:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else ""

    def _take(self) -> str:
        self._at += 1
        return self._line(-1)

    def _since(self, first: int) -> str:
        return "\n".join([*self._lines[first : self._at], ""])


def _name(line: str) -> str:
    """From a --- or +++ line, where a tab ends it."""
    return unquoted(line[4:].partition("\t")[0])


def _both_names(both: str, old: str, new: str) -> tuple[str, str]:
    """The two names on a `diff --git` line. A name can hold spaces, so the line is split where they agree most."""
    if old and new:
        return old, new
    spaces = [at for at, char in enumerate(both[:8192]) if char == " "]
    pairs = [(unquoted(both[:at]), unquoted(both[at + 1 :])) for at in spaces]
    fitting = [pair for pair in pairs if pair[0] == (old or pair[0]) and pair[1] == (new or pair[1])]

    def common_end(pair: tuple[str, str]) -> int:
        return len(os.path.commonprefix([pair[0][::-1], pair[1][::-1]]))  # noqa: RUF071

    return max(fitting, key=common_end, default=(old, new))
