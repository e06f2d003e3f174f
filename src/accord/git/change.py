"""A code change as the review seats get it: parsed, with credentials and secret files taken out."""

import hashlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from accord.domain.base import Model


def version(*parts: str) -> str:
    """A short hash that nobody can aim for."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]


class Row(NamedTuple):
    """A line of a diff. A removed line has the number of the place where it stood, in the new version."""

    line: int
    sign: str
    text: str


class Hunk(Model):
    start: int
    heading: str = ""
    body: str  # lines that each begin with "+", "-" or " ", joined by "\n"


class FileChange(Model):
    path: str
    status: Literal["added", "modified", "deleted", "renamed"] = "modified"
    old_path: str | None = None
    remark: str = ""  # what the hunks do not show: a new mode, a symbolic link, a submodule
    hunks: list[Hunk] = []
    version: str = ""  # the same in two changes only if the file is, before and after

    def rows(self, hunk: Hunk) -> Iterator[Row]:
        line = hunk.start
        for row in hunk.body.split("\n"):
            yield Row(line, row[0], row[1:])
            # A deleted file has no new version, so it keeps its old numbers.
            line += row[0] != "-" or self.status == "deleted"


class NotReviewed(Model):
    file: str
    reason: str
    harmless: bool = (
        False  # it is known to be neither source nor configuration, so a review may pass without it
    )
    version: str = ""  # as in `FileChange`


class Leak(Model):
    """A credential on an added line. Its value is never stored."""

    file: str
    line: int
    what: str
    moved: bool = False  # the change also removes it elsewhere, so it was there before


class Change(Model):
    source: str  # "the working tree against HEAD"
    purpose: str = ""  # its author's own words, so never trusted
    tree: str  # the hash of the tree under review; for a patch with no tree, of the patch
    files: list[FileChange] = []
    not_reviewed: list[NotReviewed] = []
    leaks: list[Leak] = []


class Origin(Model):
    """How to find a change's trees again after a resume. The record holds the diff, not the repository."""

    root: str
    kind: Literal["commit", "index", "files", "patch"]
    base: str
    tree: str
    paths: list[str] = []  # the files taken from disk, percent-encoded, since a name need not be UTF-8
    patch: str | None = None  # the patch file that was applied to them
