import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from accord.domain.errors import StorageError
from accord.process.running import discard, new_scratch_folder, reap_orphans, scratch_folder
from tests.support.waiting import alive, ended, eventually, pid_in

ACCORD_AT_WORK = """if True:
    import asyncio, sys
    from accord.process.running import new_scratch_folder, run_process
    folder = new_scratch_folder("copy")
    (folder / "file").touch()
    print(folder, flush=True)
    daemon = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(300)"
    asyncio.run(run_process(f"({sys.executable} -c '{daemon}' >pid &); sleep 300", cwd=folder))"""


@pytest.fixture
def start():
    """Start an Accord, and give it with its folder and the pid of a daemon below it."""
    started = []

    def start():
        started.append(
            owner := subprocess.Popen([sys.executable, "-c", ACCORD_AT_WORK], stdout=subprocess.PIPE)
        )
        folder = Path(owner.stdout.readline().decode().strip())
        return owner, folder, pid_in(folder / "pid")

    yield start
    for owner in started:
        owner.kill()
        owner.communicate()
    reap_orphans()


def test_the_next_start_reaps_a_killed_accord_and_spares_a_live_one(start):
    (dead, dead_folder, orphan), (_, live_folder, worker) = start(), start()
    dead.kill()
    dead.wait()
    assert alive(orphan) and dead_folder.exists()
    with scratch_folder("mine") as mine:
        reap_orphans()
        assert mine.exists()
    assert ended(orphan) and not dead_folder.parent.exists()
    assert alive(worker) and (live_folder / "file").exists()


def test_ctrl_c_leaves_nothing(start, home):
    owner, _, daemon = start()
    owner.send_signal(signal.SIGINT)
    owner.wait()
    assert ended(daemon) and not list(home.glob("cache/scratch/*"))


def test_accords_that_start_together_never_take_each_other_for_orphans(home):
    script = """if True:
        from accord.process.scratch import new_scratch_folder, reap_orphans
        reap_orphans()
        folder = new_scratch_folder("copy")
        for _ in range(200):
            reap_orphans()
        (folder / "still-here").touch()"""
    crowd = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(6)]
    assert [process.wait() for process in crowd] == [0] * 6
    assert eventually(lambda: not list(home.glob("cache/scratch/*")))


def test_a_big_folder_is_out_of_the_way_at_once_and_deleted_later(home, tmp_path):
    folder = new_scratch_folder("copy")
    for number in range(600):
        (folder / str(number)).touch()
    (tmp_path / "kept").touch()
    (folder / "link").symlink_to(tmp_path)
    (folder / "sealed/inner").mkdir(parents=True)
    (folder / "sealed").chmod(0o500)
    discard(folder)
    assert not folder.exists()
    assert eventually(lambda: list(home.glob("cache/scratch/*")) == [folder.parent])
    assert (tmp_path / "kept").exists()


def test_a_scratch_folder_is_private_and_goes_after_an_error():
    with pytest.raises(KeyError), scratch_folder("seat") as folder:
        assert folder.stat().st_mode & 0o777 == 0o700
        raise KeyError
    assert not folder.exists()


def test_clearing_the_cache_does_not_break_a_running_accord():
    with scratch_folder("first") as first:
        pass
    first.parent.rmdir()
    assert new_scratch_folder("second").is_dir()


def test_a_home_that_cannot_be_written_is_explained(monkeypatch):
    monkeypatch.setenv("ACCORD_HOME", os.devnull)
    reap_orphans()
    with pytest.raises(StorageError, match="ACCORD_HOME"):
        new_scratch_folder("copy")
