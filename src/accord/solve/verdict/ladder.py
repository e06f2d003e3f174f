"""When a failure has earned the next rung, who fills it, and which attempt a run ends on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from accord.domain.patches import Outcome, Verdict
from accord.domain.profile import Profile
from accord.solve.results import Rung, SolveRequest, Try

RUNGS: tuple[Rung, ...] = ("solo", "retry", "fresh")
GREEN: tuple[Outcome, ...] = ("verified", "suspect", "harmless", "unchecked")
_NO_FURTHER_RUNG: tuple[Outcome, ...] = (*GREEN, "changes_tests", "asked", "gave_up")
_BEST_FIRST: tuple[Outcome, ...] = (
    *GREEN,
    *("changes_tests", "asked", "partial", "gave_up", "failed", "unearned", "no_change"),
)


class Climb(NamedTuple):
    rung: Rung
    trigger: str


def next_rung(attempts: Sequence[Try]) -> Climb | None:
    if not attempts:
        return Climb("solo", "")
    if _settled(attempts) or len(attempts) >= len(RUNGS):
        return None
    streak = "Two failures in a row. " if len(attempts) > 1 else ""
    return Climb(RUNGS[len(attempts)], streak + attempts[-1].check.reason)


def earns_panel(attempts: Sequence[Try]) -> bool:
    """Whether the climb ran out of rungs, and did not end on an answer."""
    return attempts[-1].rung == "fresh" and not _settled(attempts)


def panel_trigger(request: SolveRequest, attempts: Sequence[Try]) -> str:
    """What has earned the panel, if anything has."""
    if request.earlier:
        return f"Run {request.origin} failed at every rung."
    if request.full:
        return "--full declares the change high-risk."
    return (
        f"A fresh start failed too. {attempts[-1].check.reason}"
        if request.escalate and earns_panel(attempts)
        else ""
    )


def review_trigger(request: SolveRequest, green: Try, *, reviewed: bool) -> str:
    """What has earned this patch the three review seats, if anything has."""
    triggers = {
        "A repair that a review or an audit asked for is reviewed afresh.": reviewed,
        green.check.reason: green.check.outcome in ("harmless", "unchecked"),
        "--thrifty always reviews.": request.thrifty,
        "The panel's patch is always reviewed.": green.rung == "panel",
    }
    return next((trigger for trigger, holds in triggers.items() if holds), "")


def ends_the_climb(verdict: Verdict) -> bool:
    """Whether another attempt could only repeat what is now a matter for an examiner or a person."""
    return verdict.outcome in _NO_FURTHER_RUNG or verdict.unrelated


def _settled(attempts: Sequence[Try]) -> bool:
    return ends_the_climb(attempts[-1].check)


def worker_order(prices: Mapping[str, float | None], profile: Profile | None, *, thrifty: bool) -> list[str]:
    """`prices` has the workers as the user listed them, strongest first."""
    names = list(prices)
    if profile and (learned := [n for n in (profile.thrifty if thrifty else profile.workers) if n in prices]):
        return learned if thrifty else list(dict.fromkeys([*learned, *names]))
    if not thrifty:
        return names
    # Where a price is unknown, the weakest is taken to be the cheapest.
    cheapest = names[-1] if None in prices.values() else min(reversed(names), key=lambda n: prices[n] or 0)
    rising = names[names.index(cheapest) :: -1]
    return list(dict.fromkeys([*rising[: len(RUNGS) - 1], names[0]]))


def seat_for(rung: Rung, attempts: Sequence[Try], workers: Sequence[str], *, thrifty: bool = False) -> int:
    """The worker to ask first: the same one for a retry, else the next not yet tried, else the strongest."""
    tried = [attempt.worker for attempt in attempts]
    if rung == "retry" and not thrifty and tried[-1] in workers:
        return workers.index(tried[-1])
    strongest = len(workers) - 1 if thrifty else 0
    return next((place for place, name in enumerate(workers) if name not in tried), strongest)


def best(attempts: Sequence[Try]) -> Try:
    """The attempt that a run ends on. Among equals, the one that fixes most, and then the latest."""
    if attempts[-1].check.unrelated:
        return attempts[-1]
    return min(reversed(attempts), key=lambda a: (_BEST_FIRST.index(a.check.outcome), -len(a.check.fixed)))


def last_resort(attempts: Sequence[Try]) -> Try:
    """Where repairs stop: the latest patch that passes, which is the one that a person can act on."""
    passing = (each for each in reversed(attempts) if each.check.outcome in (*GREEN, "changes_tests"))
    return next(passing, best(attempts))


def fit_to_accept(verdict: Verdict | None) -> bool:
    """Whether a person may want a patch that Accord would not apply by itself."""
    return verdict is not None and verdict.outcome in (*GREEN, "changes_tests", "partial")
