"""What a revision or a range means for a review, in a full clone or a shallow one."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from accord.domain.errors import Refused
from accord.git.names import shown
from accord.inputs.text import as_text
from accord.process.git import git

MOST_MESSAGES = 100
_DEEPEN = "This clone is shallow: fetch more history with `git fetch --deepen=50` or `git fetch --unshallow`."


class Span(NamedTuple):
    base: str | None  # None before the first commit
    head: str


def resolve(root: Path, target: str) -> Span:
    """`REV` against its first parent, `A..B` as `git diff` reads it, and `A...B` from where B left A."""
    match re.split(r"(\.\.\.?)", target, maxsplit=1):
        case [start, dots, end]:
            base, head = _require(root, start or "HEAD"), _require(root, end or "HEAD")
            return Span(base if dots == ".." else _fork_point(root, base, head, target), head)
    head = _require(root, target)
    return Span(_parent(root, head, target), head)


def commit_named(root: Path, name: str) -> str | None:
    if "\0" in name:
        return None
    found = git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1, 128)
    )
    return found.decode().strip() if re.fullmatch(rb"\w+\n", found) else None


def messages(root: Path, span: Span) -> str:
    """The commits' messages, oldest first, without the trailers that name people."""
    commits = f"{span.base}..{span.head}" if span.base else span.head
    log = git(root, "log", "--reverse", f"-{MOST_MESSAGES}", "--encoding=UTF-8", "--format=%B", commits, "--")
    return re.sub(r"(?im)^[\w-]+-by: .*\n", "", as_text(log)).strip()


def _require(root: Path, name: str) -> str:
    if commit := commit_named(root, name):
        return commit
    if re.search(r"\.(diff|patch)$", name):
        raise Refused(f"{name!r} is not a commit. Give a patch file with --diff.")
    raise Refused(f"{name!r} is not a commit in this repository. {_advice(root)}".strip())


def _parent(root: Path, commit: str, target: str) -> str | None:
    """Read from the commit itself: git shows a shallow clone's oldest commit as if it added every file."""
    header = git(root, "cat-file", "commit", commit).partition(b"\n\n")[0]
    if not (named := re.search(rb"^parent (\w+)", header, re.MULTILINE)):
        return None
    if not (parent := commit_named(root, named[1].decode())):
        raise Refused(f"The parent of {target} is missing, so what it changed is unknown. {_DEEPEN}")
    return parent


def fork_point(root: Path, base: str, head: str) -> str:
    """Empty if the two have no common ancestor here."""
    return git(root, "merge-base", base, head, ok=(0, 1, 128)).decode().strip()


def line_of(root: Path, target: str) -> tuple[str, str]:
    """The branch that a target is on, and the one that it starts from if it is a range. Either may be empty."""
    start, dots, end = target.replace("...", "..").rpartition("..")
    since = _branch(root, start) if dots else ""
    return _branch(root, end or "HEAD"), since


def _branch(root: Path, name: str) -> str:
    command = ("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options")
    found = git(root, *command, name or "HEAD", ok=(0, 1, 128))
    return shown(os.fsdecode(found.strip())) if found.startswith(b"refs/") else ""


def _fork_point(root: Path, base: str, head: str, target: str) -> str:
    if point := fork_point(root, base, head):
        return point
    advice = f"{_advice(root)} Two dots compare the two trees as they are.".strip()
    raise Refused(f"The ends of {target} have no common ancestor here. {advice}")


def _advice(root: Path) -> str:
    return _DEEPEN if git(root, "rev-parse", "--is-shallow-repository").strip() == b"true" else ""
