"""A child process's streams and exit, watched from the event loop.

asyncio's own subprocess transport is not used: it hangs for ever if it is cancelled while starting, and it
reports an exit only once the pipes close, which a grandchild can prevent.
"""

import asyncio
import contextlib
import os
import subprocess
import threading
from collections.abc import Callable
from typing import IO

_CHUNK = 256 * 1024


class Clipped:
    """The head and the tail of a stream."""

    def __init__(self, limit: int) -> None:
        self.dropped = 0
        self.watch: Callable[[bytes], None] | None = None
        self._head, self._tail = bytearray(), bytearray()
        self._head_size = limit // 4
        self._tail_size = limit - self._head_size

    def add(self, data: bytes) -> None:
        if self.watch:
            self.watch(data)
        room = self._head_size - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if (excess := len(self._tail) - self._tail_size) > 0:
            del self._tail[:excess]
            self.dropped += excess

    def __bytes__(self) -> bytes:
        gap = f"\n[... {self.dropped:,} bytes left out ...]\n".encode() if self.dropped else b""
        return b"".join((self._head, gap, self._tail))


class Pipes:
    def __init__(self, process: subprocess.Popen[bytes], stdin: bytes, max_output: int) -> None:
        self.stdout, self.stderr = Clipped(max_output), Clipped(max_output)
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self._loop, self._unsent = asyncio.get_running_loop(), memoryview(stdin)
        self._open = {pipe for pipe in (process.stdin, process.stdout, process.stderr) if pipe}
        for pipe in self._open:
            os.set_blocking(pipe.fileno(), False)
            if pipe is process.stdin:
                self._loop.add_writer(pipe.fileno(), self._write, pipe)
            else:
                into = self.stdout if pipe is process.stdout else self.stderr
                self._loop.add_reader(pipe.fileno(), self._read, pipe, into)
        threading.Thread(target=self._await_exit, args=(process,), daemon=True).start()

    def close(self) -> None:
        for pipe in list(self._open):
            self._close(pipe)

    def _read(self, pipe: IO[bytes], into: Clipped) -> None:
        with contextlib.suppress(BlockingIOError):
            if data := os.read(pipe.fileno(), _CHUNK):
                into.add(data)
            else:
                self._close(pipe)

    def _write(self, pipe: IO[bytes]) -> None:
        try:
            self._unsent = self._unsent[os.write(pipe.fileno(), self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent = self._unsent[:0]
        if not self._unsent:
            self._close(pipe)

    def _close(self, pipe: IO[bytes]) -> None:
        self._loop.remove_reader(pipe.fileno())
        self._loop.remove_writer(pipe.fileno())
        pipe.close()
        self._open.remove(pipe)
        if not self._open:
            self.drained.set()

    def _await_exit(self, process: subprocess.Popen[bytes]) -> None:
        process.wait()
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.exited.set)
