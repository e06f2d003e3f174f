"""The runs of the check that a verdict rests on. Each is stored, so `verify` judges them again.

[the failing tests] > the whole check > [again, for flakiness] > [source alone | new tests alone | tripwire]
"""

import asyncio
from collections.abc import Sequence
from functools import partial

from accord.checks.comparison import (
    compare,
    holds_up,
    nothing_fixed_yet,
    only_the_machine,
    ran_them_all,
    time_limit,
    worth_a_trial,
)
from accord.domain.checks import Check, CheckRun
from accord.domain.errors import Paused
from accord.domain.patches import Inspection, Verdict
from accord.engine.run import Run
from accord.git.edits import only, without
from accord.reports.text import some
from accord.solve.project import Project
from accord.solve.verdict import green
from accord.solve.verdict.green import Evidence

_AGAIN = "Running the check again, in case it is flaky"


class Proof:
    def __init__(self, run: Run, project: Project, task: str) -> None:
        self.baseline: CheckRun | None = None
        self._run, self._project, self._task = run, project, task

    async def start(self, origin: str) -> CheckRun | None:
        if check := self._project.check:
            label = f"Running `{check.command}`{f' ({origin})' if origin else ''} on the tree as it is"
            self.baseline = await self._run.step(
                "baseline", CheckRun, partial(self._project.baseline, check), label
            )
        return self.baseline

    def obstacle(self) -> str:
        """Why no patch could pass this check."""
        if not (self.baseline and (check := self._project.check)):
            return ""
        if self.baseline.fault:
            return f"The check `{check.command}` cannot start: {self.baseline.fault.rstrip('. ')}."
        if leaked := self.baseline.leaked:
            return (
                f"The check loads {some(leaked)} from the original tree, so it would not test a patch. "
                "Give a --setup command that installs the project from the current folder."
            )
        return ""

    async def verdict(self, number: int, patch: str) -> Verdict:
        read = partial(asyncio.to_thread, self._project.inspect, patch, self.baseline)
        found = await self._run.step(f"check/{number}/inspection", Inspection, read)
        if not (self.baseline and self._project.check):
            return green.unchecked(found)
        runs = _Runs(self._run, self._project, self._project.check, self.baseline, number)
        return await runs.judge(self._task, patch, found)


class _Runs:
    def __init__(self, run: Run, project: Project, check: Check, baseline: CheckRun, number: int) -> None:
        self._run, self._project, self._check, self._baseline = run, project, check, baseline
        self._number = number

    async def judge(self, task: str, patch: str, found: Inspection) -> Verdict:
        baseline, after = self._baseline, None
        if worth_a_trial(baseline) and not (found.new_tests or found.protected):
            trial = await self._step(
                "failing", "Trying the failing tests first", patch, [*baseline.tests.failed]
            )
            if ran_them_all(baseline, trial):
                after = trial
            elif nothing_fixed_yet(baseline, trial):
                return green.judge_trial(baseline, trial)
        after = after or await self._step("whole", "Checking the patch", patch)
        if self._number == 1 and only_the_machine(baseline, after):
            await self._pause_once(after.trouble)
            after = await self._step("mended", "Checking the patch again", patch)
        if baseline.trouble and not after.trouble:  # the machine may have recovered by itself
            baseline = self._baseline = await self._step("original", "Checking the original code again", "")
        evidence = Evidence(task, found, baseline, after)
        if compare(baseline, evidence.after).newly_broken and not evidence.after.timed_out:
            evidence.first_try = evidence.after
            evidence.after = await self._step("again", _AGAIN, patch)
        if holds_up(compare(baseline, evidence.after), evidence.after) and not found.protected:
            await self._look_closer(evidence, patch)
        return green.judge(evidence)

    async def _look_closer(self, evidence: Evidence, patch: str) -> None:
        found = evidence.patch
        if tests := found.new_tests:
            source = without(patch, tests)
            evidence.source_only = self._baseline
            if source:
                evidence.source_only = await self._step("source", "Checking it without its new tests", source)
                if evidence.leans_on_additions:
                    evidence.source_only = await self._step("source-again", _AGAIN, source)
            if source and not evidence.fixed:
                label = "Running its new tests on the original code"
                evidence.tests_only = await self._step("tests", label, only(patch, tests))
        if found.tripwire and not evidence.passes_more:
            label = "Making sure that the tests run to their end"
            evidence.tripped = await self._step("tripped", label, patch, trip=found.tripwire)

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

    async def _step(
        self, name: str, label: str, patch: str, tests: Sequence[str] = (), trip: str = ""
    ) -> CheckRun:
        act = partial(self._sound_run, patch, tests, trip)
        return await self._run.step(f"check/{self._number}/{name}", CheckRun, act, label)

    async def _sound_run(self, patch: str, tests: Sequence[str], trip: str) -> CheckRun:
        """A fault is the machine's if the untouched tree has it too. Then no rung is climbed."""
        once = partial(self._project.run, self._check, patch, time_limit(self._baseline), tests, trip)
        if not self._fault(run := await once()):
            return run
        if fault := self._fault(await self._project.run(self._check, "", time_limit(self._baseline))):
            raise Paused(
                f"The environment is at fault, not the patch: {fault.rstrip('. ')}. Mend it and resume."
            )
        return await once()

    def _fault(self, run: CheckRun) -> str:
        return run.fault or ("" if self._baseline.trouble else run.trouble)
