"""All of a user's records."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from accord.config.home import data_dir
from accord.config.project import current_project
from accord.domain.base import Json
from accord.domain.errors import Refused, StorageError
from accord.domain.events import Event
from accord.record.chain import Broken
from accord.record.database import Database
from accord.record.owner import is_alive, pid_of, this_process
from accord.record.records import Record, parse_event
from accord.record.seal import Seal
from accord.record.side import Side

_RULING = "(SELECT title FROM runs AS rulings WHERE rulings.about = runs.id ORDER BY rulings.n DESC LIMIT 1)"
_COLUMNS = f"id, kind, title, started, status, calls, cost_usd, owner, parent, project, about, {_RULING}"
_FILTERS = {
    "kind": "kind = ?",
    "status": "coalesce(status, CASE WHEN is_alive(owner) THEN 'running' ELSE 'interrupted' END) = ?",
    "parent": "parent = ?",
    "since": "started >= ?",
    "search": "instr(casefold(title), ?)",
}


@dataclass(frozen=True)
class Entry:
    """A line of `accord log`. Besides a result's statuses, `status` may be `running` or `interrupted`."""

    run_id: str
    kind: str
    title: str
    started: str
    status: str
    calls: int | None
    cost_usd: float | None
    pid: int | None  # of the process that is running it
    parent: str | None  # the run that it replies to
    project: str | None  # the repository that it was made in
    about: str | None  # for a ruling, the run that it rules on
    ruling: str | None  # the latest ruling on it, such as "Approved by NAME"


def ledger_path() -> Path:
    return data_dir() / "ledger.sqlite"


