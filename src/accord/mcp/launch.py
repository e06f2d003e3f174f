"""Starting the process of a run."""

import asyncio
import contextlib
import json
import socket
import subprocess
import sys

from accord.domain.base import Json

LONGEST_LINE = 2**31  # a job holds the arguments, and a refusal may quote them

# The fork takes the run out of the server's process tree, which a host may kill whole.
# -P keeps a project's files from being imported in place of Accord's.
_RUNNER = ["-P", "-c", "import os; os.fork() and os._exit(0); from accord.mcp.runner import main; main()"]


class Launcher:
    """Keeps one process ready, so that a run does not wait for Python. An unused one ends with the server."""

    def __init__(self) -> None:
        self._spare: tuple[socket.socket, subprocess.Popen[bytes]] | None = None

    def warm(self) -> None:
        with contextlib.suppress(OSError):  # `start` tries again, and says what failed
            self._spare = self._spare or _spawn()

    async def start(self, name: str, arguments: Json) -> Json:
        """The run's id, or else a status and a reason. Cancelling this stops the run."""
        spare, self._spare = self._spare, None
        line, parent = spare if spare and _is_open(spare[0]) else _spawn()
        reader, writer = await asyncio.open_connection(sock=line, limit=LONGEST_LINE)
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            writer.write(json.dumps({"name": name, "arguments": arguments}).encode() + b"\n")
            if said := await reader.readline():
                writer.write(b"\n")
                parent.wait()
                answer: Json = json.loads(said)
                return answer
        return {"status": "abstained", "reason": "The run's process ended before the run began."}


def _spawn() -> tuple[socket.socket, "subprocess.Popen[bytes]"]:
    ours, theirs = socket.socketpair()
    with theirs:
        nowhere = subprocess.DEVNULL
        command = [sys.executable, *_RUNNER]
        return ours, subprocess.Popen(
            command, stdin=theirs.fileno(), stdout=nowhere, stderr=nowhere, start_new_session=True
        )


def _is_open(line: socket.socket) -> bool:
    """Whether a waiting process is still alive. It sends nothing, so a readable socket means that it ended."""
    with contextlib.suppress(BlockingIOError):
        line.recv(1, socket.MSG_DONTWAIT)
        line.close()
        return False
    return True
