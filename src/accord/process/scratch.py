"""Folders that last no longer than the Accord process that made them.

Each process owns one folder in the cache and holds a lock on it. The system drops that lock however the
process dies, so a folder that can be locked is an orphan. Its name is also the tag on the process's children.
"""

import atexit
import contextlib
import fcntl
import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from accord.config.home import cache_dir
from accord.domain.errors import StorageError

_QUICK_TO_DELETE = 500  # entries
# Go's module cache and some test suites leave read-only folders. The shell returns at once and leaves the
# work to a child that nobody need wait for.
_DELETE = '{ rm -rf "$1" || { chmod -R u+rwX "$1"; rm -rf "$1"; }; } &'

_owned: dict[Path, Path] = {}
_claiming = threading.Lock()


@contextlib.contextmanager
def scratch_folder(label: str) -> Iterator[Path]:
    """A private, empty folder, discarded on leaving."""
    folder = new_scratch_folder(label)
    try:
        yield folder
    finally:
        discard(folder)


def new_scratch_folder(label: str) -> Path:
    """A private, empty folder that lasts until `discard`, or the end of this process."""
    try:
        return Path(tempfile.mkdtemp(prefix=f"{label}-", dir=own_folder()))
    except OSError as error:
        raise StorageError(
            f"Cannot make a working folder in {_root()}: {error.strerror}. "
            "Free some space, or set ACCORD_HOME to a folder that you can write."
        ) from error


def discard(folder: Path) -> None:
    """Delete a scratch folder, or one inside it. The path is free at once; a big tree goes in the background."""
    if _is_small(folder):
        shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        trash = folder.rename(_root() / _new_name())
        with _lock(trash) as handle:
            subprocess.run(
                ["/bin/sh", "-c", _DELETE, "sh", trash],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
                pass_fds=[handle],
                start_new_session=True,
            )


def reap_orphans() -> None:
    """End the processes and delete the folders of every Accord that died. With none, this lists one folder."""
    for folder in _root().glob("accord-*"):
        with contextlib.suppress(OSError):
            with _lock(folder):
                _kill_children_of(folder)
                # Renamed under the lock, so that an Accord about to claim this folder sees it gone.
                orphan = folder.rename(folder.with_name(_new_name()))
            discard(orphan)


def own_folder() -> Path:
    """This process's folder, made on first use, and again if someone has cleared the cache."""
    root = _root()
    with _claiming:
        # A reaper can take a new folder for an orphan in the moment before it is locked.
        while root not in _owned or not _owned[root].is_dir():
            folder = root / _new_name()
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700)
            with contextlib.suppress(BlockingIOError, FileNotFoundError), _lock(folder) as handle:
                os.dup(handle)  # never closed: it holds the lock for the life of the process
                _owned[root] = folder
                atexit.register(_release, folder, os.getpid())
        return _owned[root]


def _release(folder: Path, owner: int) -> None:
    if os.getpid() != owner:
        return
    try:
        folder.rmdir()
    except OSError:
        discard(folder)


def _kill_children_of(folder: Path) -> None:
    import psutil

    from accord.process.descendants import Family

    Family(folder.name, strangers=[parent.pid for parent in psutil.Process().parents()]).kill()


@contextlib.contextmanager
def _lock(folder: Path) -> Iterator[int]:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield handle
    finally:
        os.close(handle)


def _is_small(folder: Path) -> bool:
    entries = (name for _, folders, files in os.walk(folder) for name in (*folders, *files))
    return next(itertools.islice(entries, _QUICK_TO_DELETE, None), None) is None


def _new_name() -> str:
    return f"accord-{secrets.token_hex(6)}"


def _root() -> Path:
    return cache_dir().resolve() / "scratch"
