"""Checks that share the machine's loopback."""

import asyncio

from accord.checks.ports import without_port_clash
from accord.domain.checks import CheckRun


async def test_checks_run_at_once_and_one_that_finds_its_port_taken_runs_again_alone():
    running, most = set(), []

    async def check():
        taken = bool(running)
        running.add(me := object())
        most.append(len(running))
        await asyncio.sleep(0.1)
        running.remove(me)
        return CheckRun(code=int(taken), output="Error: listen EADDRINUSE :::3000" * taken)

    runs = await asyncio.gather(*(without_port_clash(check) for _ in range(3)))
    assert [run.code for run in runs] == [0, 0, 0]
    assert most == [1, 2, 3, 1, 1]
