"""Whether a patch has earned its green: a verdict from runs of the check, and from nobody's word."""

import re
from dataclasses import dataclass

from accord.checks.comparison import compare, holds_up
from accord.domain.checks import CheckRun
from accord.domain.patches import Inspection, Outcome, Verdict
from accord.reports.text import some
from accord.solve.verdict.scope import in_scope

_NO_TESTS = re.compile(r"(?i)no tests? (ran|found|files)|Could not find '|not importable|Ran 0 tests")

Ruling = tuple[Outcome, str]


@dataclass
class Evidence:
    task: str
    patch: Inspection
    baseline: CheckRun
    after: CheckRun
    first_try: CheckRun | None = None  # where `after` is a second run, for flakiness
    source_only: CheckRun | None = None  # the patch's source, under the original tests
    tests_only: CheckRun | None = None  # the patch's new tests, on the original code
    tripped: CheckRun | None = None  # the patch, with a failure put at the end of the test script

    @property
    def had_no_tests(self) -> bool:
        """The check was red only for want of tests, and the patch brings the first."""
        was = self.baseline
        none = not (was.tests or was.green) and (was.code == 5 or _NO_TESTS.search(was.output))
        return bool(none and self.after.tests.passed)

    @property
    def passes_more(self) -> bool:
        """Whether a per-test result shows that assertions ran to their end which did not before."""
        return bool(set(self.after.tests.passed) - set(self.baseline.tests.passed))

    @property
    def fixed(self) -> list[str]:
        """Of what there was before the patch."""
        return [] if self.had_no_tests else compare(self.baseline, self.after).fixed

    @property
    def leans_on_additions(self) -> bool:
        """Whether the existing tests do worse once the patch's own test files are taken away."""
        if not self.source_only:
            return False
        alone = compare(self.baseline, self.source_only)
        return bool(alone.newly_broken or alone.lost or set(self.fixed) - set(alone.fixed))


def judge(evidence: Evidence) -> Verdict:
    verdict = compare(evidence.baseline, evidence.after)
    verdict.protected = evidence.patch.protected
    if evidence.first_try:
        once = compare(evidence.baseline, evidence.first_try).newly_broken
        verdict.flaky = [name for name in once if name not in verdict.newly_broken]
    verdict.outcome, verdict.reason = (
        _red(evidence, verdict)
        or _unearned(evidence, verdict)
        or _for_a_person(evidence, verdict)
        or _earned(evidence, verdict)
    )
    if verdict.outcome == "unearned":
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
    if patch.protected:
        return Verdict(outcome="changes_tests", reason=_changes(patch), protected=patch.protected)
    return Verdict(outcome="unchecked", reason="There is no check, so nothing shows that the patch works.")


def failure_of(run: CheckRun, first: list[str] | None = None) -> str:
    """The output, and the assertion and traceback of any failure that it leaves out."""
    details = run.tests.failing
    order = dict.fromkeys([*(name for name in first or [] if name in details), *details])
    missing = [name for name in order if details[name].partition("\n")[0] not in run.output]
    return "\n\n".join([run.output, *(f"{name}: {details[name]}" for name in missing[:3])])


def _red(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    after = evidence.after
    if after.timed_out:
        return "failed", _too_slow(after)
    if verdict.newly_broken:
        return "failed", f"The patch breaks {some(verdict.newly_broken)}."
    if not holds_up(verdict, after):
        return "failed", f"The check fails, with exit code {after.code}."
    return None


def _unearned(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    patch, after = evidence.patch, evidence.after
    if leaked := some(after.leaked):
        return "unearned", f"The check loaded {leaked} from the original tree, so it did not test the patch."
    if verdict.lost and not patch.changed_tests:
        return "unearned", f"With the patch, {some(verdict.lost)} no longer ran."
    if evidence.tripped and evidence.tripped.green and not evidence.tripped.reached:
        return "unearned", f"With the patch, the check exits with 0 before the end of {patch.tripwire}."
    return None


def _for_a_person(evidence: Evidence, verdict: Verdict) -> Ruling | None:
    patch = evidence.patch
    if patch.protected and (verdict.fixed or verdict.lost or not _owed(evidence, verdict)):
        return "changes_tests", _changes(patch)
    if evidence.leans_on_additions:
        verdict.protected = dict.fromkeys(patch.new_tests, "the existing tests pass only with what it adds")
        added = some(patch.new_tests)
        return "changes_tests", f"The existing tests pass only with what the patch adds in {added}."
    return None


def _earned(evidence: Evidence, verdict: Verdict) -> Ruling:
    verdict.fixed = evidence.fixed or _shown_by_new_tests(evidence)
    verdict.only_new_tests = bool(verdict.fixed and not evidence.fixed)
    if open_ := _owed(evidence, verdict) if verdict.fixed else verdict.still_failing:
        if evidence.fixed:
            return "partial", f"The patch fixes {some(verdict.fixed)}, but not {some(open_)}."
        verdict.fixed, verdict.only_new_tests = [], False
        return "failed", f"Still failing: {some(open_)}."
    if doubt := _doubt(evidence):
        return "suspect", f"The check passes, but {doubt}."
    if not verdict.fixed:
        return "harmless", "The patch breaks nothing, but changes no test's result."
    only = " Its own new tests are the only evidence." if verdict.only_new_tests else ""
    return "verified", f"Failed before the patch and passes after it: {some(verdict.fixed)}.{only}"


def _owed(evidence: Evidence, verdict: Verdict) -> list[str]:
    """The failures that are the patch's own, or the task's."""
    was = evidence.baseline.tests.failing
    old = [name for name in verdict.still_failing if name in was]
    owed = set(in_scope(evidence.task, old, verdict.fixed, was, evidence.after.tests.failing, evidence.patch))
    return [name for name in verdict.still_failing if name in owed or name not in was]


def _doubt(evidence: Evidence) -> str:
    patch, was, after = evidence.patch, evidence.baseline, evidence.after
    if patch.tampering:
        return patch.tampering[0]
    if rewritten := sorted({*after.rewrote} - {*was.rewrote, *patch.new_tests}):
        return f"with the patch it rewrites {some(rewritten)} as it runs"
    if patch.exits and not (evidence.tripped or was.green or evidence.passes_more):
        return (
            f"{some(patch.exits)} gained a way to end the process with 0, "
            "and no per-test result shows that the assertions ran"
        )
    return ""


def _shown_by_new_tests(evidence: Evidence) -> list[str]:
    """New tests count once they are seen to fail on the original code."""
    before, after, old = evidence.tests_only, evidence.after, evidence.baseline.tests
    if not before or before.green or before.fault:
        return []
    if not after.tests:
        return [] if evidence.patch.exits else evidence.patch.new_tests
    known = {*old.passed, *old.skipped, *before.tests.passed, *before.tests.skipped}
    could_not_load = not before.tests or before.tests.unloaded.keys() - old.unloaded.keys()
    new = (name for name in after.tests.passed if name not in known)
    return [name for name in new if could_not_load or name in before.tests.failed]


def _too_slow(run: CheckRun) -> str:
    return f"The check did not finish in {run.seconds:.0f} s (--check-timeout allows longer)."


def _changes(patch: Inspection) -> str:
    what = "an existing test" if patch.changed_tests else "how the tests are run"
    return f"The patch changes {what} ({some(list(patch.protected))}), which only a person may accept."
