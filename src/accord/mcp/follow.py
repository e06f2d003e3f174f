"""Watching a run through the ledger, and stopping it."""

import asyncio
import contextlib
import os
import signal
import time

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.mcp import briefs, tickets
from accord.mcp.conclusions import conclusion
from accord.mcp.tools import Report
from accord.process.scratch import reap_orphans
from accord.record.ledger import Ledger
from accord.reports.progress import progress_line
from accord.workers.host_mailbox import Mailbox

POLL_SECONDS = 0.02
HEARTBEAT_SECONDS = 5
SETTLE_SECONDS = 0.2  # a round's briefs are posted one by one, and are best handed out together


async def follow(run: str, deadline: float, report: Report) -> Json:
    """The conclusion, or else how things stand when a brief needs the host or the time is up."""
    with Ledger() as ledger:
        run_id, _ = tickets.find(ledger, run)
        mailbox, progress = Mailbox(ledger.side, run_id), _Progress(ledger, run_id, report)
        while ledger.entry(run_id).pid:
            await progress.tell()
            if time.monotonic() >= deadline or _needs_host(mailbox):
                standing = {"workers": progress.seated, "progress": progress.line, "next": "Call wait."}
                return {"run_id": run_id, "status": "running", **standing, **briefs.handout(mailbox)}
            await asyncio.sleep(POLL_SECONDS)
        return _ended(ledger, run_id)


async def cancel(run: str, patience: float) -> Json:
    with Ledger() as ledger:
        run_id, ticket = tickets.find(ledger, run)
        if not (pid := ledger.entry(run_id).pid):
            return _ended(ledger, run_id)
        if pid != ticket.pid:
            raise Refused(f"The user has resumed run {run_id} elsewhere, so only they can stop it.")
        tickets.keep(ledger, run_id, ticket, cancelled=True)
        # Asked first, so that it seals its record and ends its workers.
        for stop in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, stop)
            deadline = time.monotonic() + patience
            while ledger.entry(run_id).pid == pid and time.monotonic() < deadline:
                await asyncio.sleep(POLL_SECONDS)
            if not patience or ledger.entry(run_id).pid != pid:
                break
        return _ended(ledger, run_id)


def _ended(ledger: Ledger, run_id: str) -> Json:
    record = ledger.record(run_id)
    if record.result is None:
        reap_orphans()  # its workers may still be running, and spending
    return conclusion(record, tickets.find(ledger, run_id)[1])


def _needs_host(mailbox: Mailbox) -> bool:
    out = mailbox.briefs()
    return not all(map(mailbox.is_taken, out)) and abs(time.time() - out[-1].posted) > SETTLE_SECONDS


class _Progress:
    """Says who was asked and who has replied, and never what."""

    def __init__(self, ledger: Ledger, run_id: str, report: Report) -> None:
        self._ledger, self._run_id, self._report = ledger, run_id, report
        self._seq, self._sent, self._last = -1, 0, 0.0
        self.seated = self.line = ""

    async def tell(self) -> None:
        before = self.line
        for event in self._ledger.since(self._run_id, self._seq):
            self._seq, self.line = event.seq, progress_line(event) or self.line
            if event.type in ("started", "resumed"):
                self.seated = self.line
        if self.line != before or time.monotonic() - self._last > HEARTBEAT_SECONDS:
            self._sent, self._last = self._sent + 1, time.monotonic()
            await self._report(self._sent, None, self.line)
