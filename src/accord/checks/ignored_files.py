"""Ignored files and installed packages: copied once, never linked, and put back if anything changes them."""

import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from accord.checks.retarget import MAX_REWRITTEN, POINTERS, Moves
from accord.git.copies import remove
from accord.git.listing import CACHES, is_installed
from accord.inputs.text import as_text
from accord.screening.secrets import find_credentials, is_secret_file

MAX_IGNORED_BYTES = 2 * 1024**3  # for each ignored file or folder that holds no installed packages
_SEARCHED_BYTES = 64 * 1024
_SEARCHED_FILES = 200

_BUILT = frozenset(
    {"build", "dist", "target", "generated", "__generated__", "vendor", ".next", ".nuxt", ".svelte-kit"}
)
_CODE = (
    ".py",
    ".pyi",
    ".pyc",
    ".so",
    ".dylib",
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".map",
    ".go",
    ".rs",
    ".c",
    ".h",
    ".o",
)

Stamp = tuple[int, int, int]


@dataclass
class IgnoredFiles:
    """One file or folder. Paths below it are kept as suffixes ("" or "/lib/x.py") of `source` and `target`."""

    source: Path
    target: Path
    root: Path  # relative links that stay below this are kept as they are
    secrets: list[str] = field(default_factory=list)
    installed: bool = False  # whether a package manager owns it
    _found: dict[str, bool] = field(
        default_factory=dict
    )  # for each path, whether it belongs to installed packages
    _stamps: dict[str, Stamp] = field(default_factory=dict)

    def survey(self) -> list[tuple[str, int, int]] | None:
        """What there is to copy, with sizes and times. None if it is too large."""
        rows, loose = [], 0
        for path, status in _walk(self.source):
            inherited = self._found.get(path.rpartition("/")[0], False)
            is_folder = stat.S_ISDIR(status.st_mode)
            installed = inherited or (is_folder and is_installed(Path(f"{self.source}{path}")))
            if not installed and (loose := loose + status.st_size) > MAX_IGNORED_BYTES:
                return None
            if not (installed or is_folder) and self._is_secret(path, status):
                self.secrets.append(path)
            else:
                self._found[path] = installed
            if not is_folder and "/__pycache__/" not in path:
                rows.append((path, status.st_size, status.st_mtime_ns))
        return sorted(rows)

    def holds_data(self) -> bool:
        """Whether it is anything but packages, a build's output or generated code. No model is shown data."""
        if self._found.get(""):
            return False
        if self.target.name in _BUILT or self.target.name.endswith(".egg-info") or self.source == self.target:
            return False
        files = self._found.keys() - {path.rpartition("/")[0] for path in self._found if path}
        return not all(self._found[path] or f"{self.target}{path}".endswith(_CODE) for path in files)

    def settle(self) -> None:
        """Take the copy as it now is to be sound."""
        self.installed = is_installed(self.target)
        self._stamps = {path: _stamp(status) for path, status in _walk(self.target)}

    def restore(self, moves: Moves) -> None:
        """Delete what is new, and copy what is changed or missing: the first time, all of it."""
        sound = set()
        for path, status in _walk(self.target) if self._stamps else ():
            if self._stamps.get(path) == _stamp(status):
                sound.add(path)
            else:
                remove(Path(f"{self.target}{path}"))
        lost = [path for path in self._stamps or self._found if path not in sound]
        if any(path not in self._found and "/__pycache__" not in path for path in lost) and self.installed:
            # Half a package that the check installed would pass for a whole one, so it must install it again.
            remove(self.target)
            lost = list(self._found)
        for path in filter(self._found.__contains__, lost):
            self._copy_one(path, moves)
        if lost:
            self.settle()

    def _copy_one(self, path: str, moves: Moves) -> None:
        source, target = f"{self.source}{path}", f"{self.target}{path}"
        try:
            status = os.lstat(source)
            if stat.S_ISDIR(status.st_mode):
                Path(target).mkdir(exist_ok=True)
            elif stat.S_ISLNK(status.st_mode):
                Path(target).symlink_to(moves.link(Path(source), self.root))
            elif stat.S_ISREG(status.st_mode):
                points = status.st_size <= MAX_REWRITTEN and (not self._found[path] or POINTERS.search(path))
                _copy_file(source, target, status, moves if points else None)
        except (FileNotFoundError, FileExistsError, PermissionError):
            return  # a build is replacing it, git tracks it, or the user's own check could not read it either

    def _is_secret(self, path: str, status: os.stat_result) -> bool:
        """By name or, since local settings are what people ignore, by content."""
        file = Path(f"{self.source}{path}")
        if is_secret_file(f"{self.target}{path}"):
            return True
        small = stat.S_ISREG(status.st_mode) and status.st_size <= _SEARCHED_BYTES
        if not small or len(self._found) > _SEARCHED_FILES or not os.access(file, os.R_OK):
            return False
        data = file.read_bytes()
        return b"\0" not in data and bool(find_credentials(as_text(data)))


def _copy_file(source: str, target: str, status: os.stat_result, moves: Moves | None) -> None:
    data = Path(source).read_bytes() if moves else b""
    if moves and (moved := moves.in_file(data)) != data:
        Path(target).write_bytes(moved)
        changed = status.st_mtime_ns - 2 * 10**9  # voids its bytecode, and never looks fresh to make
    else:
        shutil.copyfile(source, target)
        changed = status.st_mtime_ns  # bytecode is valid for this time only
    os.utime(target, ns=(status.st_atime_ns, changed))
    os.chmod(target, stat.S_IMODE(status.st_mode))  # noqa: PTH101 (a Path for each file is slow)


def _walk(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Parents first. A folder that the caller deletes on seeing it is not entered."""
    waiting = [""]
    while waiting:
        path = waiting.pop()
        try:
            status = os.lstat(f"{top}{path}")
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                below = os.listdir(f"{top}{path}")  # noqa: PTH208
                waiting += [f"{path}/{name}" for name in below if name == "__pycache__" or name not in CACHES]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue


def _stamp(status: os.stat_result) -> Stamp:
    """No program can set a file's ctime back."""
    if stat.S_ISDIR(status.st_mode):
        return (status.st_ino, 0, 0)
    return (status.st_ino, status.st_size, status.st_ctime_ns)
