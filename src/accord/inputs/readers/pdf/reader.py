"""Reading a PDF in a process of its own.

PDFium is native code that is not thread-safe, and a small file can make it use any amount of time and memory. A process
can be limited, can crash alone, and can run beside others. It is kept for the next file until `stop_readers`.
"""

import json
import os
import subprocess
import sys
from collections import deque
from contextlib import suppress
from typing import IO, cast

from accord.domain.context import Passage
from accord.inputs.readers.parts import Gap, Parts
from accord.inputs.text import Unreadable

_idle: deque["subprocess.Popen[bytes]"] = deque()


def read_pdf(data: bytes) -> Parts:
    process, finished = _take(), False
    try:
        with suppress(BrokenPipeError):  # it has died, which is reported below
            cast(IO[bytes], process.stdin).writelines([b"%d\n" % len(data), data])
            cast(IO[bytes], process.stdin).flush()
        for line in cast(IO[bytes], process.stdout):
            kind, text, place = json.loads(line)
            if finished := kind == "end":
                if text:
                    raise Unreadable(text)
                return
            yield (
                Gap(text)
                if kind == "gap"
                else Passage(text=text, place=place, joint="\n" if "," in place else "\n\n")
            )
        raise Unreadable("it is damaged, or a page passes the limit of 10 seconds and 1 GiB of memory")
    finally:
        (_idle.append if finished else _stop)(process)


def stop_readers() -> None:
    with suppress(IndexError):
        while True:
            _stop(_idle.pop())


def _take() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        return _idle.pop()
    # -P keeps the working folder, which may be anyone's project, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "accord.inputs.readers.pdf.pages"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
