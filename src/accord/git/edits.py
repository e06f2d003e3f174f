"""Reading the patches that Accord itself makes: git's format, with full blob ids and no renames."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from accord.git.names import shown as shown
from accord.git.unified import RawHunk, parse_diff, parse_hunks
from accord.screening.secrets import redact


class Edit(NamedTuple):
    path: str
    before: str | None  # a blob id; "" for no file; None if only the mode changes
    after: str | None
    diff: str


def edits_in(patch: str) -> list[Edit]:
    edits: dict[str, Edit] = {}
    for section in parse_diff(patch):
        before, after = (
            [blob if blob.strip("0") else "" for blob in section.blobs] if section.blobs else (None, None)
        )
        edit = Edit(section.path, before, after, section.text)
        if first := edits.get(edit.path):  # a file that becomes a link is deleted, then added
            edit = edit._replace(before=first.before, diff=first.diff + edit.diff)
        edits[edit.path] = edit
    return list(edits.values())


def only(patch: str, paths: Collection[str]) -> str:
    return "".join(edit.diff for edit in edits_in(patch) if shown(edit.path) in paths)


def without(patch: str, paths: Collection[str]) -> str:
    return "".join(edit.diff for edit in edits_in(patch) if shown(edit.path) not in paths)


def changed_lines(diff: str, sign: str) -> list[str]:
    """The lines that were added ("+") or removed ("-")."""
    return [line[1:] for hunk in parse_hunks(diff) for line in hunk.lines if line[0] == sign]


def clear_of_credentials(diff: str) -> str:
    """One file's diff, without the unchanged lines that hold a credential. It makes the same file."""
    (section,) = parse_diff(diff)
    if not section.hunks or redact(section.body) == section.body:
        return diff
    return diff.removesuffix(section.body) + "".join(piece for hunk in section.hunks for piece in _cut(hunk))


def _cut(hunk: RawHunk) -> Iterator[str]:
    old, new, heading = hunk.old_start, hunk.new_start, hunk.heading and f" {redact(hunk.heading)}"
    pieces: list[list[str]] = [[]]
    for line, safe in zip(hunk.lines, redact("\n".join(hunk.lines)).split("\n"), strict=True):
        # Git takes a hunk that ends on a change to end the file, so the line after a change has to stay.
        if line != safe and line[0] == " " and (not pieces[-1] or pieces[-1][-1][0] == " "):
            pieces += [[line], []]
        else:
            pieces[-1].append(line)
    for piece in pieces:
        olds, news = (sum(line[0] in signs for line in piece) for signs in (" -", " +"))
        if any(line[0] in "+-" for line in piece):
            yield "\n".join([f"@@ -{old},{olds} +{new},{news} @@{heading}", *piece, ""])
        old, new = old + olds, new + news
