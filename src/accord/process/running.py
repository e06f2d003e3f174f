"""Running a child process with bounded output and time, and leaving nothing of it behind."""

import asyncio
import contextlib
import secrets
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from accord.process.environment import child_env, refuse_if_nested
from accord.process.pipes import Pipes
from accord.process.scratch import discard, new_scratch_folder, own_folder, reap_orphans, scratch_folder

__all__ = [
    "Finished",
    "child_env",
    "discard",
    "new_scratch_folder",
    "reap_orphans",
    "refuse_if_nested",
    "run_process",
    "scratch_folder",
]

MAX_OUTPUT = 4 * 1024 * 1024
_GRACE = 1.0  # seconds between SIGTERM and SIGKILL, and for the pipes to drain
_CENSUS = 1.0  # seconds between notes of who the descendants are


@dataclass(frozen=True)
class Finished:
    code: int  # minus the signal's number, if one ended it
    stdout: bytes
    stderr: bytes
    timed_out: bool
    truncated: bool
    seconds: float


async def run_process(
    command: Sequence[str | Path] | str,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
    max_output: int = MAX_OUTPUT,
    merge_stderr: bool = False,
    watch: Callable[[bytes], None] | None = None,
) -> Finished:
    """Run a program, or a string in `/bin/sh`. Raises `OSError` if it cannot start.

    Each stream keeps its first and last bytes, `max_output` in all; `watch` sees all of standard output. On
    exit, timeout or cancellation, every descendant is killed.
    """
    import psutil

    from accord.process.descendants import Family, env_with_tag

    tag, started = _new_tag(), time.monotonic()
    family = Family(tag, strangers=psutil.pids())
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(family.kill)  # needs no await, so a second cancellation cannot skip it
        process = _start(command, cwd, env_with_tag(child_env() if env is None else env, tag), merge_stderr)
        family.session = process.pid
        pipes = cleanup.enter_context(contextlib.closing(Pipes(process, stdin, max_output)))
        pipes.stdout.watch = watch
        try:
            timed_out = not await _wait(pipes.exited, timeout, meanwhile=family.members)
            seconds = time.monotonic() - started
        finally:
            if not pipes.exited.is_set():
                family.terminate()
                await _wait(pipes.exited, _GRACE)
            family.kill()
            await _wait(pipes.drained, _GRACE)
    code = -signal.SIGKILL if process.returncode is None else process.returncode
    truncated = bool(pipes.stdout.dropped or pipes.stderr.dropped)
    return Finished(code, bytes(pipes.stdout), bytes(pipes.stderr), timed_out, truncated, seconds)


def _start(
    command: Sequence[str | Path] | str, cwd: Path | None, env: Mapping[str, str], merge_stderr: bool
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", command] if isinstance(command, str) else command,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
        start_new_session=True,
    )


def _new_tag() -> str:
    owner = "unowned"
    with contextlib.suppress(OSError):  # a read-only home costs only the clean-up after kill -9
        owner = own_folder().name
    return f"{owner}.{secrets.token_hex(4)}"


async def _wait(
    event: asyncio.Event, timeout: float | None, meanwhile: Callable[[], object] = lambda: None
) -> bool:
    """Whether the event came in time."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            while not event.is_set():
                try:
                    async with asyncio.timeout(_CENSUS):
                        await event.wait()
                except TimeoutError:
                    meanwhile()
    return event.is_set()
