"""Accord's own time in `solve` on a large repository, beside one `git worktree add`, and its memory in a flood.

    python -m benchmarks.overhead [--files 50000] [--rounds 5]

The worker and the check take no time, so all that is timed is Accord's: starting, the snapshot, the copy, the
baseline, the patch, the record and applying.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ACCORD, medians, print_table, scrubbed, timed

WORKER = "cmd:sh -c 'echo $$ >> notes.py'"
FLOOD = "yes 'collecting ... ok' | head -c 1000000000; test -s notes.py"
PACKAGE_FILES, PACKAGE_BYTES = 8000, 16_000


def fill(folder, files, size):
    draw = random.Random(0)
    for number in range(files):
        file = folder / f"part{number // 1000}/module{number // 50}/file{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value = {draw.getrandbits(64):<23}\n" for _ in range(size // 32)))


class Repository:
    def __init__(self, folder, files):
        self.folder, self.tree = folder, folder / "tree"
        self.env = scrubbed(folder / "home", ACCORD_HOME=str(folder / "accord"))
        self.deletions = []
        fill(self.tree, files, 2000)
        (self.tree / ".gitignore").write_text("node_modules\n")
        commit = "-c user.name=A -c user.email=a@example.com -c gc.auto=0 commit -qm Start"
        for command in ("init -q", "add -A", commit, "gc -q"):
            self.git(*command.split())

    def git(self, *words):
        return timed(["git", "-C", self.tree, *words], self.env)

    def worktree(self):
        os.sync()
        seconds = self.git("worktree", "add", "-q", "--detach", self.folder / "worktree")
        self.git("worktree", "remove", self.folder / "worktree")
        return seconds

    def command(self, check):
        (self.tree / "notes.py").unlink(missing_ok=True)
        shutil.rmtree(self.folder / "accord/cache/baselines", ignore_errors=True)
        return ["env", "-C", self.tree, ACCORD, "solve", "Keep notes", "--check", check, "--worker", WORKER]

    def solve(self, check):
        os.sync()
        seconds = timed(self.command(check), self.env)
        self.deletions.append(self.await_deletion())
        return seconds

    def one_attempt(self):
        return self.solve("test -s notes.py")

    def with_packages(self):
        (self.folder / "packages").rename(self.tree / "node_modules")
        seconds = self.one_attempt()
        (self.tree / "node_modules").rename(self.folder / "packages")
        return seconds

    def await_deletion(self):
        began = time.perf_counter()
        while any(self.folder.glob("accord/cache/scratch/*")):
            time.sleep(0.02)
        return time.perf_counter() - began

    def peak_megabytes(self, check):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(self.command(check), env=self.env, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        self.await_deletion()
        if status:
            raise SystemExit("The run with a flood of output did not end as done.")
        return usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        repo = Repository(Path(folder), options.files)
        fill(repo.folder / "packages", PACKAGE_FILES, PACKAGE_BYTES)
        measures = (repo.worktree, repo.one_attempt, repo.with_packages)
        worktree, one, packages = medians(dict(enumerate(measures)), options.rounds).values()
        megabytes = repo.peak_megabytes(FLOOD)
    rows = [
        ("`git worktree add`", worktree, ""),
        ("First attempt, from start to exit", one, "2"),
        (
            f"Packages: {PACKAGE_FILES:,} files, {PACKAGE_FILES * PACKAGE_BYTES // 10**6} MB",
            packages - one,
            "",
        ),
        ("Deletion, after the exit", sorted(repo.deletions)[len(repo.deletions) // 2], ""),
    ]
    header = [f"{options.files:,} files", "Seconds", "Times worktree", "Target"]
    print_table(header, [(name, seconds, seconds / worktree, target) for name, seconds, target in rows])
    print(f"Peak memory with a check that prints 1 GB: {megabytes:.0f} MB (target: under 150).")


if __name__ == "__main__":
    main()
