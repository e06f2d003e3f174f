import json
import os
import signal
import subprocess
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest
from markdown_it import MarkdownIt

from tests.support.council import QUESTION, votes
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import ACCORD, accord
from tests.support.waiting import eventually

HOSTILE = "[/admin] \x1b[31m <img src=x> ![a](http://x.test/a) @everyone :smile: `a|b`\n# Heading"
KEYS = {
    "run_id",
    "kind",
    "status",
    "reason",
    "calls",
    "cost_usd",
    "route",
    "choice",
    "score",
    "state",
    "posts",
}


def test_json_is_one_object_and_the_files_agree():
    ran = accord(
        "decide", "--topic", QUESTION, "--mock", "--json", "--out-json", "a.json", "--out-md", "a.md"
    )
    assert (ran.code, ran.json) == (0, json.loads(Path("a.json").read_text()))
    assert all("no model was consulted" in text.lower() for text in (ran.out, Path("a.md").read_text()))
    assert accord("show", "last", "--json").json == ran.json


@pytest.mark.parametrize(
    "args",
    [
        [],
        [""],
        [QUESTION, "--no-such-flag"],
        [QUESTION, "--max-calls", "0"],
        [QUESTION, "--max-cost", "nan"],
        [QUESTION, "--panel", "nowhere"],
        [QUESTION, "--require", "perhaps"],
        [QUESTION, "--allow", "everything"],
        [QUESTION, "-f", "missing.md"],
        [QUESTION, "--out-md", "no/folder.md"],
        [os.fsdecode(b"Is caf\xe9 good?")],
    ],
)
def test_bad_usage_is_refused_in_the_same_shape(args, home):
    ran = accord("decide", *args, "--mock", "--json")
    assert (ran.code, ran.json["status"], ran.json["calls"]) == (2, "refused", 0)
    assert set(ran.json) >= KEYS
    assert not home.exists()


def test_with_no_worker_it_says_how_to_get_one():
    ran = accord("decide", QUESTION)
    assert (ran.code, ran.out) == (4, "")
    assert "--worker local" in ran.err


def test_a_dry_run_sends_and_stores_nothing(home):
    with ModelServer() as server:
        ran = accord("decide", QUESTION, "--worker", server.spec(), "--dry-run", "--json")
    assert [call["worker"] for call in ran.json["dry_run"]["calls"]] == [server.spec()] * 4
    assert (server.connections, home.exists()) == (0, False)


def test_the_memo_leads_with_the_answer_and_hostile_text_stays_text():
    with ModelServer(
        votes("yes", "no", "yes", claim=HOSTILE, reasoning=HOSTILE, condition=HOSTILE)
    ) as server:
        ran = accord("decide", f"Should we rename {HOSTILE}?", "--option", "yes", "--option", "no",
                     "--worker", server.spec(), "--out-md", "a.md")  # fmt: skip
    assert ran.out.startswith("Yes") and "a council of one model" in ran.out
    assert "[/admin] \\x1b[31m" in ran.out
    assert "\x1b" not in ran.out + ran.err + accord("log").out
    page = MarkdownIt("gfm-like", {"linkify": False}).render(Path("a.md").read_text())
    assert not any(markup in page for markup in ("<img", "<a ", "@everyone", "<code>a|b", "Heading</h1>"))
    order = ["Conditions", "What would change the answer", "Dissent", "Objections and their fate", "Cost"]
    assert sorted(order, key=lambda heading: page.index(f"<h2>{heading}")) == order


def test_a_slow_pipeline_is_awaited_and_an_idle_pipe_is_not():
    command = [*ACCORD, "decide", QUESTION, "--mock", "--json"]
    slow = subprocess.run(["sh", "-c", '(sleep 4; echo Notes.) | "$@"', "sh", *command], capture_output=True)
    assert len(json.loads(slow.stdout)["posts"][0]["produces"]) == 3
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as idle:
        assert json.load(idle.stdout)["status"] == "done"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_resumes_without_repeating_a_stored_reply(stop):
    waits = [60]
    with ModelServer(lambda request: Answer(delay=waits[0] if request.seat == "validator" else 0)) as server:
        command = [*ACCORD, "decide", QUESTION, "--worker", server.spec(), "--json"]
        with subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True) as first:
            assert eventually(lambda: len(server.requests) == 4)
            assert "still running" in accord("resume", "last").err
            first.send_signal(stop)
            out, err = first.communicate()
        assert "Traceback" not in err
        assert stop == signal.SIGKILL or (first.returncode, json.loads(out)["resumable"]) == (130, True)
        assert "running" not in accord("log").out
        waits[0] = 0
        resumed = accord("resume", "last", "--json").json
    assert (resumed["outcome"], resumed["calls"], resumed["output_tokens"] > 1000) == ("standard", 5, True)
    assert [request.seat for request in server.requests[3:]] == ["validator", "validator"]
    assert accord("verify", "last").code == 0
