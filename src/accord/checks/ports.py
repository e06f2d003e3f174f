"""Checks that share the machine's loopback may meet on a fixed port. One that seems to have is run again, alone."""

import asyncio
import contextlib
import fcntl
import os
from collections.abc import AsyncIterator, Awaitable, Callable

from accord.config.home import cache_dir
from accord.domain.checks import CheckRun
from accord.process.environment import DEPTH

# The system's own words for the error, and those of Node and of common test servers.
_SIGNS = ("already in use", "eaddrinuse", "already allocated", "is already used")
_POLL_SECONDS = 0.05


async def without_port_clash(run: Callable[[], Awaitable[CheckRun]]) -> CheckRun:
    """Even a pass is repeated: a check whose server could not start may have tested another copy's."""
    async with contextlib.AsyncExitStack() as held:
        async with _locked("queue", fcntl.LOCK_EX):  # so that a check which waits to be alone is not passed
            await held.enter_async_context(_locked("running", fcntl.LOCK_SH))
        first = await run()
    said = " ".join([first.output, *first.tests.failing.values()]).lower()
    if not any(sign in said for sign in _SIGNS):
        return first
    async with _locked("queue", fcntl.LOCK_EX), _locked("running", fcntl.LOCK_EX):
        return await run()


@contextlib.asynccontextmanager
async def _locked(name: str, mode: int) -> AsyncIterator[None]:
    """Across processes. A check that itself runs Accord has locks of its own, or it would wait for itself."""
    (folder := cache_dir() / "ports").mkdir(parents=True, exist_ok=True)
    with (folder / f"{name}{os.environ.get(DEPTH, '')}").open("w") as file:
        while True:
            try:
                fcntl.flock(file, mode | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                await asyncio.sleep(_POLL_SECONDS)
        yield
