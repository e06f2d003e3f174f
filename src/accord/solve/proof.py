"""The runs of the check that a verdict rests on. Each is stored, so `verify` judges them again.

[the failing tests] > the whole check > [again, if it may be flaky] > [what it fixed, on the original code]
> [the old tests, on the patched source] > [its own tests, on the original code] > [tripwire]
"""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from functools import partial

from accord.checks.comparison import (
    compare,
    holds_up,
    nothing_fixed_yet,
    only_the_machine,
    ran_them_all,
    rerun_if_flaky,
    time_limit,
    worth_a_trial,
)
from accord.checks.harness import is_test_path
from accord.domain.checks import Check, CheckRun
from accord.domain.errors import Paused
from accord.domain.patches import Inspection, Verdict
from accord.engine.run import Run
from accord.git.edits import edits_in
from accord.reports.text import some
from accord.solve.project import Project
from accord.solve.results import SolveRequest
from accord.solve.verdict import green
from accord.solve.verdict.green import Evidence, Trial

MOST_SELECTED = 500  # test names travel in the environment, which has a limit
_THIS_PROCESS = secrets.token_hex(8)

Tree = Callable[[], str]  # made only when a check really runs, so that a replay touches nothing


class Proof:
    def __init__(self, run: Run, project: Project, request: SolveRequest) -> None:
        self.baseline: CheckRun | None = None
        self._run, self._project, self._request = run, project, request

    async def start(self) -> CheckRun | None:
        if check := self._project.check:
            origin = self._request.check_origin
            label = f"Running `{check.shown}`{f' ({origin})' if origin else ''} on the tree as it is"
            self.baseline = await self._run.step(
                "baseline", CheckRun, partial(self._project.baseline, check), label
            )
            if not (self.baseline.green or self.baseline.obstacle):
                self._run.note("began", "baseline/failing", {"label": old_failures(self.baseline)})
        return self.baseline

    async def verdict(self, name: str, patch: str, *, unrelated: bool = False) -> Verdict:
        """`name` tells this patch's steps from the others'. `unrelated` is the worker's word on old failures."""
        if not (self.baseline and self._project.check):
            read = partial(asyncio.to_thread, self._project.inspect, patch, ())
            return green.unchecked(await self._run.step(f"check/{name}/inspection", Inspection, read))
        runs = _Runs(self._run, self._project, self._project.check, self.baseline, name, patch)
        verdict = await runs.judge(unrelated=unrelated, allow_test_changes=self._request.allow_test_changes)
        self.baseline = runs.baseline
        return verdict


def old_failures(baseline: CheckRun) -> str:
    failing = f": {some(list(baseline.tests.failing))}" if baseline.tests.failing else ""
    return (
        f"The check fails before any change{failing}. No patch is verified until all of it passes, so leave out of "
        "--check what is not this task's"
    )


