"""watch: answer the intents in a space as they come, each once, under one cap that outlasts restarts."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from accord.decide.options import DecideOptions
from accord.decide.results import Decision
from accord.decide.start import KIND, prepare
from accord.domain.errors import AccordError, Paused, Refused, Unfilled
from accord.domain.events import Event, Listener
from accord.domain.options import RunOptions
from accord.engine.forecast import dry_run
from accord.engine.memos import memo_of
from accord.engine.session import Session
from accord.engine.verbs import blocking
from accord.record.ledger import Ledger
from accord.reports.text import count
from accord.spacebase.acts import decline
from accord.spacebase.addresses import current_address, file_of
from accord.spacebase.errors import NoReply, SpaceFull
from accord.spacebase.live import require_toolless, resume_live, run_live
from accord.spacebase.locks import held
from accord.spacebase.messages import Message, Space
from accord.spacebase.outbox import Outbox
from accord.spacebase.questions import options_of, why_unfit
from accord.spacebase.results import Action, Handled, LiveDecision, Watch
from accord.spacebase.rooms import awaits, questions_among
from accord.spacebase.spaces import open_space
from accord.spacebase.watch_state import Case, WatchState

UNPRICED_CALLS = 200  # dollars cannot bound a worker whose price is unknown
UNANSWERABLE = "The council could not get a valid reply to this question."


async def watch_async(
    *,
    max_cost: float | None = None,
    max_calls: int | None = None,
    workers: Sequence[str] | None = None,
    mock: bool = False,
    timeout: float | None = None,
    space_id: str | None = None,
    interval: float = 5,
    once: bool = False,
    on_event: Listener | None = None,
    on_news: Callable[[str], None] = lambda line: None,
) -> Watch:
    """Answer the intents in a space as they come, until a cap is spent, the workers fail or it is cancelled.

    Args:
        max_cost: Dollars that all watching of this space may spend, restarts included. One cap is required.
        max_calls: The same, in calls.
        workers: Who fills the seats, strongest first. They must have no tools.
        mock: Consult no model, and use the offline space on this machine.
        timeout: Seconds that one call may take.
        space_id: The space. By default, the one that was joined last.
        interval: Seconds between looks at the space.
        once: Stop when nothing is pending.
        on_event: Called with each event once it is stored.
        on_news: Called with a line for each intent handled, and for each outage.
    """
    if max_cost is None and max_calls is None:
        raise Refused(
            "Strangers decide how much a watch has to do, so it needs a cap: --max-cost or --max-calls."
        )
    if not 0.05 <= interval <= 86_400:
        raise Refused("--interval must be from 0.05 to 86,400 seconds.")
    options = RunOptions(workers=workers, mock=mock, timeout=timeout, on_event=on_event)
    async with Session(replace(options, max_cost=max_cost, max_calls=max_calls), Path.cwd()) as session:
        await require_toolless(session)
        address, pool = current_address(space_id, mock=mock), await session.workers()
        if max_calls is None and any(worker.price(1, 1) is None for worker in pool):
            max_calls = UNPRICED_CALLS
            on_news(
                f"A worker's price is unknown, so the watch also stops at {max_calls} calls (--max-calls)."
            )
        options = replace(options, workers=session.specs or [worker.info.name for worker in pool])
        busy = f"Another process is watching {address.space_id} already."
        async with held(file_of(address, "watch"), busy=busy), open_space(address) as space:
            space.principal()  # someone who can only read is told so before any model is paid
            watch_state = WatchState(session.ledger, address, max_calls, max_cost)
            on_news(f"Watching {address.space_id} with {', '.join(worker.info.name for worker in pool)}.")
            return await _Watcher(space, session.ledger, watch_state, options, on_news).watch(interval, once)


watch = blocking(watch_async)


class _Watcher:
    def __init__(
        self,
        space: Space,
        ledger: Ledger,
        watch_state: WatchState,
        options: RunOptions,
        tell: Callable[[str], None],
    ) -> None:
        self._space, self._ledger, self._watch_state = space, ledger, watch_state
        self._options, self._tell = options, tell
        self._outbox = Outbox(space, ledger.side, watch_state.scope)
        self._result = Watch(kind="watch", **dict(space.address))
        self._messages: list[Message] = []
        self._cursor = 0

    async def watch(self, interval: float, once: bool) -> Watch:
        result = self._result
        try:
            await (self._round() if once else self._rounds(interval))
            result.reason = f"Nothing more is pending in {result.space_id}."
        except AccordError as stop:
            result.end("needs_human" if isinstance(stop, SpaceFull) else stop.status, str(stop))
        result.reason = f"{count(len(result.intents), 'intent')} handled. {result.reason}"
        result.calls, result.cost_usd = self._watch_state.bill()
        return result

    async def _rounds(self, interval: float) -> None:
        """The station never pushes, so it is polled. Its outages are waited out."""
        while True:
            try:
                await self._round()
            except NoReply as outage:
                self._tell(f"{outage} Trying again.")
            await asyncio.sleep(interval)

    async def _round(self) -> None:
        for case in self._watch_state.unfinished():
            await self._go_on(case)
        page = await self._space.scan(self._result.space_id, self._cursor)
        self._messages, self._cursor = self._messages + page.messages, page.latest
        for intent in questions_among(self._messages):
            if intent.intent not in self._watch_state:
                await self._take(intent)

    async def _take(self, intent: Message) -> None:
        case, options = Case(intent_id=intent.intent), options_of(intent)
        if not awaits(intent, (await self._space.scan(intent.intent)).messages, self._space.principal()):
            return self._watch_state.close(case)
        if reason := why_unfit(intent.text, options):
            return await self._decline(case, reason)
        async with self._session(case) as session:
            request = await prepare(session, DecideOptions(intent.text, options=options))
            # No promise is made that the cap is unlikely to let the council keep.
            self._watch_state.require_room(
                dry_run(KIND, request, await session.workers(), session.limits(KIND))
            )
            decision = await run_live(
                session, self._space, request, intent.intent, [self._watch_state.filing(case)]
            )
        return await self._settle(case, decision)

    async def _go_on(self, case: Case) -> None:
        record = self._ledger.record(case.run_id)
        async with Session(RunOptions()) if record.final else self._session(case) as session:
            decision = await resume_live(session, record)
        await self._settle(case, decision)

    def _session(self, case: Case) -> Session:
        """A new session for each intent, so that a worker which failed once is tried again."""
        max_calls, max_cost = self._watch_state.caps_for(case)
        return Session(replace(self._options, max_calls=max_calls, max_cost=max_cost), Path.cwd())

    async def _settle(self, case: Case, decision: Decision) -> None:
        assert isinstance(decision, LiveDecision)
        self._watch_state.charge(case)
        if decision.room.problem:
            raise (SpaceFull if decision.room.state == "full" else NoReply)(decision.room.problem)
        if not decision.resumable:
            self._close(case, "answered", memo_of(decision).headline)
        elif decision.status == "abstained" and _is_the_questions_fault(
            self._ledger.record(case.run_id).events
        ):
            await self._decline(case, UNANSWERABLE)
        else:
            stop = Unfilled if decision.status == "abstained" else Paused
            raise stop(f"Run {case.run_id} stopped, and the next watch goes on with it. {decision.reason}")

    async def _decline(self, case: Case, reason: str) -> None:
        await self._outbox.deliver([decline(case.intent_id, reason)])
        self._close(case, "declined", reason)

    def _close(self, case: Case, action: Action, reason: str) -> None:
        self._watch_state.close(case)
        handled = Handled(intent_id=case.intent_id, action=action, reason=reason, run_id=case.run_id or None)
        self._result.intents.append(handled)
        self._tell(f"{action.capitalize()} {case.intent_id}: {reason}")


def _is_the_questions_fault(events: Sequence[Event]) -> bool:
    """Whether the models refused this question or found it too long, so that a retry cannot help."""
    faults = [event.data["fault"] for event in events if event.type == "failed"]
    return faults[-1:] in (["invalid"], ["too_long"])
