"""Keeping this machine's ledger in step with records that other machines hold too."""

import contextlib

from accord.domain.errors import Refused
from accord.domain.events import Event
from accord.record.chain import canonical
from accord.record.ledger import Ledger
from accord.record.records import Record
from accord.record.seal import Seal
from accord.record.served import mark_served


def adopt(ledger: Ledger, record: Record, project: str | None) -> None:
    """Afterwards the ledger's copy starts with all of `record`. A longer copy of the same chain is kept as it is.

    Raises `Broken` if the record is not whole, and `Refused` if a live process is writing that run.
    """
    record.check()
    held: list[Event] = []
    with contextlib.suppress(Refused):
        held = ledger.read(record.run_id).events
    if any(ours.hash != theirs.hash for ours, theirs in zip(held, record.events, strict=False)):
        if held[0].hash != record.events[0].hash:
            raise Refused(f"The ledger holds another run with the id {record.run_id}.")
        ledger.delete(record.run_id)  # this machine went on after it had lost the task
        held = []
    mark_served(ledger, record.run_id)
    if held:
        ledger.claim(record.run_id)
    for event in record.events[len(held) :]:
        body = canonical({name: value for name, value in vars(event).items() if name != "hash"})
        if event.seq == 0:
            ledger.begin(event, body, project)
        elif event is record.events[-1] and record.seal:
            ledger.finish(event, body, record.seal)
        else:
            (ledger.reopen if event.type == "resumed" else ledger.append)(event, body)
    ledger.release(record.run_id)


class ServingLedger(Ledger):
    """It stores a run's end only once the server has it, so no task is ever finished on two machines."""

    ending: tuple[Event, bytes, Seal] | None = None

    def finish(self, last: Event, body: bytes, seal: Seal) -> None:
        self.ending = last, body, seal

    def store_ending(self) -> None:
        if self.ending:
            super().finish(*self.ending)
            self.ending = None