class Ledger:
    def __init__(self) -> None:
        self._db = Database(ledger_path())
        self._db.define(casefold=str.casefold, is_alive=is_alive)
        self.side = Side(self._db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def begin(self, first: Event, body: bytes, project: str | None) -> None:
        start = first.data
        with self._db.transaction():
            self._db.query(
                "INSERT INTO runs (id, kind, title, started, about, owner, parent, project) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(first.run_id, start["kind"], start["title"], first.at, start.get("about"), this_process()),
                *(start.get("request", {}).get("parent"), project),
            )
            self.append(first, body)

    def append(self, event: Event, body: bytes) -> None:
        self._db.query(
            "INSERT INTO events VALUES (?, ?, ?, ?)", event.run_id, event.seq, body.decode(), event.hash
        )

    def finish(self, last: Event, body: bytes, seal: Seal) -> None:
        result: Json = last.data["result"]
        with self._db.transaction():
            self.append(last, body)
            self._db.query(
                "UPDATE runs SET status = ?, calls = ?, cost_usd = ?, final = ?, seal = ? WHERE id = ?",
                *(result["status"], result["calls"], result["cost_usd"], not result["resumable"]),
                *(seal.model_dump_json(), last.run_id),
            )
            self.release(last.run_id)

    def claim(self, run_id: str) -> None:
        """Become the one process that may add to this record."""
        with self._db.transaction():
            self._require_idle(run_id)
            self._db.query("UPDATE runs SET owner = ? WHERE id = ?", this_process(), run_id)

    def reopen(self, event: Event, body: bytes) -> None:
        """Go on with a run that had stopped. Its seal no longer covers it."""
        with self._db.transaction():
            self.append(event, body)
            self._db.query("UPDATE runs SET status = NULL, seal = NULL WHERE id = ?", event.run_id)

    def release(self, run_id: str) -> None:
        self._db.query("UPDATE runs SET owner = NULL WHERE id = ?", run_id)

    def find(self, run: str, kind: str | None = None, *, everywhere: bool = False) -> str:
        """The id that an id, a prefix or `last` stands for.

        Inside a repository, `last` is that project's last run; with `kind`, its last of that kind.
        """
        prefix = run.strip().lower()
        if prefix == "last":
            project = "" if everywhere else current_project()
            rows = self._latest("id", 1, ["about IS NULL"], project, kind=kind)
            if project and not rows:
                raise Refused(
                    f"No {kind or 'run'} matches 'last' in the project {project}. `accord log --all` lists every run."
                )
        elif prefix.isascii() and prefix.isalnum():
            rows = self._db.query(
                "SELECT id FROM runs WHERE id >= ? AND id < ? LIMIT 2", prefix, f"{prefix}~"
            )
        else:
            rows = []
        if len(rows) != 1:
            raise Refused(
                f"{'More than one' if rows else 'No'} run matches {run!r}. `accord log` lists them."
            )
        return str(rows[0][0])

    def read(self, run: str) -> Record:
        """The record as stored. Raises `Broken` if it cannot be parsed; `Record.check` tests the rest."""
        with self._db.transaction("DEFERRED"):
            run_id = self.find(run)
            rows = self._db.query("SELECT body, hash FROM events WHERE run_id = ? ORDER BY seq", run_id)
            seals = self._db.query("SELECT seal FROM runs WHERE id = ?", run_id)
        try:
            ((seal,),) = seals
            events = [_event(*row) for row in rows]
            return Record(events, Seal.model_validate_json(seal) if seal else None)
        except (ValueError, TypeError) as error:
            raise Broken("its stored text is damaged") from error

    def record(self, run: str) -> Record:
        """The record, known to be whole."""
        try:
            record = self.read(run)
            record.check()
        except Broken as error:
            raise StorageError(f"The record of run {run} in {ledger_path()} is damaged: {error}.") from error
        return record

    def since(self, run_id: str, seq: int) -> list[Event]:
        """The events after `seq`, unchecked, for following a run that another process writes."""
        sql = "SELECT body, hash FROM events WHERE run_id = ? AND seq > ? ORDER BY seq"
        return [_event(*row) for row in self._db.query(sql, run_id, seq)]

    def entry(self, run: str) -> Entry:
        return _entry(*self._db.query(f"SELECT {_COLUMNS} FROM runs WHERE id = ?", self.find(run))[0])

    def entries(self, limit: int, project: str = "", **filters: str | None) -> list[Entry]:
        """The latest runs, of one project if it is named, that pass the given `_FILTERS`."""
        return [_entry(*row) for row in self._latest(_COLUMNS, min(limit, 2**62), [], project, **filters)]

    def _latest(
        self, columns: str, limit: int, tests: list[str], project: str, **filters: str | None
    ) -> list[Any]:
        given = {name: value for name, value in filters.items() if value is not None}
        where = " AND ".join([*tests, *(_FILTERS[name] for name in given), "1"])
        select, values = f"SELECT n, {columns} FROM runs WHERE {where}", list(given.values())
        if project:
            # Two reads of the index, each already in order. A run whose project is unknown is shown everywhere.
            select = f"{select} AND project = ? UNION ALL {select} AND project IS NULL"
            values = [*values, project, *values]
        return [row[1:] for row in self._db.query(f"{select} ORDER BY n DESC LIMIT ?", *values, limit)]

    def linked(self, run_id: str) -> list[str]:
        return [row[0] for row in self._db.query("SELECT id FROM runs WHERE about = ? ORDER BY n", run_id)]

    def any_began_with(self, text: str) -> bool:
        """Whether any run's first event, which has its request, holds this text."""
        first = "SELECT body FROM events WHERE run_id = runs.id AND seq = 0"
        return bool(self._db.query(f"SELECT 1 FROM runs WHERE instr(({first}), ?) LIMIT 1", text))

    def delete(self, run_id: str) -> None:
        """Erase a run, the rulings linked to it, and what was kept beside them."""
        with self._db.transaction():
            self._require_idle(run_id)
            self._db.query("DELETE FROM runs WHERE id = ? OR about = ?", run_id, run_id)
            self.side.remove_run(run_id)
        # The write-ahead log still holds the old pages.
        self._db.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def _require_idle(self, run_id: str) -> None:
        if pid := self.entry(run_id).pid:
            raise Refused(f"Run {run_id} is still running, in process {pid}.")


def record_of(run: str) -> Record:
    with Ledger() as ledger:
        return ledger.record(run)


def _event(body: str, hash: str) -> Event:
    return parse_event({**json.loads(body), "hash": hash})


def _entry(*row: Any) -> Entry:
    run_id, kind, title, started, status, calls, cost_usd, owner, parent, project, about, ruling = row
    if not all(isinstance(text, str) for text in row[:4]):
        raise StorageError(f"The list of runs in the ledger {ledger_path()} is damaged.")
    pid = pid_of(owner) if is_alive(owner) else None
    status = status or ("running" if pid else "interrupted")
    ruling = ruling and str(ruling).partition(": ")[0]
    return Entry(run_id, kind, title, started, status, calls, cost_usd, pid, parent, project, about, ruling)
