"""Context that was piped in."""

import contextlib
import os
import select
import stat
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from accord.inputs.context import MAX_FILE_BYTES

PATIENCE = 1.0

Given = TypeVar("Given")


def with_stdin(given: Given) -> Given:
    """The same options, with whatever was piped in as `stdin`, and `-` taken out of `files`."""
    options: Any = given
    files = list(options.files or [])
    named = [path for path in files if str(path) != "-"]
    piped = sys.stdin and (len(named) < len(files) or _is_fed())
    stdin = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if piped else None
    return cast(Given, replace(options, files=named, stdin=stdin))


def _is_fed() -> bool:
    """A pipeline is awaited however slow. A pipe that a script or an agent merely left open is not."""
    source = os.fstat(0)
    if not (stat.S_ISFIFO(source.st_mode) or stat.S_ISREG(source.st_mode) or stat.S_ISSOCK(source.st_mode)):
        return False
    if _has_data(PATIENCE) or (stat.S_ISFIFO(source.st_mode) and _has_producer(source)) or _has_data(0):
        return True
    print("Standard input is open but silent, so it is not read. `-f -` waits for it.", file=sys.stderr)
    return False


def _has_data(wait: float) -> bool:
    return bool(select.select([0], [], [], wait)[0])


def _has_producer(pipe: os.stat_result) -> bool:
    """Whether the pipe is some process's standard output. Without /proc to ask, it is taken to be."""
    processes = list(Path("/proc").glob("[0-9]*"))
    for process in processes:
        with contextlib.suppress(OSError):
            if os.path.samestat((process / "fd/1").stat(), pipe):
                return True
    return not processes
