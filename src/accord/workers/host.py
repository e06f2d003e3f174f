"""The agent that called Accord over MCP as a worker: it runs each brief in a subagent of its own, or in heca."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from accord.domain.errors import Refused
from accord.domain.workers import Call, Completion, Usage, WorkerError, WorkerInfo
from accord.record.ledger import Ledger
from accord.record.owner import this_process
from accord.workers.host_mailbox import Brief, Mailbox, Submission
from accord.workers.masking import detail
from accord.workers.outline import as_schema

T = TypeVar("T")

TIMEOUT = 3600  # a host may have to wait for its user
POLL_SECONDS = 0.05
ARCHIVED = "archived"

_ALONE = (
    "You fill one seat of a panel, alone. Start no other agent or run, and look for no other seat's work."
)
_ACCESS = {
    "text": "Answer from this brief alone. Open no file, and run no command.",
    "read": "The project is the copy at {folder}. Read nothing outside that folder, and change nothing.",
    "write": "The project is the copy at {folder}. Read and edit only there: an edit anywhere else is not counted.",
}


class Hosting(NamedTuple):
    opt_in: str  # the user's words, if they asked for heca in this run


# Set only in a run that `accord mcp` has started, since nobody else would pick the briefs up.
HOSTING: ContextVar[Hosting | None] = ContextVar("hosting", default=None)


class HostWorker:
    def __init__(self, kind: str, note: str = "") -> None:
        self.info = WorkerInfo(
            name=kind,
            kind=kind,
            model="host",  # Accord cannot see which model answers, so it claims no diversity
            access="write",
            billing="unknown",
            endpoint=kind,
            spares="never",
            isolation="claimed",
            timeout=TIMEOUT,
            note=note,
            stoppable=kind != "heca",
        )

    async def check(self) -> None:
        """Only a reply can show that the host is able."""

    async def complete(self, call: Call) -> Completion:
        brief = Brief(
            id=f"{call.run_id}-{secrets.token_hex(4)}",
            key=call.key,
            seat=call.seat,
            worker=self.info.kind,
            folder=str(call.workspace) if call.workspace else None,
            owner=this_process(),
            posted=time.time(),
        )
        rules = f"{_ALONE} {_ACCESS[call.access].format(folder=call.workspace)}"
        with Ledger() as ledger:
            mailbox = Mailbox(ledger.side, call.run_id)
            try:
                mailbox.post(brief, "\n\n".join([call.lens, rules, call.brief, as_schema(call.schema)]))
                submission, remark = await self._collect(mailbox, brief)
            finally:
                mailbox.withdraw(brief.id)
        if submission.failure:
            failed = WorkerError("transient", detail(submission.failure), retry_after=0, usage=Usage())
            failed.remark = remark
            raise failed
        return Completion(submission.reply, remark=remark)

    async def _collect(self, mailbox: Mailbox, brief: Brief) -> tuple[Submission, str]:
        return await _until(lambda: mailbox.submission(brief)), ""

    def price(self, input_tokens: int, output_tokens: int) -> None:
        """The host pays, and does not say how much."""

    async def close(self) -> None:
        """Each call cleans up after itself."""


class HecaWorker(HostWorker):
    async def _collect(self, mailbox: Mailbox, brief: Brief) -> tuple[Submission, str]:
        """Nothing moves on before the archive's outcome is known."""
        submission = await _until(lambda: mailbox.submission(brief))
        outcome = await _until(lambda: mailbox.archive(brief))
        if outcome.lower() == ARCHIVED:
            return submission, ""
        return (
            submission,
            f"Unresolved housekeeping: the heca agent {submission.agent} was not archived ({detail(outcome)}).",
        )


def build(spec: str) -> HostWorker:
    kind = spec.partition(":")[0]
    if spec != kind:
        raise Refused(f"The {kind} worker takes no model: write it as `{kind}`.")
    if (hosting := HOSTING.get()) is None:
        raise Refused(
            f"The {kind} worker is the coding agent that calls Accord, so it works only through `accord mcp`. "
            "Ask your agent to use it, or name another worker with --worker."
        )
    if kind == "host":
        return HostWorker(kind)
    if not hosting.opt_in:
        raise Refused("heca is off unless the user asks for it in this run. Give their words in heca_opt_in.")
    return HecaWorker(
        kind, f"The host reports that the user opted in to heca for this run: “{hosting.opt_in}”"
    )


async def _until(found: Callable[[], T | None]) -> T:
    while (value := found()) is None:
        await asyncio.sleep(POLL_SECONDS)
    return value
