import asyncio
import os
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.process.pipes import Clipped
from accord.process.running import run_process
from tests.support.waiting import ended, pid_in


async def test_a_program_gets_its_input_folder_and_environment(tmp_path):
    script = 'cat; echo "$NAME $(pwd)"; echo oops >&2; exit 3'
    done = await run_process(script, cwd=tmp_path, env={"NAME": "é"}, stdin=b"in\xff ")
    assert (done.code, done.stdout, done.stderr) == (3, b"in\xff " + f"é {tmp_path}\n".encode(), b"oops\n")
    assert not done.timed_out and not done.truncated


async def test_arguments_in_a_list_are_not_interpreted():
    assert (await run_process(["echo", "$(id) *"])).stdout == b"$(id) *\n"


async def test_merged_streams_keep_their_order():
    assert (await run_process("echo 1; echo 2 >&2; echo 3", merge_stderr=True)).stdout == b"1\n2\n3\n"


async def test_a_missing_program_raises():
    with pytest.raises(FileNotFoundError):
        await run_process(["no-such-program"])


@pytest.mark.parametrize(("program", "echoed"), [("cat", 3_000_000), ("true", 0)])
async def test_big_input_never_blocks_whether_or_not_it_is_read(program, echoed):
    done = await run_process([program], stdin=b"x" * 3_000_000)
    assert (done.code, len(done.stdout)) == (0, echoed)


@given(st.lists(st.binary(max_size=40)), st.integers(4, 100))
def test_clipping_keeps_the_ends_and_counts_the_rest(chunks, limit):
    clipped, whole = Clipped(limit), b"".join(chunks)
    for chunk in chunks:
        clipped.add(chunk)
    assert clipped.dropped == max(0, len(whole) - limit)
    assert bytes(clipped).startswith(whole[: limit // 4])
    assert bytes(clipped).endswith(whole[-(limit - limit // 4) :])
    assert clipped.dropped or bytes(clipped) == whole


def test_a_gigabyte_of_output_costs_little_memory():
    script = """if True:
        import asyncio, tracemalloc
        from accord.process.running import run_process
        tracemalloc.start()
        done = asyncio.run(run_process("echo first; head -c 1000000000 /dev/zero; echo last"))
        assert done.truncated and done.stdout.startswith(b"first") and done.stdout.endswith(b"last\\n")
        print(tracemalloc.get_traced_memory()[1])"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 60_000_000


SLEEPER = "import os, time; {}; open('pid', 'w').write(f'{{os.getpid()}}\\\\n'); time.sleep(300)"
STAYS = f'{sys.executable} -c "{SLEEPER.format("pass")}"'
LEAVES = f'{sys.executable} -c "{SLEEPER.format("os.setsid()")}"'
ESCAPES = {
    "plain": f"{STAYS} &",
    "deaf to SIGTERM": f"trap '' TERM; {STAYS} &",
    "daemon": f"({LEAVES} >/dev/null 2>&1 &);",
    "orphan with no environment": f"(env -i {STAYS} &);",
    "own session and no environment": f"env -i {LEAVES} &",
}


@pytest.mark.parametrize("escape", ESCAPES)
async def test_cancelling_kills_every_descendant(escape, tmp_path):
    task = asyncio.create_task(run_process(f"{ESCAPES[escape]} sleep 300", cwd=tmp_path))
    pid = await asyncio.to_thread(pid_in, tmp_path / "pid")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert ended(pid)


async def test_cancelling_twice_still_kills(tmp_path):
    task = asyncio.create_task(run_process(f"trap '' TERM; env -i {LEAVES} & sleep 300", cwd=tmp_path))
    pid = await asyncio.to_thread(pid_in, tmp_path / "pid")
    while not task.done():
        task.cancel()
        await asyncio.sleep(0)
    assert ended(pid)


@pytest.mark.parametrize("ticks", range(1, 5))
def test_a_loop_that_shuts_down_while_a_process_starts_does_not_hang(ticks):
    async def leave_early():
        task = asyncio.create_task(run_process("sleep 300 & sleep 300"))
        for _ in range(ticks):
            await asyncio.sleep(0)
        return task, set(psutil.Process().children(recursive=True)) - earlier

    earlier = set(psutil.Process().children(recursive=True))  # such as a model that another test loaded
    task, children = asyncio.run(leave_early())
    assert task.cancelled() and children and all(ended(child.pid) for child in children)


async def test_a_timeout_keeps_the_output_so_far():
    done = await run_process("sleep 300 & echo $!; wait", timeout=1)
    assert done.timed_out and done.code < 0 and ended(int(done.stdout))


async def test_a_shell_that_is_stopped_does_not_go_on_to_its_next_command():
    script = "sh -c 'sleep 300; echo inner'; echo outer"
    for done in await asyncio.gather(*(run_process(script, timeout=0.5) for _ in range(40))):
        assert done.code < 0 and not done.stdout


async def test_a_daemon_that_holds_the_pipe_neither_delays_nor_survives_the_exit(tmp_path):
    done = await run_process(f"({LEAVES} &); until [ -s pid ]; do sleep 0.02; done; echo ok", cwd=tmp_path)
    assert (done.code, done.stdout) == (0, b"ok\n")
    assert ended(pid_in(tmp_path / "pid"))


async def test_a_neighbour_is_left_alone(tmp_path):
    neighbour = asyncio.create_task(
        run_process("until [ -e go ]; do sleep 0.02; done; echo ok", cwd=tmp_path)
    )
    first = asyncio.create_task(run_process("sleep 300", timeout=0.3))
    await asyncio.sleep(0.1)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as unrelated:
        await first
        (tmp_path / "go").touch()
        assert (await neighbour).stdout == b"ok\n"
    assert unrelated.returncode == 0


async def test_a_home_that_cannot_be_written_does_not_stop_a_process(monkeypatch):
    monkeypatch.setenv("ACCORD_HOME", os.devnull)
    assert (await run_process("echo ok")).stdout == b"ok\n"
