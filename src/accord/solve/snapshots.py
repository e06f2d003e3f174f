"""Where snapshots of projects are kept.

A snapshot outlives the process, so that a run resumes from the tree as it was, whatever has happened since.
It is named after its run, or after the batch whose runs share it.
"""

import asyncio
import contextlib
import fcntl
import json
import os
import time
from collections.abc import AsyncIterator
from dataclasses import asdict
from pathlib import Path

from accord.config.home import data_dir
from accord.config.private import write_private
from accord.domain.errors import Paused
from accord.git.snapshots import Snapshot, snapshot_tree
from accord.git.store import Store
from accord.process.git import git
from accord.process.scratch import discard, own_folder

KEPT_DAYS = 30
_POLL_SECONDS = 0.05


def store_named(name: str) -> Store:
    return Store(_snapshots() / name)


def take_snapshot(name: str, root: Path) -> Snapshot:
    """It replaces any snapshot of that name."""
    _forget_old_snapshots()
    forget_snapshot(name)
    store = Store.create(_snapshots() / name)
    snapshot = snapshot_tree(store, root)
    (store.folder / "info/exclude").write_bytes(_own_ignores(root))
    write_private(store.folder / "snapshot.json", json.dumps(asdict(snapshot)).encode())
    return snapshot


def stored_snapshot(name: str) -> Snapshot:
    try:
        return Snapshot(**json.loads((_snapshots() / name / "snapshot.json").read_bytes()))
    except (OSError, ValueError):
        raise Paused(
            f"This run's snapshot is gone (one is kept for {KEPT_DAYS} days). Start a new run."
        ) from None


def forget_snapshot(name: str) -> None:
    if name.isalnum() and (folder := _snapshots() / name).exists():
        own_folder()  # `discard` needs the scratch folder to exist
        discard(folder)


@contextlib.asynccontextmanager
async def alone_in(folder: Path) -> AsyncIterator[None]:
    """Wait until no other run, in any process, is in this folder. Nothing is written to it."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        while not _locked(handle):
            await asyncio.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(handle)


def _locked(handle: int) -> bool:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)  # some network file systems have no locks
    return True


def _forget_old_snapshots() -> None:
    for folder in _snapshots().glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_DAYS * 86400:
                forget_snapshot(folder.name)


def _snapshots() -> Path:
    return data_dir().resolve() / "snapshots"


def _own_ignores(root: Path) -> bytes:
    """The patterns that the user keeps outside the tree, so that an editor's droppings stay out of a patch."""
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git/ignore"
    found = git(root, "config", "--type=path", f"--default={usual}", "core.excludesFile")
    found += git(root, "rev-parse", "--git-path", "info/exclude", ok=(0, 128))
    files = [root / os.fsdecode(name) for name in found.splitlines()]
    return b"\n".join(file.read_bytes() for file in files if file.is_file())
