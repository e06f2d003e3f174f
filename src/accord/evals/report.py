"""An eval: the recommendation, then the figures behind it."""

from collections.abc import Callable

from accord.batch.report import AGAIN, estimate_blocks
from accord.domain.profile import Profile
from accord.evals.results import COUNCIL, SOLO, VOTE, EvalResult, Figures, Interval, Policy
from accord.reports.blocks import Chart, Memo, Paragraph, Table, bullets
from accord.reports.plot import Plot, Series, number_of
from accord.reports.text import count, one_line

VOTE_LIMITS = (
    f"{VOTE} is the stopping and weighing rule of `decide --quick`, replayed on stored answers, with ties broken "
    "at random. It may draw as many answers as its rivals, where `decide` seats seven analysts at most. "
    "It is no measure of the whole of `decide`: replay cannot show what challenge and validation add."
)
CASCADE_LIMITS = (
    "The cascades are the order of workers in `solve`, replayed on independent first attempts. They are no "
    "measure of the whole of `solve`: replay cannot show a retry with feedback, a panel or a review. "
    "Without --escalate, `solve` stops after two workers. The first table assumes a perfect check, so it is "
    "an upper bound."
)


def memo(result: EvalResult) -> Memo:
    if not result.policies:
        page = Memo(result.reason, standing=AGAIN if result.resumable else "")
        page.add("Estimate", *estimate_blocks(result.estimate) if result.estimate else ())
        return page
    headline, _, why = result.recommendation.partition(". ")
    page = Memo(f"{headline}.", subject=result.source, standing=why)
    page.add("Policies", _table(result.policies), Paragraph(_method(result)))
    weak = [policy.weak_check for policy in result.policies if policy.weak_check]
    page.add("When a quarter of wrong patches pass the check", _table(weak))
    page.add("Paired differences", _differences(result.policies))
    page.add("Accuracy against cost", Chart(plot_of(result)))
    page.add("Profile", bullets(_learned(result, result.profile) if result.profile else []))
    page.add("What this cannot show", Paragraph(_limits(result)))
    return page


def plot_of(result: EvalResult) -> Plot:
    costs = [policy.cost for policy in result.policies]
    priced = None not in costs and any(costs)
    unit = "dollars" if result.data == "questions" else "cost, in the file's unit,"
    series = [
        Series(policy.name, [((policy.cost or 0) if priced else policy.calls, 100 * policy.accuracy)])
        for policy in result.policies
    ]
    return Plot(
        f"Accuracy on {one_line(result.source)}", f"{unit if priced else 'calls'} for one item", series
    )


def _table(policies: list[Policy]) -> Table:
    rows = [[policy.name, *_cells(policy, ""), _points(policy.versus.get(SOLO))] for policy in policies]
    return Table(["Policy", "Accuracy, %", "Calls", "Cost", "Points above solo"], rows)


def _differences(policies: list[Policy]) -> Table:
    """A cascade's only rival is solo, which the tables above have covered."""
    rows = [
        [f"{policy.name} less {other.name}", *_cells(policy.versus[other.name], "+")]
        for index, policy in enumerate(policies)
        if policy.name.startswith("accord")
        for other in policies[:index]
        if not policy.weak_check
    ]
    return Table(["Pair", "Points", "Calls", "Cost"], rows)


def _cells(figures: Figures, sign: str) -> list[str]:
    cost = "unknown"
    if figures.cost is not None and figures.cost_interval:
        cost = _spread(
            figures.cost, figures.cost_interval, lambda value: sign * (value > 0) + number_of(value)
        )
    return [
        _spread(figures.accuracy, figures.accuracy_interval, lambda value: f"{100 * value:{sign}.1f}"),
        _spread(figures.calls, figures.calls_interval, lambda value: f"{value:{sign}.1f}"),
        cost,
    ]


def _points(difference: Figures | None) -> str:
    return _cells(difference, "+")[0] if difference else ""


def _spread(value: float, interval: Interval, shown: Callable[[float], str]) -> str:
    low, high = map(shown, interval)
    return shown(value) if low == high else f"{shown(value)} ({low} to {high})"


def _method(result: EvalResult) -> str:
    intervals = "Figures are for one item, with 95% intervals."
    if not result.train:
        return f"{intervals} Nothing was learned, and all {count(result.items, 'item')} were scored."
    return (
        f"{intervals} In each of {count(result.splits, 'split')} (seed {result.seed}), everything was learned "
        f"from {count(result.train, 'item')} and scored on the other {result.items - result.train:,}."
    )


def _learned(result: EvalResult, profile: Profile) -> list[str]:
    weighed = [
        f"{name} ({profile.weights[name]:.2f})" if profile.weights else name for name in profile.workers
    ]
    lines = [f"Order{', with weights' if profile.weights else ''}: {', '.join(weighed)}."]
    if profile.thrifty:
        lines.append(f"Order with --thrifty: {', '.join(profile.thrifty)}.")
    if profile.brevity:
        lines.append(f"A reply of half the length counts {2**profile.brevity:.1f} times as much.")
    if result.calibration_error is not None:
        lines.append(f"Calibration error of the chance of being right: {result.calibration_error:.3f}.")
    if not result.profile_path:
        return [*lines, "Not saved. Add --learn to keep it."]
    verb = "decide" if profile.kind == "vote" else "solve"
    return [
        *lines,
        f"Saved as {profile.name} in {result.profile_path}. `accord {verb}` uses it when these workers are "
        f"named, or with --profile {profile.name}.",
    ]


def _limits(result: EvalResult) -> str:
    if result.data == "attempts":
        return CASCADE_LIMITS
    live = any(policy.name == COUNCIL for policy in result.policies)
    return VOTE_LIMITS + f" Only {COUNCIL} measures that: it ran live, without a profile." * live
