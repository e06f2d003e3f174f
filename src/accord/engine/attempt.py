"""One call to one worker: paid for, timed, validated and recorded, however it ends."""

import asyncio
import time
import zlib
from dataclasses import dataclass, field
from typing import Any

from accord.domain.base import Json
from accord.domain.replies import Reply, schema_of
from accord.domain.workers import Access, Call, Completion, Usage, WorkerError
from accord.engine.asks import Ask
from accord.engine.budget import Budget, estimate
from accord.engine.parsing import parse_reply
from accord.engine.worker_pool import WorkerPool
from accord.record.chain import digest
from accord.record.journal import Journal
from accord.workers.base import Worker
from accord.workers.masking import without_keys

TIMEOUTS: dict[Access, float] = {"text": 300, "read": 900, "write": 1800}
MESSAGE_CHARS = 1500


@dataclass
class RunContext:
    """What the flights of one live run share."""

    journal: Journal
    pool: WorkerPool
    budget: Budget
    slow: set[Worker] = field(default_factory=set)  # asked last for the rest of the run


class Attempt:
    def __init__(
        self, context: RunContext, ask: Ask[Any], worker: Worker, *, problem: str = "", spare: bool = False
    ):
        self.worker = worker
        self.chars = 0
        self._context, self._ask, self._problem, self._spare = context, ask, problem, spare
        reads = worker.info.access != "text"
        self._access: Access = ask.access if reads or ask.access == "write" else "text"
        self._since: float | None = None
        self._number = 0

    def is_overdue(self) -> bool:
        if self._since is None:
            return False
        patience = self._context.pool.latency.patience(self.worker.info, self._access, self.chars)
        return patience is not None and time.monotonic() - self._since > patience

    async def make(self) -> None:
        """Store a valid reply, or raise `WorkerError`."""
        async with self._context.pool.turn(self.worker):
            call = await self._call()
            likely = estimate(self.worker, self.chars)
            with self._context.budget.reserve(likely.cost_usd or 0):
                self._begin(call, likely)
                try:
                    await self._accept(await self._complete(call, likely))
                except WorkerError as error:
                    said = {"message": describe(error), "remark": error.remark}
                    self._end("failed", error.usage, fault=error.fault, **said)
                    raise
                except asyncio.CancelledError:
                    # The provider may bill a call that was abandoned, and will not say how much.
                    self._end("lost", likely, estimated=True)
                    raise

    async def _call(self) -> Call:
        ask, info = self._ask, self.worker.info
        workspace = await ask.open() if ask.open and self._access != "text" else None
        parts = [part for part in (ask.shared, ask.brief) if part]
        if ask.inline and info.access == "text":
            parts.append(await ask.inline())
        if self._problem:
            parts.append(
                f"Your last reply was not accepted: {self._problem}. Reply again, with one JSON object."
            )
        lens, brief = f"Seat: {ask.seat}\n\n{ask.lens}", "\n\n".join(parts)
        self.chars = len(lens) + len(brief)
        reply: type[Reply] = ask.reply
        return Call(
            run_id=self._context.journal.run_id,
            key=ask.key,
            seat=ask.seat,
            lens=lens,
            brief=brief,
            schema=schema_of(reply),
            access=self._access,
            timeout=self._context.budget.limits.timeout or info.timeout or TIMEOUTS[self._access],
            seed=zlib.crc32(f"{ask.key} {self._count('failed')}".encode()) >> 1,
            max_cost=self._context.budget.left,
            workspace=workspace,
            files=ask.files,
            shell=ask.shell,
        )

    def _begin(self, call: Call, likely: Usage) -> None:
        self._number = self._count("called") + 1
        brief = digest(f"{call.lens}\n\n{call.brief}".encode(errors="replace"))
        sent = {"access": call.access, "brief_sha256": brief, "brief_chars": self.chars, "spare": self._spare}
        self._record("called", seat=call.seat, estimate=likely.to_json(), **sent)
        self._since = time.monotonic()

    async def _complete(self, call: Call, likely: Usage) -> Completion:
        try:
            async with asyncio.timeout(call.timeout):
                return await self.worker.complete(call)
        except TimeoutError:
            message = f"no reply within {call.timeout:g} s. --timeout allows longer"
            raise WorkerError("timeout", message, usage=likely) from None

    async def _accept(self, completion: Completion) -> None:
        ask = self._ask
        try:
            reply = self._valid(without_keys(completion.text))
        except ValueError as error:
            invalid = WorkerError("invalid", str(error), usage=completion.usage)
            invalid.remark = completion.remark
            raise invalid from None
        work = await ask.collect() if ask.collect else {}
        if self._context.journal.find("replied", ask.key):
            self._end("lost", completion.usage, estimated=False)
        else:
            self._end("replied", completion.usage, reply=reply.to_json(), work=work, remark=completion.remark)

    def _valid(self, text: str) -> Reply:
        ask = self._ask
        try:
            reply: Reply = parse_reply(text, ask.reply)
        except ValueError:
            if ask.default is None:
                raise
            reply = ask.default
        if ask.check:
            ask.check(reply)
        return reply

    def _end(self, type: str, usage: Usage | None, **data: object) -> None:
        seconds = time.monotonic() - (self._since or 0)
        outrun = type == "lost" and not self._spare and self._context.journal.find("replied", self._ask.key)
        if type == "replied" or outrun:
            self._context.pool.latency.observe(self.worker.info, self._access, seconds, self.chars)
        self._since = None
        self._context.budget.charge(usage)
        self._record(type, usage=usage.to_json() if usage else None, seconds=round(seconds, 3), **data)

    def _record(self, type: str, **data: object) -> None:
        whose: Json = {"worker": self.worker.info.name, "attempt": self._number}
        self._context.journal.append(type, self._ask.key, whose | data)

    def _count(self, type: str) -> int:
        key = self._ask.key
        return sum(event.key == key and event.type == type for event in self._context.journal.events)


def describe(error: WorkerError) -> str:
    """A failure's words, fit to store and to show."""
    return without_keys(str(error))[:MESSAGE_CHARS].encode(errors="replace").decode().rstrip(". ")
