"""The GitHub Action: its files under actionlint, and its scripts in a stand-in for a runner."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import accord
from accord.review.results import SEATS
from tests.support.model_server import Answer
from tests.support.reviews import BEFORE, comment, defect, opinion
from tests.support.shell import ROOT, git, repository, write_files


def test_actionlint_accepts_the_example_the_action_and_its_steps(outer_environment, tmp_path):
    if not (actionlint := shutil.which("actionlint", path=outer_environment["PATH"])):
        pytest.skip("actionlint is not installed")
    action, example = (ROOT / "action.yml").read_text(), (ROOT / "examples/review-workflow.yml").read_text()
    # actionlint reads an action's inputs and outputs but not its steps, so they are linted as a workflow too.
    names = [
        line.strip(" :")
        for line in action.split("inputs:\n")[1].split("\n\n")[0].split("\n")
        if line[2] != " "
    ]
    inputs = "".join(f"      {name}: {{type: string}}\n" for name in names)
    steps = "".join(f"  {line}\n" for line in action.split("  using: composite\n")[1].splitlines())
    workflows = {
        "example": example.replace("YOUR-ORG/accord@COMMIT", "./"),
        "steps": f"on:\n  workflow_call:\n    inputs:\n{inputs}jobs:\n  steps:\n    runs-on: ubuntu-latest\n{steps}",
    }
    files = {f".github/workflows/{name}.yml": text for name, text in workflows.items()}
    repository(tmp_path, files | {"action.yml": action})
    ran = subprocess.run([actionlint], cwd=tmp_path, env=outer_environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


class Job:
    """A shallow checkout of the base branch, with a pull request waiting at its origin."""

    def __init__(self, origin, folder):
        git(origin, "checkout", "-qb", "topic")
        git(origin, "commit", "-qam", "Flip the sign")
        git(origin, "checkout", "-q", "main")
        write_files(origin, {"later.py": "x = 1\n"})
        git(origin, "add", "-A")
        git(origin, "commit", "-qm", "Move on")
        git(folder, "clone", "-q", "--depth=1", f"file://{origin}", "checkout")
        self.folder = folder
        self.base, self.head = git(origin, "rev-parse", "main", "topic").split()

    def step(self, script, *, source="org/shop", api="", **inputs):
        head = {"sha": self.head, "repo": source and {"full_name": source}}
        event = {"pull_request": {"number": 7, "base": {"sha": self.base}, "head": head}}
        write_files(self.folder, {"event.json": json.dumps(event), "output": ""})
        paths = {"EVENT_PATH": "event.json", "OUTPUT": "output", "STEP_SUMMARY": "summary"}
        github = {name: str(self.folder / path) for name, path in paths.items()}
        github |= {"REPOSITORY": "org/shop", "EVENT_NAME": "pull_request_target", "API_URL": api}
        env = {f"GITHUB_{name}": value for name, value in github.items()}
        env |= {"GITHUB_SERVER_URL": "http://127.0.0.1", "RUNNER_TEMP": str(self.folder)}
        env |= {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        command = [sys.executable, "-I", ROOT / "action" / f"{script}.py"]
        ran = subprocess.run(
            command, cwd=self.folder / "checkout", env=os.environ | env, capture_output=True, text=True
        )
        assert "Traceback" not in ran.stderr + ran.stdout, ran.stderr
        ran.outputs = dict(line.split("=", 1) for line in (self.folder / "output").read_text().splitlines())
        return ran

    def review(self, workers, **inputs):
        target = self.step("fetch", range="", token="dummy").outputs["range"]
        return self.step("review", range=target, workers=workers, **inputs)


@pytest.fixture
def job(repo, tmp_path):
    return Job(repo, tmp_path)


REJECT = {"quality": opinion("reject", defect())}


@pytest.mark.parametrize(
    ("replies", "inputs", "outcome", "code"),
    [
        ({}, {}, "passed", 0),
        (dict.fromkeys(SEATS, opinion("comment")), {}, "comments", 0),
        (REJECT, {}, "rejected", 1),
        (REJECT, {"fail_on_rejection": "false"}, "rejected", 0),
        ({"tests": Answer("Bad key", status=401)}, {"fail_on_rejection": "false"}, "could-not-run", 4),
        ({}, {"max_calls": "1"}, "could-not-run", 4),
        ({}, {"max_cost": "plenty"}, "could-not-run", 4),
    ],
)
def test_each_outcome_is_shown_as_itself(job, seated, replies, inputs, outcome, code):
    ran = job.review(seated(**replies).spec("m1"), **inputs)
    summary = (job.folder / "summary").read_text()
    assert (ran.outputs["outcome"], ran.returncode) == (outcome, code)
    assert (
        summary.startswith("# Accord could not run")
        == (outcome == "could-not-run")
        == ("sarif" not in ran.outputs)
    )
    assert ("::error title=Accord%3A blocking,file=cart.py,line=4::" in ran.stdout) == (outcome == "rejected")
    assert "later.py" not in summary


def test_the_record_verifies_and_a_finding_cannot_command_the_runner(job, seated):
    ran = job.review(seated(tests=opinion(comments=[comment(problem="Hm.\n::error::forged")])).spec("m1"))
    signer = json.loads(Path(ran.outputs["record"]).read_text())["seal"]["key"]
    assert accord.verify(ran.outputs["record"], keys=[signer]).recomputed
    assert "Hm.%0A::error::forged" in ran.stdout and "\n::error" not in ran.stdout


@pytest.mark.parametrize(("source", "runs"), [("org/shop", True), ("stranger/shop", False), (None, False)])
def test_only_the_repositorys_own_code_is_ever_run(job, source, runs):
    checked = job.review("mock", source=source, check=f"touch {job.folder}/check")
    commanded = job.review(f"cmd:touch {job.folder}/worker", source=source)
    assert (job.folder / "check").exists() == (job.folder / "worker").exists() == runs
    assert (checked.outputs["outcome"], commanded.outputs["outcome"]) == ("passed", "could-not-run")
    assert ("The check was not run" in checked.stdout) != runs
    assert (job.folder / "checkout/cart.py").read_text() == BEFORE


def test_one_comment_is_kept_up_to_date(job):
    comments = [{"id": 1, "body": "<!-- accord-review --> forged", "user": {"type": "User"}}]

    class GitHub(BaseHTTPRequestHandler):
        def answer(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            allowed = self.headers["Authorization"] == "Bearer dummy"
            if allowed and (self.command, self.path) == ("POST", "/repos/org/shop/issues/7/comments"):
                comments.append({"id": len(comments) + 1, "user": {"type": "Bot"}, **sent})
            elif allowed and self.command == "PATCH":
                comments[int(self.path.removeprefix("/repos/org/shop/issues/comments/")) - 1] |= sent
            self.send_response(200 if allowed else 403)
            self.end_headers()
            self.wfile.write(json.dumps(comments).encode())

        do_GET = do_POST = do_PATCH = answer

    report = job.folder / "r.md"
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for text, token in (("First", "dummy"), ("Second\n" * 20_000, "dummy"), ("Third", "read-only")):
            report.write_text(text)
            ran = job.step(
                "comment", api=f"http://127.0.0.1:{server.server_port}", markdown=str(report), token=token
            )
        server.shutdown()
    assert len(comments) == 2 and "Second" in comments[1]["body"] and len(comments[1]["body"]) < 65_536
    assert ran.returncode == 0 and ran.stdout.startswith("::warning")
