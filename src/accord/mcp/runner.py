"""The process of one run. It waits, already imported, for its job, and outlives the server that gave it."""

import asyncio
import contextlib
import gc
import json
import os
import signal
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import accord
from accord.domain.base import Json
from accord.domain.errors import AccordError, NoWorker, Refused
from accord.domain.events import Event
from accord.domain.options import RunOptions
from accord.domain.results import Result
from accord.engine.intake import read_screened
from accord.mcp import tickets, tools
from accord.mcp.guards import named_workers, paths_inside, workspace_at
from accord.mcp.launch import LONGEST_LINE
from accord.record.ledger import Ledger
from accord.workers.host import HOSTING, Hosting
from accord.workers.masking import detail

NO_WORKER = (
    "No worker was named or found: no logged-in agent CLI, API key or Ollama. If you can start subagents that "
    'each have a context of their own, call again with workers ["host"].'
)


def main() -> None:
    gc.set_threshold(100_000)
    accord.decide_async  # noqa: B018 (imported while nobody waits)
    line = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # the null device
    with contextlib.suppress(asyncio.CancelledError, ConnectionError):
        asyncio.run(_Runner().serve(line))
    gc.freeze()


class _Runner:
    """Runs one job. It tells the server the run's id, or why there is none; the rest goes through the ledger."""

    def __init__(self) -> None:
        self._run_id: str | None = None

    async def serve(self, line: socket.socket) -> None:
        reader, self._writer = await asyncio.open_connection(sock=line, limit=LONGEST_LINE)
        if not (job := await reader.readline()):
            return
        work = asyncio.create_task(self._work(**json.loads(job)))
        for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(stop, lambda: work.cancelling() or work.cancel())
        # The server acknowledges the answer. If it hangs up first, nobody will ever ask for this run.
        heard = b""
        with contextlib.suppress(ConnectionError):
            heard = await reader.readline()
        if not heard:
            work.cancel()
        await work

    async def _work(self, name: str, arguments: Json) -> None:
        try:
            result = await self._begin(tools.TOOLS[name].given(arguments))
            if not self._run_id:  # it was asked to resume a run that had finished
                self._answer({"run_id": result.run_id})
        except NoWorker as error:
            self._answer({"status": error.status, "reason": NO_WORKER})
        except AccordError as error:
            self._fail(error.status, str(error))
        except Exception as error:
            self._fail("abstained", f"Accord failed: {detail(repr(error))}")

    def _begin(self, call: Any) -> Awaitable[Result]:
        opt_in = call.heca_opt_in.strip()
        read_screened({"heca_opt_in": opt_in}, (), None, RunOptions())
        HOSTING.set(Hosting(opt_in))
        run: Json = {"workers": named_workers(call.workers), "on_event": self._hear}
        if isinstance(call, tools.Resume):
            run_id, _ = _earlier(call)
            return accord.resume_async(run_id, max_calls=call.max_calls, max_cost=call.max_cost, **run)
        if isinstance(call, tools.Reply):
            run_id, earlier = _earlier(call)
            self._ticket = tickets.Ticket(workspace=earlier.workspace, check=earlier.check)
            return accord.reply_async(
                run_id, dict(call)["text"], files=paths_inside(Path.cwd(), call.files), **run
            )
        os.chdir(workspace := workspace_at(call.workspace))
        self._ticket = tickets.Ticket(workspace=str(workspace), check=getattr(call, "check", ""))
        return _start(call, paths_inside(workspace, call.files), run)

    def _hear(self, event: Event) -> None:
        if event.type in ("started", "resumed"):
            self._run_id = event.run_id
            with Ledger() as ledger:
                ticket = self._ticket if event.type == "started" else tickets.find(ledger, event.run_id)[1]
                tickets.keep(ledger, event.run_id, ticket, pid=os.getpid(), fault="", cancelled=False)
            self._answer({"run_id": event.run_id})

    def _fail(self, status: str, reason: str) -> None:
        if not self._run_id:
            self._answer({"status": status, "reason": reason})
            return
        with Ledger() as ledger:
            tickets.keep(ledger, *tickets.find(ledger, self._run_id), fault=reason)

    def _answer(self, answer: Json) -> None:
        self._writer.write(json.dumps(answer).encode() + b"\n")


def _start(call: tools.Start, files: list[str], run: Json) -> Awaitable[Result]:
    given = call.model_dump(exclude=set(tools.Start.model_fields), exclude_defaults=True)
    if "context" in given:
        given["stdin"] = given.pop("context")
    if isinstance(call, tools.Solve):
        given = _for_solve(given)
    start: Callable[..., Awaitable[Result]] = getattr(accord, f"{type(call).__name__.lower()}_async")
    return start(files=files, **given, **run)


def _for_solve(given: Json) -> Json:
    if not given["check"].strip():
        raise Refused("check is empty. Give the command that tests the task, such as `pytest -q`.")
    if run := given.pop("from_run", None):
        with Ledger() as ledger:
            earlier = ledger.entry(tickets.find(ledger, run)[0])
        given["plan" if earlier.kind == "plan" else "from_run"] = earlier.run_id
    return given | {"workspace": "."}


def _earlier(call: tools.Resume | tools.Reply) -> tuple[str, tickets.Ticket]:
    """Find the run that a call goes on from, and enter its workspace."""
    with Ledger() as ledger:
        run_id, ticket = tickets.find(ledger, call.run_id)
    if call.check.strip() != ticket.check.strip():
        raise Refused(f"To go on, give the run's own check, so that the user sees it: {ticket.check!r}.")
    os.chdir(workspace_at(ticket.workspace))
    return run_id, ticket
