"""Snapshots the project, and makes private copies of it for one run.

The snapshot outlives the process, so that a run resumes from the tree as it was, whatever has happened since.
"""

import asyncio
import contextlib
import json
import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from accord.checks.baselines import baseline_file, recall, remember
from accord.checks.following import harness_of
from accord.checks.workspace import CheckWorkspace
from accord.config.home import data_dir
from accord.config.private import write_private
from accord.domain.checks import Check, CheckRun
from accord.domain.errors import Paused
from accord.domain.patches import Inspection
from accord.git.edits import edits_in
from accord.git.overlay import edited
from accord.git.patches import patch_between
from accord.git.snapshots import Snapshot, snapshot_tree
from accord.git.store import Store
from accord.process.git import GitError, git
from accord.process.scratch import discard, own_folder
from accord.solve.verdict.inspection import Changed, inspect
from accord.solve.verdict.tampering import tripwire_for

KEPT_DAYS = 30
MAX_READ_BYTES = 2 * 1024 * 1024


class Project:
    """Building one touches nothing, so a replay can have one."""

    def __init__(self, run_id: str, root: Path, check: Check | None) -> None:
        self.root, self.check = root, check
        self._run_id = run_id
        self._trees: dict[str, str] = {}

    @cached_property
    def store(self) -> Store:
        return Store(_snapshots() / self._run_id)

    @cached_property
    def snapshot(self) -> Snapshot:
        try:
            return Snapshot(**json.loads((self.store.folder / "snapshot.json").read_bytes()))
        except (OSError, ValueError):
            raise Paused(
                f"This run's snapshot is gone (one is kept for {KEPT_DAYS} days). Start a new run."
            ) from None

    @cached_property
    def workspace(self) -> CheckWorkspace:
        return CheckWorkspace(
            self.store, self.root, self.snapshot, will_install=bool(self.check and self.check.setup)
        )

    def take_snapshot(self) -> None:
        _forget_old_snapshots()
        forget_snapshot(self._run_id)
        Store.create(self.store.folder)
        self.snapshot = snapshot_tree(self.store, self.root)
        (self.store.folder / "info/exclude").write_bytes(_own_ignores(self.root))
        write_private(self.store.folder / "snapshot.json", json.dumps(asdict(self.snapshot)).encode())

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
        fingerprint = await asyncio.to_thread(lambda: self.workspace.environment.fingerprint())
        file = baseline_file(self.snapshot.tree, check, fingerprint)
        if not (run := recall(file)):
            remember(file, run := await self.workspace.check(self.snapshot.tree, check))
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
            forget_snapshot(self._run_id)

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


def forget_snapshot(run_id: str) -> None:
    if run_id.isalnum() and (folder := _snapshots() / run_id).exists():
        own_folder()  # `discard` needs the scratch folder to exist
        discard(folder)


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
