"""What read seats may open: one read-only copy of a tree, with nothing secret in it and nothing that steers."""

import asyncio
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from accord.domain.errors import StorageError
from accord.git.diffs import MAX_FILE_BYTES, SECRET, change_for_seats, scrub
from accord.git.names import shown
from accord.git.snapshots import LINK, leads_out
from accord.git.store import Store
from accord.git.tree_diffs import SUBMODULE, Trees, diff_trees, read_blobs, text_in
from accord.process.git import names
from accord.process.scratch import scratch_folder
from accord.screening.secrets import is_secret_file

T = TypeVar("T")

_RENAMED = ".inert"
# Agents obey these, or skip the files that they list. Under another name they are only data.
_STEERING = re.compile(
    r"(?:^|(?<=/))((?:agents|claude|gemini)(?:\.\w+)?\.md|\.(?:agents|claude|codex|cursor|gemini|mcp\.json"
    r"|cursorrules|gitattributes|(?:git|rg|fd|cursor|cursorindexing|gemini)?ignore))(?=/|$)",
    re.IGNORECASE,
)
_NEVER_A_NAME = frozenset({"", ".", "..", ".git"})  # git itself refuses to check these out
_NOT_TEXT = "Accord left out this file's content: it is binary, or very large.\n"


class _File(NamedTuple):
    path: str
    mode: str
    blob: str
    size: int


class _Listing(NamedTuple):
    store: Store
    files: dict[str, _File]  # those that seats may read
    values: list[str]  # the change's credentials


class ReadOnlyCheckouts:
    """`find` runs on first need, so a replay touches nothing. If it finds no trees, the copy is empty.

    Where there is no change, give it the same tree twice.
    """

    def __init__(self, find: Callable[[], Trees | None], name: str = "") -> None:
        self._name = name or "project"  # tools name a project after its folder
        self._trees = _once(find)
        self._listing = _once(lambda: (trees := self._trees()) and _listed(trees))
        self._copy = _once(self._make_copy)
        self._lock = threading.Lock()
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._exits.close()

    async def open(self) -> Path:
        """Every seat's `Ask.open`. The copy is read-only, so that no seat leaves anything there for another."""
        return await asyncio.to_thread(self._copy)

    async def trees(self) -> Trees | None:
        """As they are, secrets and all."""
        return await asyncio.to_thread(self._trees)

    async def files(self) -> list[str]:
        listing = await asyncio.to_thread(self._listing)
        return list(listing.files) if listing else []

    async def read(self, path: str) -> str | None:
        """A file as the seats see it."""
        return await asyncio.to_thread(self._read, path)

    async def scrubbed(self, text: str) -> str:
        """Other text that comes of the tree, such as a check's output, without the change's credentials."""
        listing = await asyncio.to_thread(self._listing)
        return scrub(text, listing.values if listing else [])

    def _read(self, path: str) -> str | None:
        if not (listing := self._listing()) or path not in listing.files:
            return None
        ((_, text),) = _texts(listing, [listing.files[path]])
        return text

    def _make_copy(self) -> Path:
        with self._lock:
            top = self._exits.enter_context(scratch_folder("checkout")) / self._name
            folders = {str(top)}
            try:
                top.mkdir()
                if listing := self._listing():
                    _write(listing, top, folders)
                self._exits.callback(_set_modes, folders, 0o700)
                _set_modes(folders, 0o500)
            except OSError as error:
                raise StorageError(f"Cannot make a copy in {top.parent}: {error.strerror}.") from error
            return top


def real_name(path: str) -> str:
    """The project's own name for a file in a checkout."""
    return re.sub(rf"{re.escape(_RENAMED)}(?=[/:]|$)", "", path)


def _once(make: Callable[[], T]) -> Callable[[], T]:
    lock, made = threading.Lock(), cache(make)

    def get() -> T:
        with lock:
            return made()

    return get


def _listed(trees: Trees) -> _Listing:
    change, values = change_for_seats(diff_trees(trees), tree=trees.tree)
    secret = {left.file for left in change.not_reviewed if left.reason == SECRET}
    files = {}
    for row in names(trees.store.git("ls-tree", "-r", "-l", "-z", trees.tree)):
        head, _, path = row.partition("\t")
        mode, _, blob, size = head.split()
        # A partial clone gives no size for a file that it lacks.
        if mode != SUBMODULE and size.isdigit() and _NEVER_A_NAME.isdisjoint(path.lower().split("/")):
            files[shown(path)] = _File(path, mode, blob, int(size))
    kept = {name: file for name, file in files.items() if name not in secret and not is_secret_file(name)}
    return _Listing(trees.store, kept, values)


def _texts(listing: _Listing, files: list[_File]) -> Iterator[tuple[_File, str]]:
    """Each file's text, without credentials."""
    contents = read_blobs(listing.store, [file.blob for file in files if file.size <= MAX_FILE_BYTES])
    for file in files:
        text = text_in(next(contents)) if file.size <= MAX_FILE_BYTES else None
        yield file, _NOT_TEXT if text is None else scrub(text, listing.values)


def _write(listing: _Listing, top: Path, folders: set[str]) -> None:
    """Links come last, so that nothing is written through one. Of two names that collide, the first is kept."""
    files = sorted(listing.files.values(), key=lambda file: file.mode == LINK)
    for file, text in _texts(listing, files):
        path = f"{top}/" + _STEERING.sub(rf"\1{_RENAMED}", file.path)
        with suppress(FileExistsError, NotADirectoryError):
            _make_folder(path.rpartition("/")[0], folders)
            if file.mode != LINK:
                _write_file(path, text.encode())
            elif text and "\0" not in text and not leads_out(file.path, text):
                Path(path).symlink_to(text)


def _make_folder(folder: str, made: set[str]) -> None:
    if folder not in made:
        _make_folder(folder.rpartition("/")[0], made)
        Path(folder).mkdir(exist_ok=not Path(folder).is_symlink())
        made.add(folder)


def _write_file(path: str, data: bytes) -> None:
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o400)  # a file object costs as much again
    try:
        while data:
            data = data[os.write(handle, data) :]
    finally:
        os.close(handle)


def _set_modes(folders: set[str], mode: int) -> None:
    for folder in folders:
        with suppress(FileNotFoundError):
            Path(folder).chmod(mode)
