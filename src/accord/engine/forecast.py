"""A dry run: what would go to whom, at what likely cost, and at worst."""

from collections.abc import Sequence
from typing import Any

from accord.domain.results import DryRun, Limits, PlannedCall
from accord.engine.asks import Ask
from accord.engine.costs import likely_usage, worst_cost
from accord.engine.kinds import Kind, Q, S
from accord.reports.text import dollars
from accord.screening.notes import report_screening
from accord.workers.base import Worker
from accord.workers.limits import CHARS_PER_TOKEN


def planned(ask: Ask[Any], more_chars: int = 0, reply_chars: int = 0) -> PlannedCall:
    """`more_chars` stands for what earlier seats will have added to the brief."""
    chars = len(ask.shared) + len(ask.lens) + len(ask.brief) + more_chars
    return PlannedCall(
        seat=ask.seat,
        chars=chars,
        shared=len(ask.shared),
        prefer=ask.prefer,
        access=ask.access,
        reply_chars=reply_chars,
    )


def dry_run(kind: Kind[Q, S], request: Q, workers: Sequence[Worker], limits: Limits) -> S:
    calls = kind.forecast(request, [worker.info for worker in workers])
    _price(calls, workers)
    costs = [call.cost_usd for call in calls]
    total = None if None in costs else round(sum(cost or 0 for cost in costs), 6)
    material = [document.name for document in request.context.documents]
    result = kind.blank()
    result.parent = request.parent
    result.reason, result.cost_usd = "Dry run: nothing was sent or stored.", 0.0
    result.dry_run = DryRun(calls=calls, material=material, limits=limits, cost_usd=total)
    result.dry_run.worst_usd = _worst(calls, workers, limits)
    result.notes = [f"Not read: {unread.name} ({unread.reason})." for unread in request.context.unread]
    report_screening(request.context, result)
    if len(workers) > 1:
        names = ", ".join(worker.info.name for worker in workers)
        result.notes.append(f"Added seats, fallbacks and spares may go to any of: {names}.")
    if any(worker.info.placeholder for worker in workers):
        result.notes.append("No model would be consulted: the mock worker's replies are placeholders.")
    result.notes += _unheld(workers)
    result.warnings = _too_long(calls, workers)
    if (total or 0) > limits.max_cost or _largest_reservation(calls, workers) > limits.max_cost:
        result.warnings.append(f"The run is likely to reach its cap of {dollars(limits.max_cost)}.")
    result.notes[:0] = result.warnings
    return result


def _price(calls: Sequence[PlannedCall], workers: Sequence[Worker]) -> None:
    cached: set[tuple[str, str, int]] = set()
    for call in calls:
        worker = workers[call.prefer % len(workers)]
        material = (worker.info.name, call.access, call.shared)
        call.worker = worker.info.name
        call.cost_usd = likely_usage(
            worker, call.chars, call.access, call.shared * (material in cached), call.reply_chars
        ).cost_usd
        call.worst_usd = worst_cost(worker, call.chars, call.access)
        cached.add(material)


def _worst(calls: Sequence[PlannedCall], workers: Sequence[Worker], limits: Limits) -> float | None:
    """Every call that the run may make is as dear as the dearest, since any seat can fall to any worker."""
    longest = {call.access: call for call in sorted(calls, key=lambda call: call.chars)}.values()
    costs = [worst_cost(worker, call.chars, call.access) for call in longest for worker in workers]
    if None in costs:
        return None
    return round(min(limits.max_cost, limits.max_calls * max(filter(None, costs), default=0)), 6)


def _largest_reservation(calls: Sequence[PlannedCall], workers: Sequence[Worker]) -> float:
    """A request is sent only if the cap covers about twice its likely input."""
    doubled = (likely_usage(workers[call.prefer % len(workers)], 2 * call.chars) for call in calls)
    return max((usage.cost_usd or 0 for usage in doubled), default=0)


def _too_long(calls: Sequence[PlannedCall], workers: Sequence[Worker]) -> list[str]:
    tokens = max((call.chars for call in calls), default=0) // CHARS_PER_TOKEN
    return [
        f"A brief of about {tokens:,} tokens cannot fit the window of {info.name} ({info.window:,} tokens)."
        for info in (worker.info for worker in workers)
        if info.window and tokens > info.window
    ]


def _unheld(workers: Sequence[Worker]) -> list[str]:
    return [
        f"{worker.info.name} takes no budget, so a call in flight can pass --max-cost."
        for worker in workers
        if worker.info.spending == "estimate" and worker.price(1, 1)
    ] + [worker.info.note for worker in workers if worker.info.note]
