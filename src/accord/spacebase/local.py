"""The space that --mock uses: a SQLite file that keeps whatever it is given, as a station does."""

import json
import sqlite3
from contextlib import closing
from typing import Any

from accord.config.home import data_dir
from accord.domain.errors import StorageError
from accord.spacebase.messages import Act, Message, Page
from accord.spacebase.results import Address

PRINCIPAL = "prn_local"
SCHEMA = """
CREATE TABLE IF NOT EXISTS acts (seq INTEGER PRIMARY KEY, space TEXT, parent TEXT, act TEXT);
CREATE INDEX IF NOT EXISTS children ON acts (space, parent);
"""


class LocalSpace:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._path = data_dir() / "local-space.db"
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)

    def principal(self) -> str:
        return PRINCIPAL

    async def scan(self, parent: str, since: int = 0) -> Page:
        [(latest,)] = self._query("SELECT coalesce(max(seq), 0) FROM acts")
        rows = self._query(
            "SELECT seq, act FROM acts WHERE space = ? AND parent = ? AND seq > ? AND seq <= ? ORDER BY seq",
            *(self.address.space_id, parent, since, latest),
        )
        messages = [Message(**json.loads(act), sender=self.principal(), seq=seq) for seq, act in rows]
        return Page(messages=messages, latest=latest)

    async def post(self, act: Act) -> int:
        insert = "INSERT INTO acts (space, parent, act) VALUES (?, ?, ?) RETURNING seq"
        [(seq,)] = self._query(insert, self.address.space_id, act.parent, act.model_dump_json())
        return int(seq)

    async def fence(self) -> None:
        """Nothing is ever on its way to a local space."""

    def _query(self, statement: str, *values: str | int) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.executescript(SCHEMA)
                return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise StorageError(f"The local space in {self._path} cannot be used: {error}.") from error
