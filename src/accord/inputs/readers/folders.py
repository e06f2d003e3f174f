"""Which files of a folder are context. Whatever is left out comes with its reason."""

import os
from collections.abc import Iterator
from pathlib import Path

from accord.process.git import git, names
from accord.screening.secrets import is_secret_file

HELD_BACK = "held back, as a kind of file that holds secrets"
HISTORY = {".git", ".hg", ".svn"}
GENERATED = {"node_modules", "__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


def walk(top: Path) -> Iterator[tuple[Path, str | None]]:
    """Each file to read, with None, and each file or folder to skip, with the reason. In a stable order."""
    real = top.resolve()
    ignored = _ignored(top) if any(map(_is_repository, [real, *real.parents])) else set()
    waiting = [top]
    while waiting:
        path = waiting.pop()
        reason = None if path == top else _reason_to_skip(path, ignored)
        if reason or not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            yield path, reason
            continue
        try:
            waiting += sorted(path.iterdir(), reverse=True)
        except OSError as error:
            yield path, str(error.strerror).lower()
            continue
        if path != top and _is_repository(path):
            ignored |= _ignored(path)


def _reason_to_skip(path: Path, ignored: set[Path]) -> str | None:
    if path.name in HISTORY:
        return "version control data"
    if is_secret_file(path.as_posix()):
        return HELD_BACK
    if path in ignored:
        return "ignored by git"
    if os.path.islink(path):  # noqa: PTH114
        return "a link, which is not followed"
    return "installed or generated files" if path.name in GENERATED else None


def _is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git" / "HEAD") or os.path.isfile(folder / ".git")  # noqa: PTH113


def _ignored(folder: Path) -> set[Path]:
    """A folder that is itself ignored was still asked for by name, so nothing in it is ignored."""
    if git(folder, "check-ignore", ".", ok=(0, 1), env={"GIT_LITERAL_PATHSPECS": "0"}):
        return set()
    listed = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {folder / name for name in names(listed)}
