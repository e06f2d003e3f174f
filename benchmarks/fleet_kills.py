"""20 kill -9s of a serving process in the middle of a batch. Each is replaced by one with a new home."""

import contextlib
import json
import random
import sqlite3
import subprocess
import time
from collections import Counter
from datetime import datetime

from benchmarks.fleet import backlog_in, dev_server
from benchmarks.harness import ACCORD, print_table, scrubbed
from tests.support.backlog import serving
from tests.support.waiting import eventually

TASKS, KILLS, MACHINES, JOBS, CALL, CHECK = 150, 20, 3, 2, 1, 2


def events_in(home):
    """Every event in a home's ledger, by its hash."""
    found = {}
    for ledger in home.rglob("ledger.sqlite"):
        with contextlib.closing(sqlite3.connect(ledger)) as db:
            found |= {
                hash: json.loads(body)
                for body, hash in db.execute("SELECT body, hash FROM events ORDER BY seq")
            }
    return found


def moment(event):
    return datetime.fromisoformat(event["at"]).timestamp()


def run_with_kills(server, folder, backlog):
    """When each home's process was killed."""
    env, where, chance = scrubbed(folder / "user"), ["--temporal", server.address], random.Random(1)
    homes, killed = (folder / f"machine{n}" for n in range(KILLS + MACHINES)), {}
    with contextlib.ExitStack() as exits:

        def start():
            home = next(homes)
            return home, exits.enter_context(
                serving(home, env, *where, "--worker", backlog.worker, "--jobs", JOBS)
            )

        alive = [start() for _ in range(MACHINES)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [ACCORD, *backlog.arguments(*where)], cwd=backlog.root, env=env, **quiet
        ) as batch:
            while len(killed) < KILLS and batch.poll() is None:
                home, machine = alive.pop(0)
                eventually(lambda log=home / "log": log.read_text().count("\n") > 2)  # it has a task
                time.sleep(chance.uniform(0.5, 2.5))
                machine.kill()
                killed[home] = time.time()
                alive.append(start())
    for home in killed:  # any command ends the processes that a killed one left
        clean_up = [ACCORD, "apply", "none"]
        subprocess.run(clean_up, env=env | {"ACCORD_HOME": str(home / "accord")}, capture_output=True)
    return killed


def takeovers(everywhere, written, killed):
    """Seconds from each kill to the moment when another machine went on with one of its runs."""
    runs = {home: {event["run_id"] for event in events.values()} for home, events in written.items()}
    for hash, event in everywhere.items():
        if event["type"] == "resumed":
            losers = [home for home in killed if event["run_id"] in runs[home] and hash not in written[home]]
            yield moment(event) - max(killed[home] for home in losers if killed[home] < moment(event))


def main():
    with dev_server() as (server, folder):
        backlog = backlog_in(folder, TASKS, CALL, CHECK)
        killed = run_with_kills(server, folder, backlog)
        collected, written = (
            events_in(folder / "user"),
            {home: events_in(home) for home in folder.glob("machine*")},
        )
        verified = sum(row["outcome"] == "verified" for row in backlog.rows)
    everywhere = {hash: event for events in written.values() for hash, event in events.items()}
    ends = (event["data"]["result"] for event in everywhere.values() if event["type"] == "finished")
    finished = Counter(result["task"] for result in ends if not result["resumable"])
    lost = sum(event["type"] == "replied" and hash not in collected for hash, event in everywhere.items())
    waits = sorted(takeovers(everywhere, written, killed))
    print_table(
        [
            "Kills",
            "Tasks",
            "Verified",
            "Finished twice",
            "Replies paid again",
            "Takeovers",
            "Median, s",
            "Longest, s",
        ],
        [
            [
                len(killed),
                TASKS,
                verified,
                finished.total() - len(finished),
                lost,
                len(waits),
                waits[len(waits) // 2],
                waits[-1],
            ]
        ],
    )


if __name__ == "__main__":
    main()
