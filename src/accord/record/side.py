"""JSON values kept beside the records, outside every seal."""

import json
from typing import Any

from accord.record.database import Database


class Side:
    """Values by scope and key. A scope named `RUN` or `RUN/...` is deleted with that run."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, scope: str, key: str) -> Any:
        rows = self._db.query("SELECT value FROM side WHERE scope = ? AND key = ?", scope, key)
        return json.loads(rows[0][0]) if rows else None

    def all(self, scope: str) -> dict[str, Any]:
        rows = self._db.query("SELECT key, value FROM side WHERE scope = ? ORDER BY key", scope)
        return {key: json.loads(value) for key, value in rows}

    def put(self, scope: str, key: str, value: object) -> None:
        self._db.query("INSERT OR REPLACE INTO side VALUES (?, ?, ?)", scope, key, json.dumps(value))

    def add(self, scope: str, key: str, value: object) -> bool:
        """Store a value unless the key has one; of several racing processes, one gets True."""
        sql = "INSERT OR IGNORE INTO side VALUES (?, ?, ?) RETURNING 1"
        return bool(self._db.query(sql, scope, key, json.dumps(value)))

    def remove(self, scope: str, key: str) -> None:
        self._db.query("DELETE FROM side WHERE scope = ? AND key = ?", scope, key)

    def remove_run(self, run_id: str) -> None:
        self._db.query("DELETE FROM side WHERE scope >= ? AND scope < ?", run_id, f"{run_id}0")
