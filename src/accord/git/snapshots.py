"""Taking a working tree into a store. The user's repository is only read."""

import contextlib
import fcntl
import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple, cast

from accord.domain.errors import Refused, StorageError
from accord.git.copies import is_real
from accord.git.listing import Listing, list_folder, list_repository
from accord.git.store import Store
from accord.process.git import git_error, start_git
from accord.screening.secrets import is_secret_file

MAX_BYTES = 8 * 1024**3
LINK = "120000"
_CHUNK = 1024 * 1024
_NEEDS_QUOTING = re.compile(rb'["\\\n]')


@dataclass
class Snapshot:
    """Submodules are folded in as plain folders."""

    tree: str = ""
    # Secret files and links that lead out of the tree, with the hash of each. They are in no tree.
    withheld: dict[str, str] = field(default_factory=dict)
    beside: list[str] = field(default_factory=list)  # ignored files and folders, which a check may need
    empty: list[str] = field(default_factory=list)  # folders that git cannot hold


class _Entry(NamedTuple):
    path: str
    mode: str
    size: int
    chunks: Iterable[bytes]


def snapshot_tree(store: Store, root: Path) -> Snapshot:
    """The files as they are on disk, untracked ones included. `root` is a repository's top, or any folder."""
    root = root.resolve()
    listing = list_repository(root) if (root / ".git").exists() else list_folder(root, store.folder)
    snapshot = _import(store, _on_disk(root, listing))
    snapshot.beside, snapshot.empty = listing.beside, listing.empty
    return snapshot


def leads_out(path: str, target: str) -> bool:
    """Whether a link could leave its tree. `..` after a name counts, since that name may itself be a link."""
    parts = [part for part in target.split("/") if part not in ("", ".")]
    ups = parts.count("..")
    return target.startswith("/") or ups > path.count("/") or ".." in parts[ups:]


def _on_disk(root: Path, listing: Listing) -> Iterator[_Entry]:
    folders: dict[str, bool] = {}
    for path in listing.files:
        parent, full = path.rpartition("/")[0], f"{root}/{path}"
        if parent not in folders:
            # A tracked folder that has become a link no longer holds its tracked files.
            folders[parent] = is_real(root / parent)
        try:
            if not folders[parent]:
                continue
            status = os.lstat(full)
            mode, size = status.st_mode, status.st_size
            if stat.S_ISLNK(mode):
                target = os.fsencode(os.readlink(full))  # noqa: PTH115 (a Path would drop a final slash)
                yield _Entry(path, LINK, len(target), [target])
            elif stat.S_ISREG(mode):
                file = os.open(full, os.O_RDONLY)  # a file object costs as much as reading a small file
                try:
                    yield _Entry(
                        path, "100755" if mode & 0o100 else "100644", size, _chunks(file, size, path)
                    )
                finally:
                    os.close(file)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise Refused(f"Cannot read {path}: {error.strerror}.") from error


def _chunks(file: int, size: int, path: str) -> Iterator[bytes]:
    while size:
        if not (chunk := os.read(file, min(size, _CHUNK))):
            raise Refused(f"{path} changed while it was being read. Try again.")
        size -= len(chunk)
        yield chunk


def _import(store: Store, entries: Iterable[_Entry]) -> Snapshot:
    """One pack from one process: a loose object for each file would cost more than the copy itself."""
    snapshot = Snapshot()
    with start_git(
        store.folder, "fast-import", "--quiet", "--force", "--depth=0", "--done", env=store.env
    ) as job:
        with contextlib.suppress(BrokenPipeError):
            pipe = cast(IO[bytes], job.stdin)
            _widen(pipe)
            pipe.write(b"commit refs/heads/main\ncommitter Accord <accord@localhost> 0 +0000\ndata 0\n")
            _feed(pipe, entries, snapshot)
            pipe.write(b"done\n")
        _, err = job.communicate()
    if job.returncode:
        raise StorageError(f"Cannot store a snapshot in {store.folder}: {git_error(err)}")
    snapshot.tree = store.git("rev-parse", "main^{tree}").decode().strip()
    return snapshot


def _widen(pipe: IO[bytes]) -> None:
    """So that git hashes while files are read. Only Linux allows it, and may refuse."""
    with contextlib.suppress(AttributeError, OSError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _CHUNK)


def _feed(pipe: IO[bytes], entries: Iterable[_Entry], snapshot: Snapshot) -> None:
    total = 0
    for path, mode, size, chunks in entries:
        if (total := total + size) > MAX_BYTES:
            raise Refused(
                f"The tree is over {MAX_BYTES >> 30} GB at {path}. Have git ignore large data files."
            )
        if mode == LINK:
            chunks = [b"".join(chunks)]
        if is_secret_file(path) or (mode == LINK and leads_out(path, os.fsdecode(next(iter(chunks))))):
            digest = hashlib.sha256()
            for chunk in chunks:
                digest.update(chunk)
            snapshot.withheld[path] = digest.hexdigest()
        else:
            name = _NEEDS_QUOTING.sub(lambda odd: b"\\%03o" % ord(odd[0]), os.fsencode(path))
            pipe.write(b'M %s inline "%s"\ndata %d\n' % (mode.encode(), name, size))
            pipe.writelines(chunks)
