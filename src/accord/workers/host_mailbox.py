"""Where a run leaves briefs for its host and finds the replies. It is in the ledger, so it outlasts the server."""

from accord.domain.base import Model
from accord.record.owner import is_alive
from accord.record.side import Side


class Brief(Model):
    """One attempt at one seat. Its text is kept apart, since it can be long and this is polled."""

    id: str  # the run's id, a dash, and a part that no other seat can guess
    key: str
    seat: str
    worker: str
    folder: str | None
    owner: str  # the process that awaits the reply
    posted: float


class Submission(Model):
    reply: str = ""
    failure: str = ""
    agent: str = ""


class Mailbox:
    def __init__(self, side: Side, run_id: str) -> None:
        self._side, self._run_id = side, run_id

    def post(self, brief: Brief, text: str) -> None:
        self._side.put(self._scope(brief.id), "text", text)
        self._side.put(self._scope("briefs"), brief.id, brief.to_json())

    def withdraw(self, brief_id: str) -> None:
        self._side.remove(self._scope("briefs"), brief_id)
        for name in ("text", "taken", "submission", "archive"):
            self._side.remove(self._scope(brief_id), name)

    def briefs(self) -> list[Brief]:
        """The open ones. They are of one round, since no protocol starts a round before the last is in."""
        stored = map(Brief.model_validate, self._side.all(self._scope("briefs")).values())
        return sorted((brief for brief in stored if is_alive(brief.owner)), key=lambda brief: brief.posted)

    def take(self, brief: Brief) -> str:
        self._side.put(self._scope(brief.id), "taken", True)
        return str(self._side.get(self._scope(brief.id), "text"))

    def is_taken(self, brief: Brief) -> bool:
        return bool(self._side.get(self._scope(brief.id), "taken"))

    def submit(self, brief: Brief, submission: Submission) -> bool:
        """False if it has been answered already."""
        self.take(brief)
        return self._side.add(self._scope(brief.id), "submission", submission.to_json())

    def submission(self, brief: Brief) -> Submission | None:
        stored = self._side.get(self._scope(brief.id), "submission")
        return Submission.model_validate(stored) if stored else None

    def claim_agent(self, brief: Brief, agent: str) -> bool:
        """False if that agent has served another attempt."""
        self._side.add(self._scope("agents"), agent, brief.id)
        return bool(self._side.get(self._scope("agents"), agent) == brief.id)

    def report_archive(self, brief: Brief, outcome: str) -> None:
        self._side.add(self._scope(brief.id), "archive", outcome)

    def archive(self, brief: Brief) -> str | None:
        outcome: str | None = self._side.get(self._scope(brief.id), "archive")
        return outcome

    def _scope(self, name: str) -> str:
        return f"{self._run_id}/{name}"
