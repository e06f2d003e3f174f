"""A git repository of Accord's own, which holds trees byte for byte."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from accord.domain.errors import StorageError
from accord.process.git import git
from accord.process.scratch import scratch_folder

# These outrank a tree's .gitattributes, so no line ending is converted and no change is hidden from a diff.
_ATTRIBUTES = "* -text -eol -ident -filter -working-tree-encoding !diff !merge -export-ignore -export-subst\n"
_CONFIG = """\
[core]
    repositoryformatversion = 0
    filemode = true
    compression = 0
    fsync = none
    excludesFile = /dev/null
[checkout]
    workers = 0
[fastimport]
    unpackLimit = 0
[index]
    skipHash = true
[user]
    name = Accord
    email = accord@localhost
"""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The user's own settings could convert files or reshape a diff.
        self.env = {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self.env["GIT_CONFIG_COUNT"] = "0"
        # Otherwise glibc returns zlib's memory to the system after each file, which triples a snapshot's time.
        self.env["MALLOC_TOP_PAD_"] = str(16 * 1024 * 1024)

    @classmethod
    def create(cls, folder: Path) -> "Store":
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for part in ("objects/info", "refs", "info"):
                (folder / part).mkdir(parents=True, exist_ok=True)
            (folder / "HEAD").write_text("ref: refs/heads/main\n")
            (folder / "config").write_text(_CONFIG)
            (folder / "info/attributes").write_text(_ATTRIBUTES)
        except OSError as error:
            raise StorageError(f"Cannot write to {folder}: {error.strerror}.") from error
        return cls(folder)

    def git(self, *args: str | Path, stdin: bytes = b"", index: Path | None = None) -> bytes:
        env = self.env | ({"GIT_INDEX_FILE": str(index)} if index else {})
        return git(self.folder, *args, stdin=stdin, env=env)

    def patched(self, tree: str, patch: bytes, *options: str) -> str:
        """The tree that a patch makes of another. Raises `GitError` if it does not apply."""
        if not patch:
            return tree
        with self.spare_index() as index:
            self.git("read-tree", tree, index=index)
            self.git("apply", "--cached", "--whitespace=nowarn", *options, stdin=patch, index=index)
            return self.git("write-tree", "--missing-ok", index=index).decode().strip()

    @contextlib.contextmanager
    def spare_index(self) -> Iterator[Path]:
        index = self.folder / f"index-{secrets.token_hex(6)}"
        try:
            yield index
        finally:
            index.unlink(missing_ok=True)


@contextlib.contextmanager
def scratch_store() -> Iterator[Store]:
    """A store that is gone on leaving, or at the next start after a crash."""
    with scratch_folder("store") as folder:
        yield Store.create(folder)
