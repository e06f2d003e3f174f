"""1,000 tasks through Temporal, and the largest payload and history that they leave there.

The serving process is real, but its `solve` ends at once, since 1,000 real ones would take too long.
"""

import asyncio
import contextlib
import os
import subprocess
import time
from dataclasses import replace
from unittest import mock

from temporalio.client import Client

import accord
from accord.fleet import serving
from benchmarks.fleet import backlog_in, dev_server
from benchmarks.harness import ACCORD, print_table, scrubbed

TASKS = 1000


async def at_once(run, request, result):
    result.end("needs_human", "Not tried.")


async def through(server, folder):
    backlog, env = backlog_in(folder, TASKS, 0, 0), scrubbed(folder / "user")
    machine = asyncio.create_task(
        accord.serve_async(temporal=server.address, workers=[backlog.worker], jobs=16)
    )
    command, began = [ACCORD, *backlog.arguments("--temporal", server.address)], time.perf_counter()
    await asyncio.to_thread(subprocess.run, command, cwd=backlog.root, env=env, capture_output=True)
    seconds = time.perf_counter() - began
    machine.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await machine
    client = await Client.connect(server.address)
    sizes = [
        [event.ByteSize() for event in each.events] async for each in client.list_workflows().map_histories()
    ]
    records = sum(bool(row["run_id"]) for row in backlog.rows)
    return [TASKS, records, seconds, max(map(max, sizes)), max(map(sum, sizes)), max(map(len, sizes))]


def main():
    with (
        dev_server() as (server, folder),
        mock.patch.dict(os.environ, scrubbed(folder / "machine"), clear=True),
        mock.patch.object(serving, "KIND", replace(serving.KIND, protocol=at_once)),
    ):
        row = asyncio.run(through(server, folder))
    print_table(
        ["Tasks", "Records", "Took, s", "Largest event, bytes", "Largest history, bytes", "Most events"],
        [row],
    )


if __name__ == "__main__":
    main()
