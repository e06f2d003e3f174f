"""Running a seat's script and trying its fix, in the sandbox."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from accord.checks.comparison import compare
from accord.checks.workspace import CheckWorkspace
from accord.domain.base import Model
from accord.domain.checks import Check, CheckRun
from accord.domain.errors import Paused
from accord.engine.run import Run
from accord.git.edits import edits_in, shown
from accord.git.overlay import edited
from accord.git.patches import patch_between
from accord.git.store import Store
from accord.git.tree_diffs import Trees
from accord.process.git import GitError, names
from accord.review.results import Finding, Ran, Trial
from accord.screening.secrets import MASK, is_secret_file

SCRIPT_SECONDS = 60
OUTPUT_CHARS = 2_000


class Site(NamedTuple):
    """Where scripts run. The workspace is over the store of `trees`."""

    workspace: CheckWorkspace
    trees: Trees


class Offer(Model):
    """Tested fixes as one patch."""

    patch: str = ""
    fixes: list[str] = []


class Reproducer:
    """Each result is a step of the run, so `site` is not called in a replay.

    Args:
        site: Gives the workspace and the trees before and after the change.
        check: Its setup and folder apply to scripts, and a fix is tested only if it keeps it green.
        scrub: Takes the change's own credentials out of a script's output.
    """

    def __init__(
        self,
        run: Run,
        site: Callable[[], Awaitable[Site]],
        check: Check | None,
        scrub: Callable[[str], Awaitable[str]],
    ) -> None:
        self._run, self._site, self._check, self._scrub = run, site, check, scrub
        self._turn = asyncio.Lock()  # there is one copy
        self._checked: dict[str, CheckRun] = {}

    async def trial(self, finding: Finding, round: int = 1) -> Trial:
        """Two findings with the same script and fix share one trial."""
        script, fix = finding.reproduction or "", finding.fix or ""
        name = hashlib.sha256(f"{script}\0{fix}".encode(errors="replace")).hexdigest()[:16]
        async with self._turn:
            label = f"Running the script for {finding.place}"
            return await self._run.step(f"trial/{round}/{name}", Trial, lambda: self._try(script, fix), label)

    async def offer(self, findings: Sequence[Finding]) -> Offer:
        """As many of the tested fixes as still hold when they are put together."""
        tested = [finding for finding in findings if finding.tested_fix]
        if len(tested) < 2:
            return Offer(patch=tested[0].tested_fix, fixes=[tested[0].id]) if tested else Offer()
        return await self._run.step(
            "offer", Offer, lambda: self._combine(tested), "Testing the fixes together"
        )

    async def _try(self, script: str, fix: str) -> Trial:
        trees = (await self._site()).trees
        on_change, sandbox = await self._script(trees.tree, script)
        trial = Trial(on_change=on_change, sandbox=sandbox)
        if on_change.passed:
            return trial
        trial.on_base = (await self._script(trees.base, script))[0]
        trial.fix_fault = await self._try_fix(trial, trees, script, fix)
        trial.steady = not trial.reproduced or not (await self._script(trees.tree, script))[0].passed
        trial.tested = trial.reproduced and not trial.fix_fault
        return trial

    async def _try_fix(self, trial: Trial, trees: Trees, script: str, fix: str) -> str:
        """Returns why the fix is not tested, if it is not."""
        if not fix.strip():
            return "there is no fix"
        if not (fixed := await asyncio.to_thread(_with_fix, trees, fix)):
            return "the fix does not apply"
        patch = await asyncio.to_thread(patch_between, trees.store, trees.tree, fixed)
        if not patch or not await self._may_be_stored(patch):
            return "the fix is empty, is too large, or touches a secret"
        trial.patch, trial.with_fix = patch, (await self._script(fixed, script))[0]
        if not trial.with_fix.passed:
            return "the script still fails with the fix"
        return await self._check_fault(trees, fixed)

    async def _may_be_stored(self, patch: str) -> bool:
        secret = any(is_secret_file(shown(edit.path)) for edit in edits_in(patch))
        return not secret and MASK not in patch and await self._scrub(patch) == patch

    async def _check_fault(self, trees: Trees, fixed: str) -> str:
        if not self._check:
            return "no --check was given to test it with"
        if not (after := await self.check(fixed, self._check)).green:
            return "the check fails with the fix"
        lost = compare(await self.check(trees.tree, self._check), after).lost
        return "some tests no longer run with the fix" if lost else ""

    async def check(self, tree: str, check: Check, *, again: bool = False) -> CheckRun:
        """The check on a tree, run once unless it is asked for `again`."""
        if again or tree not in self._checked:
            self._checked[tree] = await (await self._site()).workspace.check(tree, check)
        return self._checked[tree]

    async def _script(self, tree: str, script: str) -> tuple[Ran, str]:
        workspace, trees = await self._site()
        tree = await asyncio.to_thread(_without_secret_files, trees.store, tree)
        ran = await workspace.script(tree, script, self._check, limit=SCRIPT_SECONDS, size=OUTPUT_CHARS)
        output = await self._scrub("\n".join(filter(None, (ran.stdout.strip(), ran.stderr.strip()))))
        passed = not (ran.code or ran.timed_out)
        return Ran(passed=passed, code=ran.code, timed_out=ran.timed_out, output=output), ran.sandbox

    async def _combine(self, tested: Sequence[Finding]) -> Offer:
        try:
            trees = (await self._site()).trees
        except Paused:  # in a reply, after the files have changed
            return Offer(patch=tested[0].tested_fix, fixes=[tested[0].id])
        tree, taken = trees.tree, list[Finding]()
        for finding in tested:
            with suppress(GitError):
                more = await asyncio.to_thread(trees.store.patched, tree, finding.tested_fix.encode())
                if not taken or await self._mends(trees, more, [*taken, finding]):
                    tree, taken = more, [*taken, finding]
        patch = await asyncio.to_thread(patch_between, trees.store, trees.tree, tree)
        return Offer(patch=patch or "", fixes=[finding.id for finding in taken])

    async def _mends(self, trees: Trees, tree: str, findings: Sequence[Finding]) -> bool:
        for finding in findings:
            if not (await self._script(tree, finding.reproduction or ""))[0].passed:
                return False
        return not await self._check_fault(trees, tree)


def _without_secret_files(store: Store, tree: str) -> str:
    """A commit can hold them, and what a script prints goes to a model."""
    secret = filter(is_secret_file, names(store.git("ls-tree", "-r", "-z", "--name-only", tree)))
    removals = [f"0 {'0' * len(tree)}\t{path}" for path in secret]
    return edited(store, tree, removals) if removals else tree


def _with_fix(trees: Trees, fix: str) -> str | None:
    """Models miscount a hunk's lines and leave out its numbers or its context, which git can be told to forgive."""
    lines = [line for line in fix.rstrip("\n").split("\n") if not line.startswith("```")]
    patch = ""
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if line.startswith("--- ") and after.startswith("+++ ") and before[:1] in " +-":
            patch += "diff -u\n"  # or git would count the next file's header into this hunk
        patch += "@@ -2 +2 @@\n" if line.startswith("@@") and not line.startswith("@@ -") else f"{line}\n"
    forgiving = ("--recount", "--unidiff-zero", "--ignore-whitespace")
    for options in (("--recount",), forgiving, (*forgiving, "-p0")):
        with suppress(GitError):
            return trees.store.patched(trees.tree, patch.encode(errors="replace"), *options)
    return None
