"""A store laid over the user's repository: it borrows what is committed, and holds only what is not.

So the cost follows the size of the change, not of the repository, and nothing is added to the user's .git.
"""

import os
from collections.abc import Container, Sequence
from pathlib import Path

from accord.config.home import cache_dir, config_dir, data_dir
from accord.domain.errors import Refused
from accord.git.change import FileChange, NotReviewed, version
from accord.git.diffs import MAX_FILE_BYTES, TOO_LARGE, not_text
from accord.git.listing import CACHES, is_installed
from accord.git.names import shown
from accord.git.store import Store
from accord.process.git import git, names, nul_separated

MAX_CHANGED_FILES = 50_000
MAX_CHANGED_BYTES = 1_000_000_000


class Overlay:
    def __init__(self, store: Store, root: Path) -> None:
        self.store, self.root = store, root
        self.filtered: dict[str, str] = {}  # the files taken from disk through a clean filter, with its name
        self._foreign: dict[Path, Path | None] = {root: None}
        self._homes = {folder.resolve() for folder in (cache_dir(), config_dir(), data_dir())}
        hashing, objects = git(root, "rev-parse", "--show-object-format", "--git-path", "objects").split(
            b"\n", 1
        )
        borrowed = root / os.fsdecode(objects.removesuffix(b"\n"))
        (store.folder / "objects/info/alternates").write_bytes(os.fsencode(borrowed))
        if hashing != b"sha1":
            with (store.folder / "config").open("ab") as config:
                config.write(
                    b"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = %s\n" % hashing
                )

    def commit(self, commit: str | None) -> str:
        """Its tree; the empty tree for no commit."""
        found = self.store.git("rev-parse", f"{commit}^{{tree}}") if commit else self.store.git("mktree")
        return found.decode().strip()

    def index(self, base: str) -> str:
        # In a pre-commit hook, `git commit -a` stages into an index of its own.
        env = {name: os.environ[name] for name in ("GIT_INDEX_FILE",) if name in os.environ}
        options = ("--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
        fields = names(git(self.root, "diff-index", *options, base, env=env))
        entries = []
        for (_, mode, _, blob, status), path in zip(map(str.split, fields[::2]), fields[1::2], strict=True):
            if status == "U":
                raise Refused(f"{shown(path)} has a merge conflict. Resolve it and stage the result.")
            entries.append(f"{mode} {blob}\t{path}")
        return edited(self.store, base, entries)

    def files(self, base: str, paths: Sequence[str]) -> str:
        """`base`, with these paths as they are on disk."""
        with self.store.spare_index() as index:
            env = self.store.env | {"GIT_WORK_TREE": str(self.root), "GIT_INDEX_FILE": str(index)}
            self.store.git("read-tree", base, index=index)
            present = [path for path in paths if self._is_present(path)]
            absent = set(paths) - set(present)
            git(
                self.root,
                "update-index",
                "--force-remove",
                "-z",
                "--stdin",
                stdin=nul_separated(absent),
                env=env,
            )
            command = ("-c", f"core.filemode={self._keeps_modes()}", "update-index", "--add", "--replace")
            self.filtered |= (filtered := self._filters(present, index))
            if filtered:
                self._add_filtered(filtered, index)
            plain = (path for path in present if path not in filtered)
            git(self.root, *command, "-z", "--stdin", stdin=nul_separated(plain), env=env)
            return _written(self.store, index)

    def _filters(self, paths: Sequence[str], index: Path) -> dict[str, str]:
        """The clean filter of each path that has one. One that only the change assigns is not run."""
        keys = ("config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$")
        drivers = {
            key[len("filter.") :].rpartition(".")[0] for key in names(git(self.root, *keys, ok=(0, 1)))
        }
        if not (drivers and paths):
            return {}

        def assigned(*options: str) -> list[str]:
            ask = ("check-attr", *options, "-z", "--stdin", "filter")
            return names(git(self.root, *ask, stdin=nul_separated(paths), env=self._own_index(index)))[2::3]

        found = zip(paths, assigned("--cached"), assigned(), strict=True)
        return {path: now for path, before, now in found if before == now and now in drivers}

    def _add_filtered(self, filtered: dict[str, str], index: Path) -> None:
        """As git would store them. A filter that fails must stop this, or git would take the plain text."""
        settings = [
            "core.splitIndex=false",
            *(f"filter.{name}.required=true" for name in set(filtered.values())),
        ]
        options = [part for setting in settings for part in ("-c", setting)]
        command = ("update-index", "--add", "--replace", "-z", "--stdin")
        git(self.root, *options, *command, stdin=nul_separated(filtered), env=self._own_index(index))

    def _own_index(self, index: Path) -> dict[str, str]:
        """The user's settings, with the store's objects and index."""
        return {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(self.store.folder / "objects")}

    def changed_files(self) -> tuple[list[str], list[NotReviewed]]:
        """The paths that differ from HEAD, untracked ones included, and those that will not be read."""
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
        taken, left, total = dict[str, None](), dict[str, NotReviewed](), 0
        for row in names(git(self.root, "status", *options)):
            path, full = row[3:], self.root / row[3:]
            if row[0] == "?" and (folder := self._foreign_folder(full.parent)):
                name = shown(f"{folder.relative_to(self.root)}/")
                reason = "it holds untracked packages, caches or records"
                left[name] = NotReviewed(file=name, reason=reason, harmless=True)
            elif (size := full.lstat().st_size if os.path.lexists(full) else 0) > MAX_FILE_BYTES:
                stamp = version(path, str(size), str(full.lstat().st_mtime_ns))
                left[path] = not_text(FileChange(path=shown(path), version=stamp), TOO_LARGE)
            elif os.path.lexists(full / ".git") and not full.is_symlink():
                reason = "it is a repository of its own: review it from inside"
                left[path] = NotReviewed(file=shown(f"{path.rstrip('/')}/"), reason=reason)
                taken |= {} if row[0] == "?" else {path: None}
            else:
                taken[path], total = None, total + size
        if len(taken) > MAX_CHANGED_FILES or total > MAX_CHANGED_BYTES:
            limits = f"{MAX_CHANGED_FILES:,} files or {MAX_CHANGED_BYTES // 10**9} GB"
            raise Refused(f"The working tree's changes are over {limits}. Have git ignore what is generated.")
        return list(taken), list(left.values())

    def ignored_by(self, rules: Container[tuple[str, int]]) -> list[str]:
        """The untracked files and folders that these lines of ignore files hide."""
        ignored = names(
            git(self.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        )
        command, env = ("check-ignore", "-z", "--verbose", "--stdin"), {"GIT_LITERAL_PATHSPECS": "0"}
        found = names(
            git(self.root, *command, stdin=nul_separated(f"./{path}" for path in ignored), env=env, ok=(0, 1))
        )
        matches = zip(found[::4], map(int, found[1::4]), found[3::4], strict=True)
        return [
            shown(path.removeprefix("./")) for source, line, path in matches if (shown(source), line) in rules
        ]

    def _foreign_folder(self, folder: Path) -> Path | None:
        """The outermost folder, from this one up, that holds no source though nothing ignores it."""
        if folder not in self._foreign:
            own = folder.name in CACHES or is_installed(folder) or folder in self._homes
            self._foreign[folder] = self._foreign_folder(folder.parent) or (folder if own else None)
        return self._foreign[folder]

    def _is_present(self, path: str) -> bool:
        """A file that became a folder is gone, and so is all that was in a folder that became a link."""
        full = self.root / path
        if full.parent.resolve() != full.parent:
            return False
        return full.is_symlink() or full.is_file() or (full / ".git").exists()

    def _keeps_modes(self) -> str:
        return git(self.root, "config", "--type=bool", "--default=true", "core.filemode").decode().strip()


def edited(store: Store, tree: str, entries: Sequence[str]) -> str:
    """A tree with entries of the form "MODE BLOB<tab>PATH" set. Mode 0 removes one."""
    with store.spare_index() as index:
        store.git("read-tree", tree, index=index)
        store.git("update-index", "-z", "--index-info", stdin=nul_separated(entries), index=index)
        return _written(store, index)


def _written(store: Store, index: Path) -> str:
    # A partial clone lacks the files that were never checked out.
    return store.git("write-tree", "--missing-ok", index=index).decode().strip()
