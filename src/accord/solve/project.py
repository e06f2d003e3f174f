"""A snapshot of the project, the trees that patches make of it, and the private copy in which they run."""

import asyncio
import contextlib
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from accord.checks.following import harness_of
from accord.checks.workspace import CheckWorkspace
from accord.config.private import write_private
from accord.domain.checks import Check, CheckRun
from accord.domain.grants import Grants
from accord.domain.patches import Inspection
from accord.git.edits import edits_in, only, without
from accord.git.patches import patch_between
from accord.git.snapshots import Snapshot
from accord.git.store import Store
from accord.inputs.text import as_text
from accord.process.git import GitError
from accord.screening.encryption import decrypted
from accord.solve.snapshots import alone_in, forget_snapshot, store_named, stored_snapshot, take_snapshot
from accord.solve.verdict.changed import Changed
from accord.solve.verdict.doubts import tripwire_for
from accord.solve.verdict.inner_tests import with_tests_of
from accord.solve.verdict.inspection import inspect

MAX_READ_BYTES = 2 * 1024 * 1024


class Project:
    """Building one touches nothing, so a replay can have one.

    Attributes:
        rewind: In a reply to a run whose patch is in the working tree, the patch that takes that one out. Patches
            are then made and judged against the code as it was before either run.
    """

    def __init__(self, name: str, root: Path, check: Check | None, grants: Grants | None = None) -> None:
        self.root, self.check, self.rewind = root, check, ""
        self._name, self._grants = name, grants
        self._trees: dict[str, str] = {}

    @cached_property
    def store(self) -> Store:
        return store_named(self._name)

    @cached_property
    def snapshot(self) -> Snapshot:
        return stored_snapshot(self._name)

    @cached_property
    def base(self) -> str:
        """The tree that patches are against."""
        return self.store.patched(self.snapshot.tree, decrypted(self.rewind).encode())

    @cached_property
    def workspace(self) -> CheckWorkspace:
        start, setup = replace(self.snapshot, tree=self.base), self.check.setup if self.check else ""
        return CheckWorkspace(self.store, self.root, start, self._grants, setup=setup)

    def take_snapshot(self) -> None:
        self.snapshot = take_snapshot(self._name, self.root)

    def tree_of(self, patch: str) -> str:
        if patch not in self._trees:
            self._trees[patch] = self.store.patched(self.base, decrypted(patch).encode())
        return self._trees[patch]

    def patch_to(self, tree: str) -> str | None:
        """None if it is over the limit."""
        if (patch := patch_between(self.store, self.base, tree)) is not None:
            self._trees[patch] = tree
        return patch

    def without(self, patch: str, paths: Sequence[str], mixed: Sequence[str]) -> str:
        """The patched tree with these files as they were. Of a `mixed` file, only the tests inside it are."""
        texts = {
            path: with_tests_of(path, self.read(path, patch) or "", self.read(path) or "") for path in mixed
        }
        return self._with_texts(self.tree_of(without(patch, paths)), texts)

    def only(self, patch: str, paths: Sequence[str], mixed: Sequence[str]) -> str:
        """The original tree with these files as the patch has them. Of a `mixed` file, only its tests are."""
        texts = {
            path: with_tests_of(path, self.read(path) or "", self.read(path, patch) or "") for path in mixed
        }
        return self._with_texts(self.tree_of(only(patch, paths)), texts)

    def tripped(self, patch: str, script: str) -> str:
        """The patched tree, with a test script that fails at its end."""
        text = f"{self.read(script, patch)}\n{tripwire_for(script)}\n"
        return self._with_texts(self.tree_of(patch), {script: text})

    def read(self, path: str, patch: str = "") -> str | None:
        """A text file, with the patch applied."""
        return self._text(f"{self.tree_of(patch)}:{path}")

    async def open(self, patch: str) -> Path:
        """The copy, holding this patch."""
        tree = await asyncio.to_thread(self.tree_of, patch)
        return await self.workspace.open(tree)

    async def collect(self) -> str | None:
        """The patch that the copy now holds. None if it is over the limit."""
        return await asyncio.to_thread(self.patch_to, await self.workspace.collect())

    async def baseline(self, check: Check) -> CheckRun:
        """Runs that share the snapshot wait for one run of each check."""
        return await self.shared(check, "baseline", lambda: self.workspace.baseline(check))

    async def shared(self, check: Check, purpose: str, act: Callable[[], Awaitable[CheckRun]]) -> CheckRun:
        """A run on the original code, made once for all the runs that share the snapshot."""
        key = hashlib.sha256(f"{check.model_dump_json()} {self._grants} {purpose}".encode()).hexdigest()
        folder = self.store.folder / "baselines" / f"{self.base}-{key}"
        folder.mkdir(parents=True, exist_ok=True)
        async with alone_in(folder):
            with contextlib.suppress(OSError, ValueError):
                return CheckRun.model_validate_json((folder / "run.json").read_bytes())
            run = await act()
            if not (run.obstacle or run.trouble):  # the user is about to mend these
                write_private(folder / "run.json", run.model_dump_json().encode())
            return run

    def inspect(self, patch: str, runs: Sequence[CheckRun]) -> Inspection:
        self.tree_of(patch)  # so that the store holds the patched files
        files = [Changed(e, self._text(e.before) or "", self._text(e.after) or "") for e in edits_in(patch)]
        return inspect(files, harness_of(self.check, self.read), runs, self.read)

    def close(self, *, keep_snapshot: bool) -> None:
        if "workspace" in vars(self):
            self.workspace.close()
        if not keep_snapshot:
            forget_snapshot(self._name)

    def _with_texts(self, tree: str, texts: dict[str, str]) -> str:
        if not texts:
            return tree
        with self.store.spare_index() as index:
            self.store.git("read-tree", tree, index=index)
            for path, text in texts.items():
                blob = self.store.git("hash-object", "-w", "--stdin", stdin=text.encode()).decode().strip()
                self.store.git("update-index", "--add", "--cacheinfo", "100755", blob, path, index=index)
            return self.store.git("write-tree", index=index).decode().strip()

    def _text(self, name: str | None) -> str | None:
        with contextlib.suppress(GitError):
            if name and int(self.store.git("cat-file", "-s", name)) <= MAX_READ_BYTES:
                data = self.store.git("cat-file", "blob", name)
                return None if b"\0" in data else as_text(data)
        return None
