"""Reading the patches that Accord itself makes: git's format, with full blob ids and no renames."""

import codecs
import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from accord.screening.secrets import redact


class Edit(NamedTuple):
    path: str
    before: str | None  # a blob id; "" for no file; None if only the mode changes
    after: str | None
    diff: str


def edits_in(patch: str) -> list[Edit]:
    edits: dict[str, Edit] = {}
    for diff in re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]:
        ids = re.search(r"^index (\w+)\.\.(\w+)", diff, re.MULTILINE)
        before, after = [blob if blob.strip("0") else "" for blob in ids.groups()] if ids else (None, None)
        edit = Edit(_path(diff.partition("\n")[0]), before, after, diff)
        if first := edits.get(edit.path):  # a file that becomes a link is deleted, then added
            edit = edit._replace(before=first.before, diff=first.diff + diff)
        edits[edit.path] = edit
    return list(edits.values())


def only(patch: str, paths: Collection[str]) -> str:
    return "".join(edit.diff for edit in edits_in(patch) if shown(edit.path) in paths)


def without(patch: str, paths: Collection[str]) -> str:
    return "".join(edit.diff for edit in edits_in(patch) if shown(edit.path) not in paths)


def shown(path: str) -> str:
    """A name that is not UTF-8, in a form that can be stored."""
    return os.fsencode(path).decode(errors="backslashreplace")


def changed_lines(diff: str, sign: str) -> list[str]:
    """The lines that were added ("+") or removed ("-")."""
    return [line[1:] for line in diff.partition("\n@@")[2].split("\n")[1:] if line.startswith(sign)]


def clear_of_credentials(diff: str) -> str:
    """One file's diff, without the unchanged lines that hold a credential. It makes the same file."""
    head, *hunks = re.split(r"^(?=@@ )", diff, flags=re.MULTILINE)
    return head + "".join("".join(_cut(hunk)) if "\n " in hunk else hunk for hunk in hunks)


def _cut(hunk: str) -> Iterator[str]:
    (_, *lines, _), (header, *masked, _) = hunk.split("\n"), redact(hunk).split("\n")
    _, ranges, heading = header.split("@@", 2)
    old, new = map(int, re.findall(r"[-+](\d+)", ranges))
    pieces: list[list[str]] = [[]]
    for line, safe in zip(lines, masked, strict=True):
        # Git takes a hunk that ends on a change to end the file, so the line after a change has to stay.
        if line != safe and line[0] == " " and (not pieces[-1] or pieces[-1][-1][0] == " "):
            pieces += [[line], []]
        else:
            pieces[-1].append(line)
    if len(pieces) == 1:
        yield "\n".join([header, *lines, ""])
        return
    for piece in pieces:
        olds, news = (sum(line[0] in signs for line in piece) for signs in (" -", " +"))
        if any(line[0] in "+-" for line in piece):
            yield "\n".join([f"@@ -{old},{olds} +{new},{news} @@{heading}", *piece, ""])
        old, new = old + olds, new + news


def _path(header: str) -> str:
    both = header.removeprefix("diff --git ")
    name = both[len(both) // 2 + 1 :]
    if name.startswith('"'):
        name = os.fsdecode(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))
    return name[2:]
