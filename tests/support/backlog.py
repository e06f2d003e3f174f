"""A project with many small tasks, a scripted worker for them, and a Temporal server with serving machines.

The task "Write NAME: WORDS" is done by writing WORDS to the file NAME. Tests and benchmarks share this.
"""

import contextlib
import csv
import shutil
import socket
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.support.model_server import Answer
from tests.support.shell import ACCORD, git, repository
from tests.support.waiting import eventually

# Any seat but the implementer's gets the mock's reply, which approves.
WORKER = """\
brief=$(cat)
[ "$ACCORD_SEAT" = implementer ] || exec {python} -c '
import json, os
from accord.workers.mock import fill
print(json.dumps(fill(json.load(open(os.environ["ACCORD_SCHEMA"])))))'
task=$(printf '%s\\n' "$brief" | sed -n 's/.*Write \\([a-z0-9_.]*\\): \\([a-z0-9 ]*\\).*/\\1 \\2/p' | head -1)
echo "$task" >> {calls}
sleep {seconds}
case $task in
  *" noise") head -c {noise} /dev/urandom | base64 > "${{task%% *}}" ;;
  *" nothing") ;;
  *) echo "${{task#* }}" > "${{task%% *}}" ;;
esac
echo '{{"outcome": "done", "summary": "Wrote it."}}'
"""


class Backlog:
    """`folder` holds the project, its remote, the tables, and the list of calls that the worker has had."""

    def __init__(self, folder, files=None, *, seconds=0, noise=0):
        self.folder, self.root = folder, repository(folder / "project", files or {"readme.md": "Hello\n"})
        self.table, self.out, self._calls = folder / "tasks.csv", folder / "results.csv", folder / "calls"
        git(folder, "clone", "-q", "--bare", self.root, folder / "remote.git")
        git(self.root, "remote", "add", "origin", folder / "remote.git")
        script = WORKER.format(python=sys.executable, calls=self._calls, seconds=seconds, noise=noise)
        (folder / "worker.sh").write_text(script)
        self._calls.touch()
        self.worker = f"cmd:sh {folder / 'worker.sh'}"

    def tasks(self, *rows):
        with self.table.open("w", newline="") as file:
            csv.writer(file).writerows([("task", "check"), *rows])

    def arguments(self, *more):
        return ["solve", "--batch", str(self.table), "--out", str(self.out), *map(str, more)]

    @property
    def rows(self):
        with self.out.open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    @property
    def calls(self):
        return Counter(self._calls.read_text().splitlines())


def writes(name, words="done"):
    """A row whose check fails until its task is done."""
    return f"Write {name}: {words}", f"test -s {name}"


def never_done(request):
    """A model's script: it reads for ever, and thinks at length within the request's limit."""
    return Answer(tools=[("read", {"path": "readme.md"})], usage=(500, min(8000, request.limit)))


def bill_of(server):
    """For `never_done`, at Claude Sonnet 4.5's list prices."""
    return sum(500 * 3 + min(8000, request.limit) * 15 for request in server.requests) / 1e6


class Temporal:
    """`temporal server start-dev` on loopback. With a `database`, it can be stopped and started again."""

    def __init__(self, program, home, database=None):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self._port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self._port}"
        self._program, self._env = program, {"HOME": str(home)}
        self._storage = ["--db-filename", str(database)] if database else []

    def __enter__(self):
        command = [
            self._program,
            "server",
            "start-dev",
            "--headless",
            "--port",
            str(self._port),
            *self._storage,
        ]
        self._server = subprocess.Popen(
            command, env=self._env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        assert eventually(lambda: self.run("workflow", "count").returncode == 0, 90), "Temporal did not start"
        return self

    def __exit__(self, *_):
        self._server.kill()
        self._server.wait()

    def run(self, *arguments):
        command = [self._program, *arguments, "--address", self.address]
        return subprocess.run(command, env=self._env, capture_output=True, text=True)


def temporal_program(path=None):
    return shutil.which("temporal", path=path)


@contextlib.contextmanager
def serving(home, env, *arguments):
    """`accord serve` with a home of its own, once it is ready. Its output is in `home/log`."""
    home.mkdir(exist_ok=True)
    env, log = {**env, "HOME": str(home), "ACCORD_HOME": str(home / "accord")}, Path(home, "log")
    with log.open("w") as output:
        machine = subprocess.Popen(
            [*ACCORD, "serve", *map(str, arguments)], env=env, cwd=home, stdout=output, stderr=output
        )
    try:
        eventually(lambda: "sealed with" in log.read_text() or machine.poll() is not None, 90)
        assert machine.poll() is None, log.read_text()
        yield machine
    finally:
        machine.terminate()
        try:
            machine.wait(20)
        finally:
            machine.kill()
