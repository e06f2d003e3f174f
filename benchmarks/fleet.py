"""The throughput of one serving process and of three, each with a home of its own. Needs `temporal` on the PATH."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ACCORD, print_table, scrubbed
from tests.support.backlog import Backlog, Temporal, serving, temporal_program

TASKS, JOBS, CALL, CHECK = 36, 2, 2, 3


@contextlib.contextmanager
def dev_server():
    """A Temporal server and a scratch folder."""
    if not (program := temporal_program()):
        sys.exit("This needs `temporal` on the PATH: conda-forge's temporalio-cli has it.")
    with tempfile.TemporaryDirectory() as name, Temporal(program, name) as server:
        yield server, Path(name)


def backlog_in(folder, tasks, call, check):
    """The check waits only once there is a patch, so the baseline takes no time."""
    backlog = Backlog(folder, seconds=call)
    backlog.tasks(*((f"Write f{n}.py: done", f"ls f*.py && sleep {check}") for n in range(tasks)))
    return backlog


def seconds_with(machines, server, folder):
    backlog, env = backlog_in(folder, TASKS, CALL, CHECK), scrubbed(folder / "home")
    where = ["--temporal", server.address, "--queue", folder.name]
    with contextlib.ExitStack() as exits:
        for number in range(machines):
            flags = [*where, "--worker", backlog.worker, "--jobs", JOBS]
            exits.enter_context(serving(folder / f"machine{number}", env, *flags))
        began = time.perf_counter()
        subprocess.run(
            [ACCORD, *backlog.arguments(*where)], cwd=backlog.root, env=env, check=True, capture_output=True
        )
        return time.perf_counter() - began


def main():
    with dev_server() as (server, folder):
        took = {machines: seconds_with(machines, server, folder / f"with{machines}") for machines in (1, 3)}
    rows = [
        [machines, TASKS, seconds, 60 * TASKS / seconds, took[1] / seconds]
        for machines, seconds in took.items()
    ]
    print_table(["Serving processes", "Tasks", "Took, s", "Tasks a minute", "Times one"], rows)


if __name__ == "__main__":
    main()
