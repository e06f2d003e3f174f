"""A dry run: what would go to whom, at what estimated cost."""

from collections.abc import Sequence
from typing import Any

from accord.domain.results import DryRun, Limits, PlannedCall
from accord.engine.asks import Ask
from accord.engine.budget import estimate
from accord.engine.kinds import Kind, Q, S
from accord.screening.notes import report_screening
from accord.workers.base import Worker


def planned(ask: Ask[Any], more_chars: int = 0) -> PlannedCall:
    """`more_chars` stands for what earlier seats will have added to the brief."""
    chars = len(ask.shared) + len(ask.lens) + len(ask.brief) + more_chars
    return PlannedCall(seat=ask.seat, chars=chars, prefer=ask.prefer, access=ask.access)


def dry_run(kind: Kind[Q, S], request: Q, workers: Sequence[Worker], limits: Limits) -> S:
    calls = kind.forecast(request, [worker.info.name for worker in workers])
    for call in calls:
        worker = workers[call.prefer % len(workers)]
        call.worker, call.cost_usd = worker.info.name, estimate(worker, call.chars).cost_usd
    costs = [call.cost_usd for call in calls]
    total = None if None in costs else round(sum(cost or 0 for cost in costs), 6)
    material = [document.name for document in request.context.documents]
    result = kind.blank()
    result.parent = request.parent
    result.reason, result.cost_usd = "Dry run: nothing was sent or stored.", 0.0
    result.dry_run = DryRun(calls=calls, material=material, limits=limits, cost_usd=total)
    result.notes = [f"Not read: {unread.name} ({unread.reason})." for unread in request.context.unread]
    report_screening(request.context, result)
    if len(workers) > 1:
        names = ", ".join(worker.info.name for worker in workers)
        result.notes.append(f"Added seats, fallbacks and spares may go to any of: {names}.")
    if any(worker.info.placeholder for worker in workers):
        result.notes.append("No model would be consulted: the mock worker's replies are placeholders.")
    return result
