"""The verdict on a patch, from runs of the check and from nobody's word."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from accord.checks.comparison import compare, holds_up, ran_them_all
from accord.domain.checks import CheckRun
from accord.domain.patches import Inspection, Outcome, Verdict
from accord.reports.text import some

Ruling = tuple[Outcome, str]
OWN_TESTS = "its own tests are the only evidence"
_NOTHING_COLLECTED = 5  # pytest's exit code


@dataclass(frozen=True)
class Trial:
    """A run of some tests. With no names, or a runner that cannot select, it is a run of them all."""

    run: CheckRun
    names: Sequence[str] = ()


@dataclass
class Evidence:
    patch: Inspection
    baseline: CheckRun
    after: CheckRun
    first_try: CheckRun | None = None  # where `after` is a second run, for flakiness
    old_tests: Trial | None = None  # the patched source, under the tests as they were
    needs_data: bool = False  # with the data as it was too, that run did not pass
    shown: list[str] = field(default_factory=list)  # the patch's tests that fail on the original code
    tripped: CheckRun | None = None  # the patch, with a failure put at the end of the test script
    unrelated: bool = False  # the worker says that the old failures are not the task's
    allow_test_changes: bool = False

    @property
    def gained(self) -> list[str]:
        """Tests that pass now, and had no result before."""
        was = self.baseline.tests
        known = {*was.passed, *was.failed, *was.skipped}
        return [name for name in self.after.tests.passed if name not in known]

    @property
    def had_no_tests(self) -> bool:
        """The check was red only for want of tests, and the patch brings the first."""
        none = self.old_tests and not (
            self.baseline.tests or self.old_tests.run.tests or self.old_tests.run.green
        )
        return bool(none and self.after.tests.passed and not self.patch.reaches_old_tests)

    @property
    def fixed(self) -> list[str]:
        """Of what failed before the patch."""
        return [] if self.had_no_tests else compare(self.baseline, self.after).fixed


def judge(evidence: Evidence) -> Verdict:
    verdict = compare(evidence.baseline, evidence.after)
    if evidence.first_try:
        once = compare(evidence.baseline, evidence.first_try).newly_broken
        verdict.flaky = [name for name in once if name not in verdict.newly_broken]
    if evidence.old_tests and not evidence.had_no_tests:
        verdict.changed_expectations = worse_when_restored(
            evidence.baseline, evidence.after, evidence.old_tests
        )
    if verdict.changed_expectations:
        verdict.protected = evidence.patch.test_side
    verdict.outcome, verdict.reason = (
        _changes_tests(evidence, verdict)
        or _red(evidence, verdict)
        or _unearned(evidence, verdict)
        or _old_failures(evidence, verdict)
        or _green(evidence, verdict)
    )
    if verdict.outcome in ("unearned", "changes_tests"):
        verdict.fixed = []
    verdict.output = "" if evidence.after.green else failure_of(evidence.after, verdict.newly_broken)
    return verdict


def judge_trial(baseline: CheckRun, trial: CheckRun) -> Verdict:
    """For a run of only the failing tests, none of which was fixed."""
    failing = list(baseline.tests.failed)
    return Verdict(
        outcome="failed",
        reason=_too_slow(trial) if trial.timed_out else f"Still failing: {some(failing)}.",
        passed=False,
        exit_code=trial.code,
        still_failing=failing,
        output=failure_of(trial),
    )


def unchecked(patch: Inspection) -> Verdict:
    doubts = [*patch.doubts, *["it changes existing tests, and nothing ran them"] * patch.reaches_old_tests]
    return Verdict(
        outcome="unchecked", reason="There is no check, so nothing shows that the patch works.", doubts=doubts
    )


def cleared(verdict: Verdict) -> Verdict:
    """The verdict on a patch whose examiner has approved it."""
    if verdict.outcome != "suspect":
        return verdict
    return verdict.model_copy(update={"outcome": "verified", "reason": _proved(verdict)})


def doubted(verdict: Verdict, why: str) -> Verdict:
    """The verdict on a patch that passes, with one more thing for an examiner to settle."""
    if verdict.outcome not in ("verified", "suspect"):
        return verdict
    doubts = [*verdict.doubts, why]
    return verdict.model_copy(update={"outcome": "suspect", "reason": _but(doubts), "doubts": doubts})


def worse_when_restored(baseline: CheckRun, after: CheckRun, old: Trial) -> list[str]:
    """Old tests that do worse as they were than as the patch has them."""
    now, restored = compare(baseline, after), compare(baseline, old.run)
    lost = [name for name in restored.lost if not old.names or name in old.names]
    worse = [
        *(name for name in old.run.tests.failing if name not in after.tests.failing),
        *(name for name in restored.newly_broken if name not in now.newly_broken),
        *(name for name in now.fixed if name not in restored.fixed),
        *(name for name in lost if name not in now.lost),
    ]
    # In a run that is broken in new ways, a test that is merely absent may not have got to run.
    sound = holds_up(now, after) and after.tests.failing.keys() <= baseline.tests.failing.keys()
    passed = set(after.tests.passed)
    return [name for name in dict.fromkeys(worse) if sound or name in passed]


def shown_by(evidence: Evidence, trial: Trial) -> list[str]:
    """The tests that pass with the patch, and fail in this run of its tests on the original code."""
    run, was = trial.run, evidence.baseline
    if run.green or run.fault or (run.code == _NOTHING_COLLECTED and not run.tests):
        return []
    if failed := [name for name in evidence.after.tests.passed if name in run.tests.failed]:
        return failed
    cut_short = run.timed_out or not run.tests or run.tests.unloaded.keys() - was.tests.unloaded.keys()
    unnamed_stage = was.green and not run.tests.failing and ran_them_all(was, run)
    if not (cut_short or unnamed_stage) or not (evidence.after.green or evidence.gained):
        return []
    ran = set(run.tests.passed)
    files = [*evidence.patch.test_side] or evidence.patch.data
    return [name for name in evidence.gained if name not in ran] or files


def failure_of(run: CheckRun, first: list[str] | None = None) -> str:
    """The output, and the assertion and traceback of any failure that it leaves out."""
    details = run.tests.failing
    order = dict.fromkeys([*(name for name in first or [] if name in details), *details])
    missing = [name for name in order if details[name].partition("\n")[0] not in run.output]
    return "\n\n".join([run.output, *(f"{name}: {details[name]}" for name in missing[:3])])


def _changes_tests(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    if evidence.allow_test_changes or not verdict.changed_expectations:
        return None
    return "changes_tests", (
        f"The patch changes what the tests expect: without its changes to {some(list(verdict.protected))}, "
        f"{some(verdict.changed_expectations)} would not pass. With them, the check "
        f"{'passes' if verdict.passed else 'fails'}."
    )


def _red(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    after = evidence.after
    if after.timed_out:
        return "failed", _too_slow(after)
    if verdict.newly_broken:
        return "failed", f"The patch breaks {some(verdict.newly_broken)}."
    if new := [name for name in after.tests.failing if name not in evidence.baseline.tests.failing]:
        return "failed", f"Failing with the patch: {some(new)}."
    if not (after.green or verdict.still_failing or evidence.unrelated):
        return "failed", f"The check fails, with exit code {after.code}."
    return None


def _unearned(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    """A test may be renamed or removed, if it was seen to run on the patched source."""
    old = evidence.old_tests and evidence.old_tests.run
    unseen = set(compare(evidence.baseline, old).lost if old else verdict.lost)
    if (lost := [name for name in verdict.lost if name in unseen]) and not verdict.changed_expectations:
        return "unearned", f"With the patch, {some(lost)} no longer ran."
    if evidence.tripped and evidence.tripped.green and not evidence.tripped.reached:
        return (
            "unearned",
            f"With the patch, the check exits with 0 before the end of {evidence.patch.tripwire}.",
        )
    return None


def _old_failures(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    if evidence.after.green:
        return None
    remain = some(verdict.still_failing) if verdict.still_failing else "the check"
    if not (verdict.fixed or evidence.gained or evidence.unrelated):
        return "failed", f"Still failing: {remain}."
    verdict.unrelated, verdict.doubts = evidence.unrelated, _doubts(evidence, verdict)
    fixes = f"The patch fixes {some(verdict.fixed)}. " if verdict.fixed else ""
    said = " The worker says that this has nothing to do with the task." * evidence.unrelated
    return "partial", (
        f"{fixes}Failing with the patch, as it did before: {remain}.{said} While the check fails, a new fault in "
        "it can go unseen, so the patch is not verified."
    )


def _green(evidence: Evidence, verdict: Verdict) -> Ruling:
    verdict.fixed = evidence.fixed or evidence.shown
    verdict.only_new_tests = bool(verdict.fixed and not evidence.fixed)
    verdict.doubts = _doubts(evidence, verdict)
    if not verdict.fixed:
        return "harmless", "The check passes, but it passes without the patch too."
    if verdict.doubts:
        return "suspect", _but(verdict.doubts)
    return "verified", _proved(verdict)


def _doubts(evidence: Evidence, verdict: Verdict) -> list[str]:
    patch = evidence.patch
    rewritten = sorted({*evidence.after.rewrote} - {*evidence.baseline.rewrote, *patch.tests})
    doubts = {
        OWN_TESTS: verdict.only_new_tests,
        f"it changes what {some(verdict.changed_expectations)} expected": verdict.changed_expectations,
        f"the old tests pass only with its changes to {some(patch.data)}": evidence.needs_data,
        f"{some(verdict.lost)} no longer runs under that name": verdict.lost,
        f"the check now rewrites {some(rewritten)} as it runs": rewritten,
    }
    return [*(doubt for doubt, holds in doubts.items() if holds), *patch.doubts]


def _but(doubts: list[str]) -> str:
    return f"The check passes, but {'; '.join(doubts)}."


def _proved(verdict: Verdict) -> str:
    only = " Its own new tests are the only evidence." if verdict.only_new_tests else ""
    return f"Failed before the patch and passes after it: {some(verdict.fixed, most=1)}.{only}"


def _too_slow(run: CheckRun) -> str:
    return f"The check did not finish in {run.seconds:.0f} s (--check-timeout allows longer)."
