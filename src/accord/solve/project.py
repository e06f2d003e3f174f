"""A snapshot of the project, and the private copy in which one run edits and checks it."""

import asyncio
import contextlib
import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from accord.checks.following import harness_of
from accord.checks.workspace import CheckWorkspace
from accord.config.private import write_private
from accord.domain.checks import Check, CheckRun
from accord.domain.grants import Grants
from accord.domain.patches import Inspection
from accord.git.edits import edits_in
from accord.git.overlay import edited
from accord.git.patches import patch_between
from accord.git.snapshots import Snapshot
from accord.git.store import Store
from accord.process.git import GitError
from accord.solve.snapshots import alone_in, forget_snapshot, store_named, stored_snapshot, take_snapshot
from accord.solve.verdict.inspection import Changed, inspect
from accord.solve.verdict.tampering import tripwire_for

MAX_READ_BYTES = 2 * 1024 * 1024


class Project:
    """Building one touches nothing, so a replay can have one."""

    def __init__(self, name: str, root: Path, check: Check | None, grants: Grants | None = None) -> None:
        self.root, self.check = root, check
        self._name, self._grants = name, grants
        self._trees: dict[str, str] = {}

    @cached_property
    def store(self) -> Store:
        return store_named(self._name)

    @cached_property
    def snapshot(self) -> Snapshot:
        return stored_snapshot(self._name)

    @cached_property
    def workspace(self) -> CheckWorkspace:
        will_install = bool(self.check and self.check.setup)
        return CheckWorkspace(self.store, self.root, self.snapshot, self._grants, will_install=will_install)

    def take_snapshot(self) -> None:
        self.snapshot = take_snapshot(self._name, self.root)

    def tree_of(self, patch: str) -> str:
        if patch not in self._trees:
            self._trees[patch] = self.store.patched(self.snapshot.tree, patch.encode())
        return self._trees[patch]

    def read(self, path: str, patch: str = "") -> str | None:
        """A text file of the snapshot, with the patch applied."""
        return self._text(f"{self.tree_of(patch)}:{path}")

    async def open(self, patch: str) -> Path:
        """The copy, holding the snapshot and this patch."""
        return await self.workspace.open(await asyncio.to_thread(self.tree_of, patch))

    async def collect(self) -> str | None:
        """All that the copy now differs by from the snapshot. None if that is over the limit."""
        tree = await self.workspace.collect()
        patch = await asyncio.to_thread(patch_between, self.store, self.snapshot.tree, tree)
        if patch is not None:
            self._trees[patch] = tree
        return patch

    async def baseline(self, check: Check) -> CheckRun:
        """Runs that share the snapshot wait for one run of each check."""
        key = hashlib.sha256(check.model_dump_json().encode()).hexdigest()
        folder = self.store.folder / "baselines" / f"{self.snapshot.tree}-{key}"
        folder.mkdir(parents=True, exist_ok=True)
        async with alone_in(folder):
            with contextlib.suppress(OSError, ValueError):
                return CheckRun.model_validate_json((folder / "run.json").read_bytes())
            run = await self.workspace.baseline(check)
            if not (run.obstacle or run.trouble):  # the user is about to mend these
                write_private(folder / "run.json", run.model_dump_json().encode())
            return run

    async def run(
        self, check: Check, patch: str, limit: float, only: Sequence[str] = (), trip: str = ""
    ) -> CheckRun:
        """The check on the snapshot and this patch. `trip` names a script to be made to fail at its end."""
        tree = await asyncio.to_thread(lambda: self._tripped(patch, trip) if trip else self.tree_of(patch))
        return await self.workspace.check(tree, check, limit, only)

    def inspect(self, patch: str, baseline: CheckRun | None) -> Inspection:
        files = [Changed(e, self._text(e.before) or "", self._text(e.after) or "") for e in edits_in(patch)]
        return inspect(files, harness_of(self.check, self.read), baseline, self.read)

    def close(self, *, keep_snapshot: bool) -> None:
        if "workspace" in vars(self):
            self.workspace.close()
        if not keep_snapshot:
            forget_snapshot(self._name)

    def _tripped(self, patch: str, script: str) -> str:
        text = f"{self.read(script, patch)}\n{tripwire_for(script)}\n"
        blob = self.store.git("hash-object", "-w", "--stdin", stdin=text.encode()).decode().strip()
        return edited(self.store, self.tree_of(patch), [f"100755 {blob}\t{script}"])

    def _text(self, name: str | None) -> str | None:
        with contextlib.suppress(GitError):
            if name and int(self.store.git("cat-file", "-s", name)) <= MAX_READ_BYTES:
                data = self.store.git("cat-file", "blob", name)
                return None if b"\0" in data else data.decode(errors="replace")
        return None
