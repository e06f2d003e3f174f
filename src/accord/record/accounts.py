"""What a run cost and who worked on it, read from its events."""

from collections.abc import Sequence

from accord.domain.events import Event
from accord.domain.results import Result
from accord.domain.workers import Usage, WorkerInfo

_USAGE_IN = {"called": "estimate", "turn": "estimate", "replied": "usage", "failed": "usage", "lost": "usage"}


def workers_in(events: Sequence[Event]) -> dict[str, WorkerInfo]:
    """Every worker that was named, at the start or on a resume."""
    named = (event.data["workers"] for event in events if event.type in ("started", "resumed"))
    return {info["name"]: WorkerInfo.model_validate(info) for infos in named for info in infos}


def calls_in(events: Sequence[Event]) -> int:
    return sum(event.type == "called" for event in events)


def usages_in(events: Sequence[Event]) -> list[Usage]:
    """A call that a crash cut off has no ending, so its turns and its last reservation stand."""
    latest = {
        (event.key, event.data["attempt"]): event.data[_USAGE_IN[event.type]]
        for event in events
        if event.type in _USAGE_IN
    }
    return [Usage.model_validate(usage) for usage in latest.values() if usage]


def settle(result: Result, events: Sequence[Event]) -> None:
    usages = usages_in(events)
    costs = [usage.cost_usd for usage in usages]
    result.calls = calls_in(events)
    result.cost_usd = None if None in costs else round(sum(cost or 0 for cost in costs), 6)
    result.input_tokens = sum(usage.input_tokens for usage in usages)
    result.output_tokens = sum(usage.output_tokens for usage in usages)
    replied = {event.data["worker"] for event in events if event.type == "replied"}
    result.workers = [info for name, info in sorted(workers_in(events).items()) if name in replied]
    result.notional = any(info.billing == "subscription" for info in result.workers)
    result.warnings = _warnings(events)
    notes = [*_standing(result.workers), *result.notes, *_incidents(events), *_left_running(events)]
    result.notes = list(dict.fromkeys([*result.warnings, *notes]))


def shortfall_of(replied: Event) -> str:
    """Why a reply counts for less than the user asked for, or "" if it does not."""
    return _stand_in(replied) if replied.data.get("outran") else _tools_lost(replied)


def _warnings(events: Sequence[Event]) -> list[str]:
    """Each seat that did not get the worker, or the tools, that it was meant to have."""
    replies = sorted((event for event in events if event.type == "replied"), key=lambda event: event.key)
    sentences = (sentence for event in replies for sentence in (_stand_in(event), _tools_lost(event)))
    return list(dict.fromkeys(filter(None, sentences)))


def _stand_in(replied: Event) -> str:
    data, seat = replied.data, replied.key.split("/")[2]
    if not (meant_for := data.get("meant_for")):
        return ""
    why = "was slow and had not failed (name it alone to wait for it)" if data["outran"] else "failed"
    return f"{data['worker']} filled the {seat} seat in place of {meant_for}, which {why}."


def _tools_lost(replied: Event) -> str:
    why, seat = replied.data.get("lost_tools"), replied.key.split("/")[2]
    return f"{replied.data['worker']} lost its tools in the {seat} seat: {why}." if why else ""


def _standing(workers: Sequence[WorkerInfo]) -> list[str]:
    notes = []
    if any(info.placeholder for info in workers):
        where = " for some seats" * (len(workers) > 1)
        notes.append(f"No model was consulted{where}: the mock worker's replies are placeholders.")
    if any(info.isolation == "claimed" for info in workers):
        notes.append("Isolation between seats is the host's claim; Accord could not enforce it.")
    return notes


def _incidents(events: Sequence[Event]) -> list[str]:
    filled = {event.key: event.data["worker"] for event in events if event.type == "replied"}
    notes = []
    for event in events:
        data = event.data
        if event.type in ("replied", "failed") and data.get("remark"):
            notes.append(data["remark"])
        if event.type in ("started", "resumed"):
            notes += [info["note"] for info in data["workers"] if info.get("note")]
            notes += [f"{name} could not work: {why}." for name, why in data["unable"].items()]
        elif event.type == "failed" and filled.get(event.key, data["worker"]) != data["worker"]:
            notes.append(f"{filled[event.key]} stood in for {data['worker']}: {data['message']}.")
        elif event.type == "called" and data["spare"]:
            notes.append(f"A spare call on {data['worker']} was started for an overdue {data['seat']} seat.")
        if event.type in ("replied", "failed", "lost") and data.get("estimated"):
            notes.append(
                "Requests that were abandoned, or that the server did not count, are at an estimated cost."
            )
    return notes


def _left_running(events: Sequence[Event]) -> list[str]:
    """An agent that Accord cannot stop outlives the run, unless its host has collected or stopped it."""
    unstoppable = {name for name, info in workers_in(events).items() if not info.stoppable}
    calls = [event for event in events if event.type in ("called", "replied", "failed")]
    latest = {
        (event.key, event.data["attempt"]): event for event in calls if event.data["worker"] in unstoppable
    }
    return [
        f"Unresolved housekeeping: a {event.data['worker']} agent for {event.key} may be running, "
        "and is not known to be archived."
        for event in latest.values()
        if event.type == "called" or event.data.get("fault") == "timeout"
    ]
