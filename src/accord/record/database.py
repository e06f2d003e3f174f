"""The SQLite file: opening, numbered migrations, transactions, and errors in plain words."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from accord.domain.errors import StorageError

MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_SECONDS = 60

_REMEDIES = {
    "SQLITE_FULL": "Free some disk space; `accord resume` then goes on from what was stored.",
    "SQLITE_IOERR": "Check the disk and its free space; `accord resume` then goes on from what was stored.",
    "SQLITE_BUSY": "Another program has held it locked for a minute.",
    "SQLITE_CORRUPT": "It was left as it is. Restore it, or move it away to start a new one.",
    "SQLITE_NOTADB": "It was left as it is. Restore it, or move it away to start a new one.",
}


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                # Records hold the user's text, and SQLite gives its side files this file's mode.
                path.touch(mode=0o600)
            self._db = sqlite3.connect(_uri(path), uri=True, timeout=BUSY_SECONDS, isolation_level=None)
            self._configure()
            self._migrate()

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """Never await inside one: runs of one process share the connection."""
        with self._explained(), self._db:
            self._db.execute(f"BEGIN {mode}")
            yield

    def define(self, **functions: Callable[[Any], Any]) -> None:
        """Make functions of one argument callable from SQL."""
        for name, function in functions.items():
            self._db.create_function(name, 1, function)

    def close(self) -> None:
        self._db.close()

    def _configure(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # SQLite does not wait its turn when several processes first switch a file to WAL.
                if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        for pragma in ("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
            self._db.execute(f"PRAGMA {pragma}")

    def _migrate(self) -> None:
        scripts = sorted(MIGRATIONS.glob("*.sql"))
        if self._version() == len(scripts):
            return
        if frozen := not os.access(self.path, os.W_OK) or _is_frozen(self.path):
            self._copy_into_memory()
        with self.transaction():
            if self._version() > len(scripts):
                raise StorageError(
                    f"The ledger {self.path} was written by a newer Accord. Upgrade to open it."
                )
            for script in scripts[self._version() :]:
                for statement in _statements(script.read_text(encoding="utf-8")):
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {len(scripts)}")
        self._db.execute(f"PRAGMA query_only = {frozen}")

    def _copy_into_memory(self) -> None:
        """An older ledger that cannot be written, such as a backup, is upgraded there for reading."""
        with closing(self._db) as stored:
            self._db = sqlite3.connect(":memory:", isolation_level=None)
            stored.backup(self._db)

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:  # the last, for a garbled schema
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            remedy = _REMEDIES.get(code, "ACCORD_HOME names another home.")
            raise StorageError(f"Cannot use the ledger {self.path}: {error}. {remedy}") from error


def _uri(path: Path) -> str:
    return path.absolute().as_uri() + "?immutable=1" * _is_frozen(path)


def _is_frozen(path: Path) -> bool:
    """In a read-only folder, such as a backup, SQLite cannot make the side files that it needs even to read."""
    return not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and a migration must share a transaction with its number."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
