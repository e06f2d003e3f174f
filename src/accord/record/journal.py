"""One record while it is being written or replayed."""

import secrets
from collections.abc import Callable, Sequence
from typing import Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from accord import __version__
from accord.domain.base import Json
from accord.domain.events import Event, Listener
from accord.domain.results import Result
from accord.record.chain import Broken, link
from accord.record.ledger import Ledger
from accord.record.seal import seal

TITLE_CHARS = 120


class Journal:
    """A run's events. With no ledger it is read-only, for a replay, and any append raises `Broken`."""

    def __init__(
        self, events: Sequence[Event], ledger: Ledger | None = None, listeners: Sequence[Listener] = ()
    ) -> None:
        self.events = list(events)
        self._listeners = listeners
        self._ledger = ledger
        self._index = {(event.type, event.key): event for event in reversed(events)}

    @classmethod
    def begin(cls, ledger: Ledger, kind: str, title: str, data: Json, project: str | None) -> Self:
        title = " ".join(title.split())[:TITLE_CHARS]
        start = {"kind": kind, "title": title, "accord": __version__, **data}
        event, body = link(secrets.token_hex(6), None, "started", "", start)
        ledger.begin(event, body, project)
        return cls([event], ledger)

    def follow(self, listeners: Sequence[Listener]) -> None:
        """Pass these listeners the events so far, and each later one once it is stored."""
        self._listeners = listeners
        for event in self.events:
            self._tell(event)

    @property
    def run_id(self) -> str:
        return self.events[0].run_id

    def find(self, type: str, key: str) -> Event | None:
        return self._index.get((type, key))

    def require_live(self, wanted: str) -> Ledger:
        if self._ledger is None:
            raise Broken(f"replaying it needs {wanted}, which it does not hold")
        return self._ledger

    def append(self, type: str, key: str, data: Json) -> Event:
        return self._write(type, key, data, self.require_live(f"{type} {key}").append)

    def reopen(self, data: Json) -> None:
        self._write("resumed", "", data, self.require_live("a resumption").reopen)

    def finish(self, result: Result, key: Ed25519PrivateKey, report: Json | None = None) -> None:
        ledger = self.require_live("a result")
        data = {"result": result.to_json(), **({"report": report} if report else {})}
        self._write("finished", "", data, lambda last, body: ledger.finish(last, body, seal(last, key)))

    def _write(self, type: str, key: str, data: Json, store: Callable[[Event, bytes], None]) -> Event:
        event, body = link(self.run_id, self.events[-1], type, key, data)
        store(event, body)
        self.events.append(event)
        self._index.setdefault((event.type, event.key), event)
        self._tell(event)
        return event

    def _tell(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
