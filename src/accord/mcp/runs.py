"""From a tool call to its answer."""

import asyncio
import secrets
import time

from accord.domain.base import Json
from accord.mcp import tools
from accord.mcp.launch import Launcher
from accord.mcp.tools import Report

FIRST_WAIT = 10


class Runs:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        # Reading a large repository can outlast a slice. Until its record begins, a run goes by a name from here.
        self._starting: dict[str, asyncio.Task[Json]] = {}

    async def answer(self, call: tools.Tool, report: Report) -> Json | str:
        if isinstance(call, tools.Seated):
            return await self._start(call, report)
        from accord.mcp import briefs

        match call:
            case tools.Brief():
                return briefs.read(call)
            case tools.Submit():
                return await briefs.submit(call)
            case tools.Cancel():
                return await self._cancel(call.run_id)
        assert isinstance(call, tools.Wait)
        return await self._wait(call.run_id, min(tools.LONGEST_WAIT, call.seconds), report)

    async def _start(self, call: tools.Seated, report: Report) -> Json:
        name = f"starting-{secrets.token_hex(3)}"
        job = self._launcher.start(type(call).__name__.lower(), call.model_dump())
        self._starting[name] = asyncio.create_task(job)
        try:
            return await self._wait(name, FIRST_WAIT, report)
        except asyncio.CancelledError:
            # The host gave up on the call, so it never learns the id, and nobody could stop the spending.
            await self._cancel(name, patience=0)
            raise

    async def _wait(self, run: str, seconds: float, report: Report) -> Json:
        deadline = time.monotonic() + seconds
        await asyncio.sleep(0.005)  # the job goes out before this process turns to its imports
        from accord.mcp.follow import follow

        if start := self._starting.get(run):
            if not (await asyncio.wait([start], timeout=max(0, seconds)))[0]:
                return {
                    "run_id": run,
                    "status": "running",
                    "progress": "Reading the input.",
                    "next": "Call wait.",
                }
            if start.cancelled():
                return _never_began(run)
            if "run_id" not in start.result():
                return start.result()
            run = start.result()["run_id"]
        answer = await follow(run, deadline, report)
        self._launcher.warm()
        return answer

    async def _cancel(self, run: str, patience: float = FIRST_WAIT) -> Json:
        from accord.mcp.follow import cancel

        if start := self._starting.get(run):
            if start.cancel() or start.cancelled() or "run_id" not in start.result():
                return _never_began(run)
            run = start.result()["run_id"]
        return await cancel(run, patience)


def _never_began(name: str) -> Json:
    return {"run_id": name, "status": "cancelled", "reason": "Cancelled before it began."}
