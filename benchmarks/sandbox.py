"""How much later a check starts in the sandbox, for each back end that works here."""

import asyncio
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import print_table, scrubbed

ROUNDS = 40
CACHES = (".cache/uv", ".cache/pip", ".npm", ".cargo", ".m2/repository", "go/pkg/mod")


def cpu_seconds():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in used)


async def measure(root):
    from accord.checks.workspace import CheckWorkspace
    from accord.domain.checks import Check
    from accord.domain.errors import Refused
    from accord.domain.grants import Grants
    from accord.git.snapshots import snapshot_tree
    from accord.git.store import scratch_store
    from accord.process.sandbox import BACK_ENDS, CHOICE

    check, workspaces, first = Check(command="true"), {}, {}
    with scratch_store() as store:
        snapshot = snapshot_tree(store, root)
        for name in ("none", "none", *BACK_ENDS):  # the first loads what every check needs
            os.environ[CHOICE] = name
            began = time.perf_counter()
            workspace = CheckWorkspace(store, root, snapshot, Grants(sandbox=name != "none"))
            try:
                await workspace.check(snapshot.tree, check)
            except Refused:
                continue
            workspaces[name], first[name] = workspace, time.perf_counter() - began
        times = {name: [] for name in workspaces}
        for _ in range(ROUNDS):
            for name, workspace in workspaces.items():
                began, used = time.perf_counter(), cpu_seconds()
                assert (await workspace.check(snapshot.tree, check)).green
                times[name].append((time.perf_counter() - began, cpu_seconds() - used))
        for workspace in workspaces.values():
            workspace.close()
    return {name: [*map(statistics.median, zip(*times[name], strict=True)), first[name]] for name in times}


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env, root = scrubbed(folder), Path(folder, "project")
        os.environ.clear()
        os.environ.update(env)
        for cache in CACHES:
            Path(folder, cache).mkdir(parents=True)
        subprocess.run(["git", "init", "-q", root], check=True)
        (root / "a.txt").touch()
        figures = asyncio.run(measure(root))
    plain = figures["none"]
    rows = [
        [name, round(1000 * own[0]), *(round(1000 * (a - b)) for a, b in zip(own, plain, strict=True))]
        for name, own in figures.items()
    ]
    header = [
        "Sandbox",
        "A whole check of `true`, ms",
        "Added, ms",
        "Added CPU, ms",
        "Added to a run's first, ms",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
