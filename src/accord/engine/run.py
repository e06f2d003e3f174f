"""A protocol's only way to the world. Each method returns what the record holds, and acts only if it holds nothing."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from accord.domain.base import Json, Model
from accord.domain.errors import AccordError
from accord.domain.replies import R
from accord.domain.workers import WorkerInfo
from accord.engine.asks import Answer, Ask
from accord.engine.attempt import RunContext
from accord.engine.flight import Flight
from accord.record.accounts import shortfall_of, workers_in
from accord.record.chain import Broken
from accord.record.journal import Journal

M = TypeVar("M", bound=Model)
T = TypeVar("T")


class Run:
    def __init__(self, journal: Journal, context: RunContext | None = None) -> None:
        self.id = journal.run_id
        # As named at the start, so that a draw means the same after a resume with other workers.
        self.workers = [WorkerInfo.model_validate(info) for info in journal.events[0].data["workers"]]
        self._journal, self._context = journal, context
        self._known = workers_in(journal.events)
        self._shortfalls: dict[str, str] = {}

    @property
    def shortfalls(self) -> list[str]:
        """A sentence for each answer so far with `lost_tools` or `outran`. Any withholds a standard lock or a pass."""
        return list(dict.fromkeys(sentence for _, sentence in sorted(self._shortfalls.items())))

    async def ask(self, ask: Ask[R]) -> Answer[R]:
        """Fill a seat, or raise `Unfilled` or `Paused`."""
        if not self._journal.find("replied", ask.key) and self._context:
            await Flight(self._context, ask).fly()
        if not (event := self._journal.find("replied", ask.key)):
            raise Broken(f"it holds no reply for {ask.key}")
        reply = ask.reply.model_validate(event.data["reply"])
        data = event.data
        if sentence := shortfall_of(event):
            self._shortfalls[ask.key] = sentence
        return Answer(
            ask.key,
            reply,
            self._known[data["worker"]],
            data["work"],
            data["usage"]["output_tokens"],
            lost_tools=bool(data.get("lost_tools")),
            outran=bool(data.get("outran")),
            activity=() if ask.access == "text" else self._activity(ask.key, data["attempt"]),
        )

    def _activity(self, key: str, attempt: int) -> tuple[str, ...]:
        told = (event.data for event in self._journal.events if (event.type, event.key) == ("activity", key))
        return tuple(data["text"] for data in told if data["attempt"] == attempt)

    async def ask_all(self, asks: Sequence[Ask[R]]) -> list[Answer[R]]:
        """Fill seats at once. The answers are in seat order."""
        return await together(*map(self.ask, asks))

    async def step(self, key: str, kind: type[M], act: Callable[[], Awaitable[M]], label: str = "") -> M:
        """Do something once (run a check, apply a patch) and keep its result. `label` shows as progress.

        A crash between the act and its storing repeats the act, so it must be safe to repeat.
        """
        if not (event := self._journal.find("step", key)):
            self._journal.require_live(f"the step {key}")
            if label:
                self._journal.append("began", key, {"label": label})
            event = self._journal.append("step", key, {"value": (await act()).to_json()})
        return kind.model_validate(event.data["value"])

    def shuffled(self, key: str, items: Sequence[T]) -> list[T]:
        """A uniform draw, recorded before use."""
        if not (event := self._journal.find("draw", key)):
            # Seeded workers promise the same result each time, which a fresh draw would break.
            seeded = all(worker.seeded for worker in self.workers)
            order = random.Random(key if seeded else None).sample(range(len(items)), len(items))
            event = self._journal.append("draw", key, {"order": order})
        if sorted(event.data["order"]) != list(range(len(items))):
            raise Broken(f"the draw {key} does not fit")
        return [items[index] for index in event.data["order"]]

    def note(self, type: str, key: str, data: Json) -> None:
        """Record, once, something for those who follow the run. It is wording, so a replay passes over it."""
        if self._context and not self._journal.find(type, key):
            self._journal.append(type, key, data)

    def escalate(self, key: str, to: str, trigger: str) -> None:
        """Name what earned more seats, before they are filled."""
        self.note("escalated", key, {"to": to, "trigger": trigger})


async def together(*work: Awaitable[T]) -> list[T]:
    """Like `gather`, but one seat's stop lets the others finish, since their replies are being paid for."""
    tasks = [asyncio.ensure_future(_settled(each)) for each in work]
    try:
        outcomes = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    values = []
    for outcome in outcomes:
        if isinstance(outcome, AccordError):
            raise outcome
        values.append(outcome)
    return values


async def _settled(work: Awaitable[T]) -> T | AccordError:
    try:
        return await work
    except AccordError as stop:
        return stop
