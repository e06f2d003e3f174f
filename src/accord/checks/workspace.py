"""One copy of a project, with its packages, reset for each worker and for each check."""

import asyncio
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from accord.checks.baselines import baseline_file, recall, remember
from accord.checks.comparison import FIRST_LIMIT
from accord.checks.environment import CheckEnvironment
from accord.checks.harness import is_test_path
from accord.checks.running import Site, run_check, run_script
from accord.domain.checks import Check, CheckRun, Fixed, ScriptRun
from accord.domain.errors import StorageError
from accord.domain.grants import Grants
from accord.git.copies import Copy
from accord.git.edits import shown
from accord.git.snapshots import Snapshot
from accord.git.store import Store
from accord.process.environment import STAND_INS
from accord.process.sandbox import require_sandbox
from accord.process.scratch import discard, new_scratch_folder


class CheckWorkspace:
    """Nothing is copied until it is needed. `will_install` says that a setup command may install packages."""

    def __init__(
        self,
        store: Store,
        root: Path,
        snapshot: Snapshot,
        grants: Grants | None = None,
        *,
        will_install: bool = False,
    ) -> None:
        self.grants = grants or Grants()
        self._root, self._snapshot, self._will_install = root.resolve(), snapshot, will_install
        self._copy = Copy(store, new_scratch_folder("check"), self._root.name)
        self._placed = False
        self._intact = False  # nothing has run in the copy since its files were last found to match its tree

    @cached_property
    def environment(self) -> CheckEnvironment:
        return CheckEnvironment(self._root, self._snapshot, self._copy, will_install=self._will_install)

    async def open(self, tree: str) -> Path:
        """The copy, holding this tree and nothing that an earlier worker or check left behind."""
        try:
            await asyncio.to_thread(self._reset, tree)
        except OSError as error:
            raise StorageError(f"Cannot make a copy in {self._copy.home}: {error.strerror}.") from error
        return self._copy.path

    async def collect(self) -> str:
        """The tree as a worker left it."""
        tree = await asyncio.to_thread(self._copy.collect, self.environment.lent)
        self._intact = True
        return tree

    async def check(
        self, tree: str, check: Check, limit: float | None = None, only: Sequence[str] = ()
    ) -> CheckRun:
        first = not self._placed
        site = Site(self._root, await self.open(tree), self.environment)
        run = await run_check(site, check, check.timeout or limit or FIRST_LIMIT, only)
        run.sandbox = require_sandbox(self.grants)
        run.leaked = await asyncio.to_thread(self._of_the_tree, run.leaked)
        changed = await asyncio.to_thread(self._copy.changed)
        rewrote = await asyncio.to_thread(self._copy.differing, list(filter(is_test_path, changed)))
        run.rewrote, self._intact = list(map(shown, rewrote)), not changed
        if first and tree == self._snapshot.tree:
            await asyncio.to_thread(self.environment.settle)
        return run

    async def baseline(self, check: Check) -> CheckRun:
        """The check on the snapshot. Only a pass is remembered, so a failure is always a fresh one."""
        fingerprint = await asyncio.to_thread(lambda: self.environment.fingerprint())
        file = baseline_file(self._snapshot.tree, check, fingerprint)
        if not (run := recall(file)):
            remember(file, run := await self.check(self._snapshot.tree, check))
        if run.fault:
            run.obstacle = f"The check `{check.command}` cannot start: {run.fault.rstrip('. ')}."
        return run

    async def script(
        self,
        tree: str,
        script: str,
        check: Check | None = None,
        *,
        stdin: bytes = b"",
        limit: float = 60,
        size: int = 12_000,
    ) -> ScriptRun:
        """Run a model's shell script on this tree, after the check's setup and in its folder.

        `limit` is in seconds, and `size` in characters for each stream.
        """
        site = Site(self._root, await self.open(tree), self.environment)
        ran = await run_script(site, check or Check(command=""), script, stdin, limit, size)
        return ran.model_copy(update={"sandbox": require_sandbox(self.grants)})

    async def shell(self, command: str, check: Check | None = None) -> str:
        """Run a worker's command in the copy as the worker has it, and say what happened."""
        site = Site(self._root, self._copy.path, self.environment)
        ran = await run_script(site, check or Check(command=""), f"exec 2>&1\n{command}", b"", 300, 12_000)
        ending = "It ran out of time." if ran.timed_out else f"Exit code {ran.code}."
        return f"{ran.stdout}\n{ending}".lstrip()

    async def fix(self, tree: str, check: Check) -> Fixed:
        """Bring lock files up to date and run the fix command. With neither to do, nothing runs."""
        if not check.fix:
            return Fixed(tree=tree)
        ran = await self.script(tree, f"exec 2>&1\n{check.fix}", check, limit=FIRST_LIMIT)
        return Fixed(tree=await self.collect(), failure=ran.stdout if ran.code else "")

    def close(self) -> None:
        STAND_INS.pop(self._copy.path, None)
        discard(self._copy.home)

    def _reset(self, tree: str) -> None:
        intact, self._intact = self._intact, False
        self._copy.checkout(tree, intact=intact)
        if self._placed:
            self.environment.restore()
        else:
            self.environment.place()
            STAND_INS[self._copy.path] = self.environment.moves.in_text
            self._placed = True
        self._copy.give_repository()

    def _of_the_tree(self, paths: list[str]) -> list[str]:
        """A package that was loaded from the user's own environment is the same as its copy; source is not."""
        if not paths:
            return []
        asked = "".join(f"{self._snapshot.tree}:{path}\n" for path in paths).encode()
        kinds = self._copy.store.git("cat-file", "--batch-check=%(objecttype)", stdin=asked)
        return [path for path, kind in zip(paths, kinds.splitlines(), strict=True) if kind == b"blob"][:20]
