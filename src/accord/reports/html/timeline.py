"""A record's calls, steps and escalations, placed on one clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from accord.domain.events import Event
from accord.record.accounts import workers_in
from accord.reports.blocks import Tone
from accord.reports.progress import seat_of
from accord.reports.text import dollars, shortened

_STAGES = {"frame": "framing", "blind": "blind round", "validate": "validation", "cross": "cross-examination"}


@dataclass
class Span:
    """One call to a worker, or one of Accord's own steps."""

    name: str
    stage: str
    by: str
    start: float
    seconds: float = 0
    cost: str = ""
    trouble: str = "No end was recorded."
    tone: Tone = "warn"


@dataclass(frozen=True)
class Mark:
    """An escalation with its trigger, or a resumption."""

    name: str
    why: str


@dataclass(frozen=True)
class Timeline:
    rows: list[Span | Mark]
    seconds: float


def timeline_of(events: Sequence[Event]) -> Timeline:
    rows: list[Span | Mark] = []
    flying: dict[tuple[str, int | None], Span] = {}
    models, now = {name: info.model for name, info in workers_in(events).items()}, 0.0
    for now, event in _clocked(events):
        data = event.data
        if event.type in ("called", "began"):
            flying[event.key, data.get("attempt")] = span = _begun(event, now, models)
            rows.append(span)
        elif event.type in ("replied", "failed", "lost", "step"):
            if ended := flying.pop((event.key, data.get("attempt")), None):
                _end(ended, event, now)
        elif event.type == "escalated":
            rows.append(Mark(f"Escalated to {data['to']}", data["trigger"]))
        elif event.type == "resumed":
            rows.append(
                Mark("Resumed", f"on {event.at[:10]} at {event.at[11:16]} UTC; the pause is not drawn")
            )
    return Timeline(rows, now)


def _clocked(events: Sequence[Event]) -> Iterator[tuple[float, Event]]:
    """Seconds of running. A night's pause would leave no width for the calls, and a clock can be set back."""
    now, before = 0.0, datetime.fromisoformat(events[0].at)
    for event in events:
        at = datetime.fromisoformat(event.at)
        if event.type != "resumed":
            now += max(0, (at - before).total_seconds())
        before = at
        yield now, event


def _begun(event: Event, now: float, models: dict[str, str]) -> Span:
    if event.type == "began":
        return Span(event.data["label"], "", "Accord itself", now)
    stage, round, *_ = event.key.split("/")
    spare = ", as a spare for an overdue call" if event.data["spare"] else ""
    stage = _STAGES.get(stage, stage) + ("" if round == "1" else f" {round}")
    return Span(seat_of(event), stage, shortened(models[event.data["worker"]], 60) + spare, now)


def _end(span: Span, event: Event, now: float) -> None:
    data = event.data
    cost = (data.get("usage") or {}).get("cost_usd")
    span.seconds, span.cost = now - span.start, dollars(cost) if cost else ""
    if event.type == "failed":
        span.trouble, span.tone = f"Failed ({data['fault'].replace('_', ' ')}): {data['message']}.", "bad"
    elif event.type == "lost":
        span.trouble = "Abandoned or outrun, so it has no say."
    else:
        span.trouble, span.tone = "", ""
