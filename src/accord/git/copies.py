"""A private copy of a stored tree."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from accord.domain.errors import StorageError
from accord.git.listing import installed_above
from accord.git.store import Store
from accord.process.git import GitError, git, names, nul_separated
from accord.process.scratch import discard


class Copy:
    """Its index lies outside it, so nothing that a worker does with git there can hide a change."""

    def __init__(self, store: Store, home: Path, name: str) -> None:
        self.store, self.home = store, home
        self.path = home / "tree" / (name or "project")  # tools name a project after its folder
        self.tree = ""
        self.kept: set[str] = set()  # paths beside the tree, which are neither collected nor swept
        self._index = home / "index"

    def checkout(self, tree: str, *, intact: bool = False) -> None:
        """Make the copy hold this tree and nothing else. `intact` vouches for the files of its present tree."""
        self.path.mkdir(parents=True, exist_ok=True)
        if self.tree:
            for path in self.strays():
                remove(self.path / path)
        if intact and tree == self.tree:
            return
        try:
            self._git("read-tree", "--reset", "-u", tree)
        except GitError as error:
            raise StorageError(f"Cannot make a copy in {self.home}: {error}") from error
        self.tree = tree

    def strays(self) -> list[str]:
        """What is here but not in the tree, ignored or not, as outermost paths."""
        found = [path.rstrip("/") for path in names(self._git("ls-files", "-z", "--others", "--directory"))]
        above = {str(parent) for path in self.kept for parent in Path(path).parents}
        return list(self._not_kept(found, above))

    def changed(self) -> list[str]:
        """The tree's files that have been written to or deleted."""
        if not (changed := names(self._git("diff-files", "-z", "--name-only"))):
            os.utime(self._index)  # git reads again each file that is not a second older than its index
        return changed

    def differing(self, paths: list[str]) -> list[str]:
        """Those whose content is another, and was not merely written again."""
        return names(self._git("ls-files", "-z", "--modified", "--", *paths[:200])) if paths else []

    def collect(self, withheld: Collection[str] = ()) -> str:
        """The tree that is here now, without ignored files, caches and installed packages."""
        changed = self.changed()
        # Removed first, since git lists nothing in a folder that has the name of a tracked file.
        if gone := {path for path in changed if not holds_file(self.path, path)}:
            self._git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(gone))
        new = [path for path in self._new_files() if path not in withheld]
        if not changed and not new:
            return self.tree
        present = [path for path in (*changed, *new) if path not in gone]
        if changed:  # or git could take one that was edited within the second for unchanged
            self._git_on_trust(
                "update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(changed)
            )
        self._git_on_trust(
            "update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_separated(present)
        )
        self.tree = self._git_on_trust("write-tree").decode().strip()
        return self.tree

    def give_repository(self) -> None:
        """Add a throwaway .git whose one commit is the tree, for agents and builds that run git."""
        own = self.path / ".git"
        remove(own)
        Store.create(own)
        (own / "objects/info/alternates").write_bytes(os.fsencode(self.store.folder / "objects"))
        commit = self.store.git("commit-tree", "-m", "The tree as Accord found it", self.tree)
        (own / "refs/heads").mkdir()
        (own / "refs/heads/main").write_bytes(commit)
        shutil.copy2(self._index, own / "index")
        if (excludes := self.store.folder / "info/exclude").exists():
            shutil.copyfile(excludes, own / "info/exclude")

    def _new_files(self) -> list[str]:
        if not (strays := self.strays()):
            return []
        for folder in strays:
            if not (self.path / folder).is_symlink():
                remove(self.path / folder / ".git")  # `cargo new` makes one, and git would not look inside
        # A long list of paths costs git more than the whole walk does.
        within = strays if len(strays) <= 50 else []
        listed = self._git("ls-files", "-z", "--others", "--exclude-standard", "--", *within)
        kept = tuple(f"{path}/" for path in self.kept)
        files = [path for path in names(listed) if not path.endswith("/") and not f"{path}/".startswith(kept)]
        return [path for path, holder in installed_above(self.path, files) if not holder]

    def _not_kept(self, paths: Iterable[str], above: set[str]) -> Iterator[str]:
        for path in paths:
            if path in above and (self.path / path).is_dir() and not (self.path / path).is_symlink():
                yield from self._not_kept((f"{path}/{e.name}" for e in (self.path / path).iterdir()), above)
            elif path not in self.kept:
                yield path

    def _git_on_trust(self, *args: str, stdin: bytes = b"") -> bytes:
        """Just after `changed`. With an undated index, git does not read the newest files once more."""
        os.utime(self._index, (0, 0))
        try:
            return self._git(*args, stdin=stdin)
        finally:
            os.utime(self._index)

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        env = self.store.env | {"GIT_WORK_TREE": str(self.path), "GIT_INDEX_FILE": str(self._index)}
        return git(self.path, *args, stdin=stdin, env=env)


def is_real(folder: Path) -> bool:
    """A patch can put a link where a folder was, and what lies beyond it may be the user's."""
    return os.path.realpath(folder) == str(folder)


def holds_file(root: Path, path: str) -> bool:
    """A file or a link, as git sees it."""
    file = root / path
    return is_real(file.parent) and (file.is_symlink() or file.is_file())


def remove(path: Path) -> None:
    """Delete whatever is at a path in a copy. A link is not followed."""
    if path.is_dir() and not path.is_symlink():
        discard(path)
    else:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
