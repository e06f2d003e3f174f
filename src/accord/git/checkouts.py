"""What a read seat may open: a private copy of a tree, with nothing secret in it and nothing that steers."""

import asyncio
import re
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from accord.git.copies import Copy
from accord.git.diffs import MAX_FILE_BYTES, SECRET, scrub, without_secrets
from accord.git.edits import shown
from accord.git.overlay import edited
from accord.git.snapshots import LINK, leads_out
from accord.git.store import Store
from accord.git.tree_diffs import SUBMODULE, Trees, as_text, diff_trees, read_blobs, write_blob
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
_NOT_TEXT = "Accord left out this file's content: it is binary, or very large.\n"


class _Clean(NamedTuple):
    store: Store
    tree: str  # as seats get it
    blobs: dict[str, str]  # the readable files of that, by their real names
    values: list[str]


class ReadOnlyCheckouts:
    """`find` runs on first need, so a replay touches nothing. If it finds no trees, the checkouts are empty.

    Where there is no change, give it the same tree twice.
    """

    def __init__(self, find: Callable[[], Trees | None], name: str = "") -> None:
        self._name = name
        self._trees = _once(find)
        self._clean = _once(lambda: (trees := self._trees()) and _cleaned(trees))
        self._free: list[Copy] = []
        self._lock = threading.Lock()
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._exits.close()

    @contextmanager
    def checkout(self) -> Iterator[Callable[[], Awaitable[Path]]]:
        """One seat's `Ask.open`. Each opening resets the copy, which no other seat has until this is left."""
        held: list[Copy] = []
        yield lambda: asyncio.to_thread(self._open, held)
        self._free += held

    async def trees(self) -> Trees | None:
        """As they are, secrets and all."""
        return await asyncio.to_thread(self._trees)

    async def files(self) -> list[str]:
        clean = await asyncio.to_thread(self._clean)
        return list(clean.blobs) if clean else []

    async def read(self, path: str) -> str | None:
        """A file as the seats see it."""
        clean = await asyncio.to_thread(self._clean)
        if not clean or path not in clean.blobs:
            return None
        return as_text(await asyncio.to_thread(clean.store.git, "cat-file", "blob", clean.blobs[path]))

    async def scrubbed(self, text: str) -> str:
        """Other text that comes of the tree, such as a check's output, without the change's credentials."""
        clean = await asyncio.to_thread(self._clean)
        return scrub(text, clean.values if clean else [])

    def _open(self, held: list[Copy]) -> Path:
        with self._lock:
            if not (clean := self._clean()):
                return self._exits.enter_context(scratch_folder("checkout"))
            if not held and self._free:
                held.append(self._free.pop())
            elif not held:
                held.append(
                    Copy(clean.store, self._exits.enter_context(scratch_folder("checkout")), self._name)
                )
            held[0].checkout(clean.tree)
            return held[0].path


def real_name(path: str) -> str:
    """The project's own name for a file in a checkout."""
    return re.sub(rf"{re.escape(_RENAMED)}(?=[/:]|$)", "", path)


def _once(make: Callable[[], T]) -> Callable[[], T]:
    lock, made = threading.Lock(), cache(make)

    def get() -> T:
        with lock:
            return made()

    return get


def _cleaned(trees: Trees) -> _Clean:
    store = trees.store
    change, values = without_secrets(diff_trees(trees), tree=trees.tree)
    secret = {left.file for left in change.not_reviewed if left.reason == SECRET}
    rows = [row.split(maxsplit=3) for row in names(store.git("ls-tree", "-r", "-l", "-z", trees.tree))]
    listed = [(mode, blob, *rest.partition("\t")[::2]) for mode, _, blob, rest in rows if mode != SUBMODULE]
    # A partial clone gives no size for a file that it lacks.
    kept = [
        row
        for row in listed
        if row[2].isdigit() and not is_secret_file(row[3]) and shown(row[3]) not in secret
    ]
    contents = read_blobs(store, [blob for _, blob, size, _ in kept if int(size) <= MAX_FILE_BYTES])
    stand_in, entries, blobs = write_blob(store, _NOT_TEXT), [], {}
    for mode, blob, size, path in kept:
        text = as_text(next(contents)) if int(size) <= MAX_FILE_BYTES else None
        if text is None:
            blob = stand_in
        elif mode == LINK and leads_out(path, text):
            continue
        elif (clean := scrub(text, values)) != text:
            blob = write_blob(store, clean)
        blobs[shown(path)] = blob
        entries.append(f"{mode} {blob}\t" + _STEERING.sub(rf"\1{_RENAMED}", path))
    return _Clean(store, edited(store, store.git("mktree").decode().strip(), entries), blobs, values)
