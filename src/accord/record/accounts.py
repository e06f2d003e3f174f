"""What a run cost and who worked on it, read from its events."""

from collections.abc import Sequence

from accord.domain.events import Event
from accord.domain.results import Result
from accord.domain.workers import Usage, WorkerInfo


def workers_in(events: Sequence[Event]) -> dict[str, WorkerInfo]:
    """Every worker that was named, at the start or on a resume."""
    named = (event.data["workers"] for event in events if event.type in ("started", "resumed"))
    return {info["name"]: WorkerInfo.model_validate(info) for infos in named for info in infos}


def calls_in(events: Sequence[Event]) -> int:
    return sum(event.type == "called" for event in events)


def usages_in(events: Sequence[Event]) -> list[Usage]:
    """A call that a crash cut off has no ending, and may well have been billed, so its estimate stands."""
    latest = {
        (event.key, event.data["attempt"]): event.data["estimate" if event.type == "called" else "usage"]
        for event in events
        if event.type in ("called", "replied", "failed", "lost")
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
    notes = [*_standing(result.workers), *result.notes, *_incidents(events), *_left_running(events)]
    result.notes = list(dict.fromkeys(notes))


def shortfall_of(replied: Event) -> str:
    """Why a reply counts for less than the user asked for, or "" if it does not."""
    data, seat = replied.data, replied.key.split("/")[2]
    if data.get("outran"):
        return (
            f"{data['worker']} filled the {seat} seat in place of {data['meant_for']}, which was only slow."
        )
    if data.get("lost_tools"):
        return f"{data['worker']} lost its tools in the {seat} seat: {data['lost_tools']}."
    return ""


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
        elif event.type == "lost" and data["estimated"]:
            notes.append("Calls that were abandoned are counted at an estimated cost.")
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
