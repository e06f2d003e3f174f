"""Write a ledger and exports for later releases to open: python -m tests.stored.make NAME

Run it once for each new format, rules version or migration. The replies are scripted, and the key is thrown away.
"""

import contextlib
import os
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import accord
from tests.faults.kills import LADDER, TASK, contested, implements, one_rejects
from tests.support import reviews
from tests.support.council import QUESTION
from tests.support.model_server import ModelServer
from tests.support.shell import ROOT

CHECK = "grep -q '1 - discount' cart.py"


def scripted(verb, script, *given, **options):
    with ModelServer(script) as server:
        return verb(*given, workers=[server.spec("m1"), server.spec("m2")], **options).run_id


def runs():
    Path("questions.csv").write_text("question,gold\nShould we ship?,yes\nShould we wait?,no\n")
    accord.eval("questions.csv", mock=True, samples=1, council=False, train=0)
    yield "sample", accord.log()[0].run_id
    yield "decide", accord.decide(QUESTION, files=[ROOT / "examples/solar.md"], mock=True).run_id
    yield "decide-live", accord.decide(QUESTION, live=True, mock=True).run_id
    yield "decide-paused", accord.decide(QUESTION, mock=True, max_calls=3).run_id
    yield "decide-contested", scripted(accord.decide, contested, QUESTION)
    yield "signoff", accord.sign("last", approve=True, note="The dissent is answered.", by="tester").run_id
    yield "plan", scripted(accord.plan, None, TASK)
    yield "plan-reply", accord.reply("last", "Change only cart.py", mock=True).run_id
    yield "review", scripted(accord.review, one_rejects, check=CHECK)
    yield "solve", accord.solve(TASK, check=CHECK, workers=[LADDER], apply=False).run_id
    yield (
        "solve-full",
        scripted(accord.solve, implements, TASK, check=CHECK, full=True, continuation="a loop"),
    )


def main(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory(prefix="accord-") as scratch:
        env = {"HOME": scratch, "ACCORD_HOME": f"{scratch}/home", "PATH": os.defpath}
        with patch.dict(os.environ, env, clear=True), contextlib.chdir(reviews.shop(Path(scratch, "shop"))):
            for name, run in runs():
                (folder / f"{name}.json").write_text(accord.export(run))
            (folder / "signer.pub").write_text(f"{accord.info().public_key}\n")
        with contextlib.closing(sqlite3.connect(f"{scratch}/home/ledger.sqlite")) as db:
            db.execute("VACUUM")
        shutil.copyfile(f"{scratch}/home/ledger.sqlite", folder / "ledger.sqlite")


if __name__ == "__main__":
    main(Path(__file__).resolve().parent / sys.argv[1])
