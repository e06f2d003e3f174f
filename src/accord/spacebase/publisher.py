"""Publishing a run by following its events. The run never waits for the station, nor fails with it."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Sequence

from accord.domain.events import Event, Listener
from accord.record.records import Record
from accord.record.side import Side
from accord.spacebase.acts import all_acts, opening_acts, root_id
from accord.spacebase.attestation import attested_digest
from accord.spacebase.errors import NotMember, SpaceFull, StationError
from accord.spacebase.messages import Act, Space
from accord.spacebase.outbox import Outbox
from accord.spacebase.results import Destination, Publication

CODE_DIGITS = 8


class Publisher:
    def __init__(self, space: Space, side: Side, room: Destination) -> None:
        self._space, self._side, self._room = space, side, room

    @contextlib.asynccontextmanager
    async def following(self, earlier: Sequence[Event] = ()) -> AsyncIterator[Listener]:
        """A listener that posts in the background. What it leaves undone is for `finish`."""
        events, news = list(earlier), asyncio.Queue[bool]()

        def hear(event: Event) -> None:
            events.append(event)
            if event.type in ("started", "resumed", "post"):
                news.put_nowait(True)

        task = asyncio.create_task(self._follow(events, news))
        try:
            yield hear
            news.put_nowait(False)
            await task
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def finish(self, record: Record, code: str | None = None) -> Publication:
        """Post what remains. A run that read files needs `code`, the first time, to show that its posts were seen."""
        acts = all_acts(record, self._room, self._space.principal())
        outbox, root = self._outbox(record.run_id), root_id(record.run_id, self._room)
        where = self._space.address.model_dump(include={"station", "space_id"})
        report = Publication(**where, intent_id=root, state="published" if record.final else "open")
        if not _reads_files(record.events) or self._confirmed(record, acts, code, report):
            try:
                await outbox.deliver(acts)
            except (StationError, NotMember) as error:
                report.state, report.problem = (
                    "full" if isinstance(error, SpaceFull) else "stalled",
                    str(error),
                )
        report.unposted = len(outbox.unposted(acts))
        report.posted = len(acts) - report.unposted
        return report

    async def _follow(self, events: Sequence[Event], news: asyncio.Queue[bool]) -> None:
        with contextlib.suppress(StationError, NotMember):  # `finish` tries again, and says what failed
            while await news.get() and not _reads_files(events):
                await self._outbox(events[0].run_id).deliver(opening_acts(events, self._room))

    def _confirmed(self, record: Record, acts: list[Act], code: str | None, report: Publication) -> bool:
        """Whether the user has approved exactly these posts. If not, they are put in the report to be read."""
        scope, preview = f"{record.run_id}/space", "\n\n".join(map(_shown, acts))
        wanted = attested_digest([report.station, report.space_id, preview])[:CODE_DIGITS]
        if record.final and code == wanted:
            self._side.put(scope, "confirmed", wanted)
        if self._side.get(scope, "confirmed") == wanted:
            return True
        if record.final:
            report.state, report.preview, report.code = "held", preview, wanted
        return False

    def _outbox(self, run_id: str) -> Outbox:
        return Outbox(self._space, self._side, run_id)


def _reads_files(events: Sequence[Event]) -> bool:
    return any(events[0].data["request"]["context"].values())


def _shown(act: Act) -> str:
    rest = {name: value for name, value in act.fields.items() if name != "content"}
    lines = [*act.text.splitlines(), json.dumps(rest, ensure_ascii=False)]
    return "\n    ".join([f"{act.type} {act.promise or act.intent}", *lines])
