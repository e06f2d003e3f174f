"""What differs between two runs of the check, and what the first says of the next."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable

from accord.checks.output import machine_trouble
from accord.domain.checks import CheckRun
from accord.domain.patches import Verdict

THE_CHECK = "the check as a whole"
FIRST_LIMIT = 1800.0  # seconds, where no baseline has been timed
TIMES_BASELINE = 5
LEAST_LIMIT = 30.0
UNKNOWN_LIMIT = 60.0  # after a failure that may have come early
CUT_SHORT_LIMIT = 300.0  # after one that did, and so says nothing of how long a pass takes
QUICK_SECONDS = 2.0  # a check that is over this soon gains nothing from trying the failing tests first

_CUT_SHORT = re.compile(r"stopping after \d+ fail|\berror(:|\[E\d| TS\d)|ImportError while loading")


def time_limit(baseline: CheckRun) -> float:
    if baseline.timed_out:
        return FIRST_LIMIT
    if not baseline.green and (baseline.tests.unloaded or _CUT_SHORT.search(baseline.output)):
        least = CUT_SHORT_LIMIT
    else:
        least = LEAST_LIMIT if baseline.green or baseline.tests else UNKNOWN_LIMIT
    return max(least, TIMES_BASELINE * baseline.seconds)


def worth_a_trial(baseline: CheckRun) -> bool:
    """Whether to run the failing tests alone, before the whole check."""
    tests = baseline.tests
    plain = tests.failed and tests.passed and not (tests.unloaded or baseline.trouble)
    return bool(plain) and baseline.seconds > QUICK_SECONDS


def nothing_fixed_yet(baseline: CheckRun, trial: CheckRun) -> bool:
    return trial.timed_out or set(trial.tests.failed) >= set(baseline.tests.failed)


def ran_them_all(baseline: CheckRun, trial: CheckRun) -> bool:
    """A runner that cannot be told which tests to run has run the whole check."""
    return not _lost(baseline, trial)


def only_the_machine(baseline: CheckRun, after: CheckRun) -> bool:
    """Whether every failure, with the patch and without it, speaks of a fault of the machine."""
    details = filter(None, (*baseline.tests.failing.values(), *after.tests.failing.values()))
    everywhere = all(machine_trouble(1, detail) for detail in details)
    return bool(baseline.trouble and after.trouble and everywhere and not compare(baseline, after).fixed)


def compare(baseline: CheckRun, after: CheckRun) -> Verdict:
    """The outcome is still open."""
    was, now = baseline.tests, after.tests
    passed, old_passed, failing = set(now.passed), set(was.passed), now.failing
    fixed = [name for name in was.failed if name in passed]
    if passed - old_passed:
        fixed += [name for name in was.unloaded if name not in failing]
    broken = [name for name in now.failed if name in old_passed]
    broken += [name for name in now.unloaded if name not in was.unloaded]
    if not (fixed or was.failed or baseline.green) and after.green:
        fixed = [THE_CHECK]
    if not broken:  # one of several commands can break while another has old failures
        broken = [
            f"`{command}`"
            for command, code in after.codes.items()
            if code and baseline.codes.get(command) == 0
        ]
        broken = [] if failing.keys() - was.failing.keys() else broken
    if baseline.green and not (after.green or failing or broken):
        broken = [THE_CHECK]
    newly = set(broken)
    return Verdict(
        outcome="failed",
        reason="",
        passed=after.green,
        exit_code=after.code,
        fixed=fixed,
        still_failing=[name for name in failing if name not in newly],
        newly_broken=broken,
        lost=_lost(baseline, after),
    )


async def rerun_if_flaky(
    baseline: CheckRun, after: CheckRun, again: Callable[[], Awaitable[CheckRun]]
) -> CheckRun:
    """The run to judge by: `after`, or one more if something broke in it, since that may be a flaky test."""
    return await again() if compare(baseline, after).newly_broken and not after.timed_out else after


def holds_up(verdict: Verdict, after: CheckRun) -> bool:
    """Nothing broke, and whatever is still red is a named test, so the patch is worth a closer look."""
    return not (verdict.newly_broken or after.timed_out) and (after.green or bool(verdict.still_failing))


def _lost(baseline: CheckRun, after: CheckRun) -> list[str]:
    """Tests are counted by name without parameters, since those may hold a time or an address."""
    was, now = baseline.tests, after.tests
    ran, running = [*was.passed, *was.failed], {*now.passed, *now.failed}
    short = Counter(map(_family, ran)) - Counter(map(_family, running))
    lost = [name for name in ran if name not in running and (_family(name) in short or name in was.failed)]
    for name in (name for name in was.unloaded if name not in now.unloaded):
        # A plain script that Node runs as a test file registers no tests of its own.
        nothing_new = not set(now.passed) - set(was.passed) and not re.search(r"\.[cm]?js$", name)
        if name in now.skipped or (nothing_new and not now.failed.keys() - was.failed.keys()):
            lost.append(name)
    return lost


def _family(name: str) -> str:
    return re.sub(r"\[.*|\d+", "", name)