class _Runs:
    """The runs for one patch."""

    def __init__(
        self, run: Run, project: Project, check: Check, baseline: CheckRun, name: str, patch: str
    ) -> None:
        self.baseline = baseline
        self._run, self._project, self._check, self._name, self._patch = run, project, check, name, patch
        self._patched: Tree = partial(project.tree_of, patch)
        self._original: Tree = partial(project.tree_of, "")

    async def judge(self, *, unrelated: bool, allow_test_changes: bool) -> Verdict:
        first = None
        if not unrelated and (trial := await self._failing_tests_first()):
            if ran_them_all(self.baseline, trial):
                first = trial
            elif nothing_fixed_yet(self.baseline, trial):
                return green.judge_trial(self.baseline, trial)
        first = await self._past_trouble(
            first or await self._step("whole", "Checking the patch", self._patched)
        )
        again = partial(self._step, "again", "Running the check again, in case it is flaky", self._patched)
        after = await rerun_if_flaky(self.baseline, first, again)
        await self._confirm(after)
        read = partial(asyncio.to_thread, self._project.inspect, self._patch, (self.baseline, after))
        found = await self._run.step(f"check/{self._name}/inspection", Inspection, read)
        evidence = Evidence(found, self.baseline, after, None if after is first else first)
        evidence.unrelated, evidence.allow_test_changes = unrelated, allow_test_changes
        if not after.timed_out:
            await self._old_tests(evidence)
        verdict = green.judge(evidence)
        if verdict.outcome == "harmless":
            await self._own_tests(evidence)
        if found.tripwire and verdict.outcome in ("verified", "suspect", "harmless") and not after.tests:
            tripped = partial(self._project.tripped, self._patch, found.tripwire)
            evidence.tripped = await self._step(
                "tripped", "Making sure that the tests run to their end", tripped
            )
        return green.judge(evidence)

    async def _failing_tests_first(self) -> CheckRun | None:
        """A quick way to a failure, for a patch that seems to bring no tests of its own."""
        if not worth_a_trial(self.baseline) or any(is_test_path(each.path) for each in edits_in(self._patch)):
            return None
        failing = list(self.baseline.tests.failed)
        return (await self._trial("failing", "Trying the failing tests first", self._patched, failing)).run

    async def _past_trouble(self, after: CheckRun) -> CheckRun:
        if self._name == "1" and only_the_machine(self.baseline, after):
            await self._pause_once(after.trouble)
            return await self._step("mended", "Checking the patch again", self._patched)
        return after

    async def _confirm(self, after: CheckRun) -> None:
        """The baseline may be stale or flaky, so the original code must fail again before a fix is credited."""
        verdict, label = compare(self.baseline, after), "Making sure that the original code still fails"
        if verdict.fixed and holds_up(verdict, after):
            names = self._selection(verdict.fixed, after)
            trial = await self._trial("confirm", label, self._original, names)
            if self._is_whole(trial):
                self.baseline = trial.run
            elif not trial.run.tests.failing.keys() >= set(verdict.fixed):
                self.baseline = await self._step("original", label, self._original)
        elif (self.baseline.cached and verdict.newly_broken) or (self.baseline.trouble and not after.trouble):
            self.baseline = await self._step("original", "Checking the original code again", self._original)

    async def _old_tests(self, evidence: Evidence) -> None:
        """Whatever the patch does to the tests, they must pass on its source as they were."""
        found, now = evidence.patch, compare(self.baseline, evidence.after)
        fixes = bool(now.fixed) and holds_up(now, evidence.after)
        if not (found.reaches_old_tests or (fixes and (found.tests or found.data))):
            return
        whole = found.held is None
        names = [] if whole else self._selection([*now.fixed, *(found.held or []), *now.lost], evidence.after)
        if fixes and found.data and (found.source or found.mixed):
            trial = await self._restored("old-data", evidence, [*found.test_side, *found.data], names)
            evidence.needs_data = bool(green.worse_when_restored(self.baseline, evidence.after, trial))
            if not evidence.needs_data:
                evidence.old_tests = trial
                return
        if found.test_side:
            evidence.old_tests = await self._restored("old-tests", evidence, list(found.test_side), names)
            evidence.needs_data &= not evidence.had_no_tests

    async def _restored(self, step: str, evidence: Evidence, paths: list[str], names: list[str]) -> Trial:
        """A test may fail only for being run alone, so a failure is tried again in the whole suite."""
        tree = partial(self._project.without, self._patch, paths, evidence.patch.mixed)
        label = "Running the tests as they were on the patched source"
        trial = await self._trial(step, label, tree, names)
        if self._is_whole(trial):
            return Trial(trial.run)
        if green.worse_when_restored(self.baseline, evidence.after, trial):
            return await self._trial(f"{step}-whole", label, tree, [])
        return trial

    async def _own_tests(self, evidence: Evidence) -> None:
        """The patch's tests count once they are seen to fail on the original code. The fewest are tried first."""
        found, gained = evidence.patch, evidence.gained
        tests = list(found.test_side)
        rows = found.data if tests or gained or any(map(is_test_path, found.data)) else []
        # Data may hold new cases, or be the fix itself, so it is tried on both sides.
        sides = [[*tests, *rows]] * bool(rows and (found.source or found.mixed)) + [tests] * bool(tests)
        changed = [] if found.held is None or rows else [*found.held, *gained]
        selections = [gained] * bool(gained) + [changed] * (changed != gained or not gained)
        for side, paths in enumerate(sides):
            tree = partial(self._project.only, self._patch, paths, found.mixed)
            for number, names in enumerate(selections):
                label = "Running the patch's tests on the original code"
                trial = await self._trial(f"own-tests-{side}-{number}", label, tree, names)
                evidence.shown = green.shown_by(evidence, trial)
                if evidence.shown:
                    return
                if self._is_whole(trial):
                    break

    def _selection(self, names: Sequence[str], after: CheckRun) -> list[str]:
        """The tests to run for these results. A file that could not load stands for the tests that it has now."""
        was = self.baseline.tests
        ran = {*was.passed, *was.failed}
        if any(name not in ran and name not in was.unloaded for name in names):
            return []  # a command as a whole
        loaded = [name for name in after.tests.passed if name not in ran] if set(names) - ran else []
        return list(dict.fromkeys([*(name for name in names if name in ran), *loaded]))

    def _is_whole(self, trial: Trial) -> bool:
        """Whether the runner passed over the selection."""
        others = {*self.baseline.tests.passed, *self.baseline.tests.failed} - set(trial.names)
        return not trial.names or (
            bool(others) and others <= {*trial.run.tests.passed, *trial.run.tests.failed}
        )

    async def _pause_once(self, trouble: str) -> None:
        """The task may be about that very error, so a resume goes on whatever the check then says."""
        first_time = False

        async def note() -> CheckRun:
            nonlocal first_time
            first_time = True
            return CheckRun(code=1, trouble=trouble)

        await self._run.step("check/trouble", CheckRun, note)
        if first_time:
            raise Paused(
                f"The environment seems to be at fault, with the patch and without it: {trouble}. "
                "Mend it, if so, and resume."
            )

    async def _trial(self, step: str, label: str, tree: Tree, names: Sequence[str]) -> Trial:
        names = names if len(names) <= MOST_SELECTED else ()
        return Trial(await self._step(step, label, tree, names), names)

    async def _step(self, step: str, label: str, tree: Tree, names: Sequence[str] = ()) -> CheckRun:
        act = partial(self._sound_run, tree, names)
        if step == "confirm":
            # The tasks of a batch share it, but only within one command, so that it is always fresh.
            act = partial(self._project.shared, self._check, f"{_THIS_PROCESS} {names}", act)
        return await self._run.step(f"check/{self._name}/{step}", CheckRun, act, label)

    async def _sound_run(self, tree: Tree, names: Sequence[str]) -> CheckRun:
        """A fault is the machine's if the untouched tree has it too. Then no rung is climbed."""
        if not self._fault(run := await self._once(tree, names)):
            return run
        if fault := self._fault(await self._once(self._original, ())):
            raise Paused(
                f"The environment is at fault, not the patch: {fault.rstrip('. ')}. Mend it and resume."
            )
        return await self._once(tree, names)

    async def _once(self, tree: Tree, names: Sequence[str]) -> CheckRun:
        made = await asyncio.to_thread(tree)
        return await self._project.workspace.check(made, self._check, time_limit(self.baseline), names)

    def _fault(self, run: CheckRun) -> str:
        return run.fault or ("" if self.baseline.trouble else run.trouble)
