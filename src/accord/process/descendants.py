"""Finding and ending everything that a child process started.

A tool's shell leaves the process group and a daemon leaves its parent, so neither is a safe handle. Each
child carries a tag in its environment instead, which its descendants inherit and which outlives Accord.
"""

import contextlib
import os
from collections.abc import Iterable, Mapping

import psutil

TAGS = "ACCORD_PROCESS_TAGS"

_GONE = (psutil.Error, OSError)
_ROUNDS = 20


def env_with_tag(env: Mapping[str, str], tag: str) -> dict[str, str]:
    """`env` with one more tag. An outer Accord's tags stay, so that it too finds these processes."""
    return {**env, TAGS: f"{os.environ.get(TAGS, '')} {tag}".strip()}


class Family:
    """The processes that carry a tag or share a session, and their children, even with a cleared environment."""

    def __init__(self, tag: str, *, strangers: Iterable[int] = ()) -> None:
        """`strangers` were running before the family began; skipping them makes a search cheap."""
        self.session: int | None = None
        self._tag = tag
        self._strangers = {*strangers, os.getpid()}
        self._known: list[psutil.Process] = []

    def members(self) -> list[psutil.Process]:
        """Those alive now. A member is remembered, so it is still found after its parent has died.

        Parents come first: a shell whose child is ended before it would run its next command, or exit with 0.
        """
        parents = {}
        for pid in set(psutil.pids()) - self._strangers:
            with contextlib.suppress(*_GONE):
                process = psutil.Process(pid)
                if process.status() != psutil.STATUS_ZOMBIE:
                    parents[process] = process.ppid()
        known = set(self._known)
        marked = {process.pid for process in parents if process in known or self._marked(process)}
        found = [
            process for process, parent in parents.items() if process.pid in marked and parent not in marked
        ]
        members: dict[psutil.Process, None] = {}
        while found:
            members |= dict.fromkeys(found)
            pids = {process.pid for process in found}
            found = [
                process for process, parent in parents.items() if parent in pids and process not in members
            ]
        self._known = list(members)
        return self._known

    def terminate(self) -> None:
        for process in self.members():
            with contextlib.suppress(*_GONE):
                process.terminate()

    def kill(self) -> None:
        """Search again after each round, since a member may fork just before it dies."""
        killed: set[psutil.Process] = set()
        for _ in range(_ROUNDS):
            if not (alive := [process for process in self.members() if process not in killed]):
                return
            for process in alive:
                with contextlib.suppress(*_GONE):
                    process.kill()
            killed.update(alive)

    def _marked(self, process: psutil.Process) -> bool:
        with contextlib.suppress(*_GONE):
            return os.getsid(process.pid) == self.session or self._tag in process.environ().get(TAGS, "")
        return False
