"""One call to one worker: paid for, timed, validated and recorded, however it ends."""

import asyncio
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from accord.domain.base import Json
from accord.domain.errors import Paused
from accord.domain.replies import Reply, schema_of
from accord.domain.results import Limits
from accord.domain.workers import Access, Call, Completion, Usage, WorkerError
from accord.engine.asks import Ask
from accord.engine.budget import Budget
from accord.engine.caching import CacheWarming
from accord.engine.clock import CallClock
from accord.engine.costs import likely_usage
from accord.engine.latency import Patience
from accord.engine.metering import CallMeter
from accord.engine.retries import BRIEF_TRIES, PATIENT_TRIES, seconds_before_retry
from accord.engine.validation import Malformed, fault_in, valid_reply
from accord.engine.worker_pool import WorkerPool
from accord.record.chain import digest
from accord.record.journal import Journal
from accord.workers.base import Worker
from accord.workers.masking import detail, without_keys

TIMEOUTS: dict[Access, float] = {"text": 300, "read": 900, "write": 1800}
MESSAGE_CHARS = 1500
MAX_ACTIVITIES = 200  # that are recorded for one call


@dataclass
class RunContext:
    """What the seats of one live run share."""

    journal: Journal
    pool: WorkerPool
    budget: Budget
    timeout: float | None = None
    warming: CacheWarming = field(default_factory=CacheWarming)
    # These are asked last for the rest of the run.
    failing: set[Worker] = field(default_factory=set)
    outrun: set[Worker] = field(default_factory=set)

    @classmethod
    def of(cls, journal: Journal, pool: WorkerPool, limits: Limits, job: Budget | None = None) -> Self:
        return cls(journal, pool, Budget.of_run(limits, journal.events, job), limits.timeout)


