"""A run's events as lines of progress."""

from accord.domain.base import Json
from accord.domain.events import Event
from accord.reports.text import dollars, one_line, shortened

PAYS = {
    "key": "billed to an API key",
    "subscription": "on a subscription",
    "free": "free",
    "unknown": "billing unknown",
}


def seat_of(event: Event) -> str:
    """ "blind/1/analyst/2" reads as "analyst 2"."""
    return " ".join(event.key.split("/")[2:])


def progress_line(event: Event) -> str | None:
    line = _line(event)
    return line and one_line(line)


def _line(event: Event) -> str | None:
    data, seat = event.data, seat_of(event)
    match event.type:
        case "started" | "resumed":
            found = f", found through {data['found']}" if data.get("found") else ""
            return f"Run {event.run_id} {event.type} with {', '.join(map(_worker, data['workers']))}{found}"
        case "called":
            return f"{seat}: {'overdue, so also ' if data['spare'] else ''}asking {_short(data)}"
        case "replied":
            return f"{seat}: replied in {data['seconds']:.1f} s{_so_far(data)}"
        case "activity":
            return f"{seat}: {shortened(data['text'], 100)}{_so_far(data)}"
        case "retrying":
            return f"{seat}: {_short(data)} will be asked again in {data['seconds']:.0f} s: {data['message']}"
        case "failed":
            return f"{seat}: {_short(data)} failed ({data['fault'].replace('_', ' ')}): {data['message']}"
        case "escalated":
            return f"Escalating to {data['to']}: {data['trigger']}"
        case "began":
            return str(data["label"])
    return None


def _so_far(data: Json) -> str:
    return f" ({dollars(data['so_far'])} so far)" if data.get("so_far") else ""


def _worker(info: Json) -> str:
    pays = "no model is consulted" if info.get("placeholder") else PAYS[info["billing"]]
    return f"{info['name']} ({pays})"


def _short(data: Json) -> str:
    return shortened(data["worker"], 60)
