"""A whole record, and its exported form."""

import json
from dataclasses import dataclass, fields

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.domain.events import FORMAT, Event
from accord.record.chain import Broken, check_chain
from accord.record.seal import Seal, check_seal

_EVENT_SHAPE = {field.name: str for field in fields(Event)} | {"seq": int, "data": dict}


@dataclass(frozen=True)
class Record:
    events: list[Event]
    seal: Seal | None  # None while the run goes on, and after a crash

    @property
    def run_id(self) -> str:
        return self.events[0].run_id

    @property
    def start(self) -> Json:
        """The kind, request, workers and limits that the run began with."""
        return self.events[0].data

    @property
    def kind(self) -> str:
        return str(self.start["kind"])

    @property
    def parent(self) -> str | None:
        parent: str | None = self.start.get("request", {}).get("parent")
        return parent

    @property
    def result(self) -> Json | None:
        last = self.events[-1]
        return last.data["result"] if last.type == "finished" else None

    @property
    def final(self) -> bool:
        return self.result is not None and not self.result["resumable"]

    def check(self) -> None:
        """Raise `Broken` unless the chain is whole and the seal, where there is one, covers all of it."""
        check_chain(self.events)
        if self.seal:
            check_seal(self.seal, self.events[-1])

    def export(self) -> str:
        seal = self.seal.to_json() if self.seal else None
        whole = {"format": FORMAT, "events": [vars(event) for event in self.events], "seal": seal}
        return json.dumps(whole, indent=1) + "\n"


def parse_record(data: bytes) -> Record:
    """Read an export. An extra or repeated key would not be covered by the seal, so it is a fault."""
    try:
        whole = json.loads(data, object_pairs_hook=_without_repeats)
        if set(whole) != {"format", "events", "seal"} or type(whole["format"]) is not int:
            raise Broken("it is not laid out as an Accord record")
        if whole["format"] != FORMAT:
            raise Broken(f"it claims format {whole['format']}, and this Accord reads format {FORMAT}")
        seal = None if whole["seal"] is None else Seal.model_validate(whole["seal"])
        return Record([parse_event(event) for event in whole["events"]], seal)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise Broken("it is cut short, or is not an Accord record") from error


def parse_event(event: Json) -> Event:
    if {name: type(value) for name, value in event.items()} != _EVENT_SHAPE:
        raise Broken("an event's fields were altered")
    return Event(**event)


def require_sealed(record: Record) -> Seal:
    if record.seal is None:
        run = record.run_id
        raise Refused(f"Run {run} has not ended, so it has no seal. `accord resume {run}` goes on with it.")
    return record.seal


def _without_repeats(pairs: list[tuple[str, object]]) -> Json:
    found = dict(pairs)
    if len(found) != len(pairs):
        raise Broken("an object repeats a key")
    return found