class Attempt:
    """One worker's try at one seat.

    Args:
        context: What the run's seats share.
        ask: The seat.
        worker: Who is asked.
        standing: Gives what the record must say of this worker's place in the seat, if its reply counts.
        after: The attempt that failed before this one, on the same worker.
        spare: Whether another call for the seat is still running.
    """

    def __init__(
        self,
        context: RunContext,
        ask: Ask[Any],
        worker: Worker,
        standing: Callable[[Worker], Json],
        *,
        after: "Attempt | None" = None,
        spare: bool = False,
    ) -> None:
        self.worker, self.clock = worker, CallClock()
        self.error: WorkerError | None = None
        self.out_of_patience = False  # one of its requests was retried for as long as any is
        self.allowance = 0.0
        self._context, self._ask, self._standing, self._spare = context, ask, standing, spare
        self._earlier = after.error if after else None
        self._least = 2 * after.allowance if after and self._failed_as("over_budget") else 0.0
        self._access: Access = ask.access if worker.info.access != "text" or ask.access == "write" else "text"
        self._meter = CallMeter(context.budget, self._record_spending, self.clock.stopped, spare=spare)
        self._text = ""
        self._number = 0
        self._activities: list[str] = []
        self._first_with_material: asyncio.Event | None = None

    def patience(self) -> Patience | None:
        return self._context.pool.latency.patience(self.worker.info, self._access, len(self._text))

    async def make(self) -> None:
        """Store a valid reply, or raise `WorkerError` or `Paused`."""
        warming = self._context.warming
        if not self._spare:
            self._first_with_material = await warming.take_turn(
                self.worker.info, self._access, self._ask.shared
            )
        try:
            async with self._context.pool.turn(self.worker):
                await self._make(await self._call())
        finally:
            self._context.budget.release(self._meter)
            if self._first_with_material:
                warming.give_up(self._first_with_material)

    async def _make(self, call: Call) -> None:
        try:
            await self._accept(await self._complete(call))
        except WorkerError as error:
            self.error = error
            self._begin()
            self._end(
                "failed", error.usage, fault=error.fault, message=failure_text(error), remark=error.remark
            )
            raise
        except Paused as stop:
            if self._number:
                self._end("failed", self._abandon(), fault="over_budget", message=str(stop), remark="")
            raise
        except asyncio.CancelledError:
            if self._number:
                self._end("lost", self._abandon())
            raise

    async def _call(self) -> Call:
        ask, info = self._ask, self.worker.info
        workspace = await ask.open() if ask.open and self._access != "text" else None
        parts = [part for part in (ask.shared, ask.brief) if part]
        if ask.inline and info.access == "text":
            parts.append(await ask.inline())
        if self._earlier and self._failed_as("invalid"):
            problem = failure_text(self._earlier)
            parts.append(f"Your last reply was not accepted: {problem}. Reply again, with one JSON object.")
        lens, brief = f"Seat: {ask.seat}\n\n{ask.lens}", "\n\n".join(parts)
        self._text = f"{lens}\n\n{brief}"
        reply: type[Reply] = ask.reply
        return Call(
            run_id=self._context.journal.run_id,
            key=ask.key,
            seat=ask.seat,
            lens=lens,
            brief=brief,
            # Sharing a cached prefix can mean going without an enforced schema, which this seat evidently needs.
            shared=0 if isinstance(self._earlier, Malformed) else len(ask.shared),
            schema=schema_of(reply),
            access=self._access,
            timeout=self._context.timeout or info.timeout or TIMEOUTS[self._access],
            seed=zlib.crc32(f"{ask.key} {self._count('failed')}".encode()) >> 1,
            meter=self._meter,
            workspace=workspace,
            env=ask.env() if workspace else {},
            files=ask.files,
            shell=ask.shell,
            reach=ask.reach,
            on_activity=self._hear,
            on_reply_begun=self._first_with_material.set if self._first_with_material else lambda: None,
            wait_to_retry=self._wait_to_retry,
            fault_in=partial(fault_in, ask),
        )

    async def _complete(self, call: Call) -> Completion:
        if self.worker.info.spending != "turns":
            call = await self._reserve_whole(call)
        try:
            async with self.clock.running(call.timeout, stretch=self._context.timeout is None):
                return await self.worker.complete(call)
        except TimeoutError:
            self._context.budget.require(0)
            message = (
                f"no reply within {max(call.timeout, int(self.clock.seconds)):g} s. --timeout allows longer"
            )
            raise WorkerError("timeout", message, usage=self._abandon()) from None

    async def _reserve_whole(self, call: Call) -> Call:
        chars, takes_allowance = len(self._text), self.worker.info.spending == "allowance"
        least = max(self._least, likely_usage(self.worker, chars).cost_usd or 0)
        # A seat that may get a spare leaves a share for it.
        shares = (1 if self._access == "write" else 2) * takes_allowance
        granted = await self._meter.reserve_call(
            least, likely_usage(self.worker, chars, self._access), shares
        )
        if not takes_allowance:
            return call
        self.allowance = granted
        return replace(call, max_cost=granted)

    async def _wait_to_retry(self, error: WorkerError, tries: int) -> None:
        pool, spent = self._context.pool, self._meter.spent
        replaceable = len(pool.workers) - len(pool.out) > 1 and not (spent and spent.output_tokens)
        if tries >= (BRIEF_TRIES if replaceable and error.retry_after is None else PATIENT_TRIES):
            self.out_of_patience = True
            raise error
        wait = seconds_before_retry(error, tries)
        self._record("retrying", fault=error.fault, message=failure_text(error), seconds=round(wait, 3))
        pool.cool(self.worker, error.retry_after or 0)
        with self.clock.stopped():
            await asyncio.sleep(wait)

    def _hear(self, activity: str) -> None:
        self.clock.hear()
        if activity and self._activities[-1:] != [activity] and len(self._activities) < MAX_ACTIVITIES:
            self._activities.append(activity)
            self._record("activity", text=detail(activity), so_far=round(self._context.budget.spent, 6))

    async def _accept(self, completion: Completion) -> None:
        ask = self._ask
        self._begin()
        try:
            reply = valid_reply(ask, without_keys(completion.text))
        except WorkerError as invalid:
            invalid.usage, invalid.remark = completion.usage, completion.remark
            raise
        self._meter.pending = None if self._meter.spent else completion.usage
        work = await ask.collect() if ask.collect else {}
        self._context.pool.latency.observe(
            self.worker.info, self._access, self.clock.seconds, len(self._text)
        )
        if self._context.journal.find("replied", ask.key):
            self._end("lost", completion.usage)
        else:
            told = {"remark": completion.remark, **self._standing(self.worker)}
            told |= {"lost_tools": completion.lost_tools} if completion.lost_tools else {}
            self._end("replied", completion.usage, reply=reply.to_json(), work=work, **told)

    def _begin(self) -> None:
        """Count the call and record it, once."""
        if self._number:
            return
        self._context.budget.count_call()
        self._number = self._count("called") + 1
        sent = {"brief_sha256": digest(self._text.encode(errors="replace")), "brief_chars": len(self._text)}
        estimate = (self._meter.at_most or Usage(cost_usd=0)).to_json()
        self._record(
            "called", seat=self._ask.seat, estimate=estimate, access=self._access, spare=self._spare, **sent
        )

    def _record_spending(self, meter: CallMeter) -> None:
        if not self._number:
            self._begin()
        elif meter.spent and meter.at_most and (meter.pending or self._access != "text"):
            # A text seat's last charge is recorded by its ending, which follows at once.
            totals = {"spent": meter.spent.to_json(), "estimate": meter.at_most.to_json()}
            self._record("turn", so_far=round(self._context.budget.spent, 6), **totals)
        if self._context.budget.left < 0 and self.worker.info.spending != "turns":
            self.clock.expire()

    def _abandon(self) -> Usage | None:
        self._meter.estimated |= self._meter.pending is not None
        return self._meter.at_most

    def _end(self, type: str, usage: Usage | None, **data: object) -> None:
        total = self._meter.close(usage)
        self._record(
            type,
            usage=total.to_json() if total else None,
            estimated=self._meter.estimated,
            seconds=round(self.clock.seconds, 3),
            so_far=round(self._context.budget.spent, 6),
            **data,
        )

    def _record(self, type: str, **data: object) -> None:
        whose: Json = {"worker": self.worker.info.name, "attempt": self._number}
        self._context.journal.append(type, self._ask.key, whose | data)

    def _count(self, type: str) -> int:
        key = self._ask.key
        return sum(event.key == key and event.type == type for event in self._context.journal.events)

    def _failed_as(self, fault: str) -> bool:
        return self._earlier is not None and self._earlier.fault == fault


def failure_text(error: WorkerError) -> str:
    """A failure's words, fit to store and to show."""
    return without_keys(str(error))[:MESSAGE_CHARS].encode(errors="replace").decode().rstrip(". ")
