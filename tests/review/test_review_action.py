"""The GitHub Action: its files under actionlint, and its scripts in a stand-in for a runner."""

import difflib
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.review.github import summary
from accord.review.github.api import PullRequest
from accord.review.github.inline import suggestion
from accord.review.memory import Memory
from accord.review.results import SEATS
from tests.support.github import GitHub
from tests.support.model_server import Answer
from tests.support.reviews import AFTER, BEFORE, FIX, SCRIPT, comment, defect, opinion, ruling, sees_the_bug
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


def test_the_install_step_tells_python_where_its_library_is(tmp_path):
    step = (ROOT / "action.yml").read_text().split("      run: |\n")[1].split("    - id:")[0]
    python = """#!/bin/sh
echo "$LD_LIBRARY_PATH $*" >> calls
mkdir -p accord-venv/bin && cp -n "$0" accord-venv/bin/python 2> /dev/null; true
"""
    write_files(tmp_path, {"tool/bin/python": python})
    (tmp_path / "tool/bin/python").chmod(0o755)
    env = {
        "PYTHON": f"{tmp_path}/tool/bin/python",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": "/a b",
    }
    subprocess.run(["bash", "-ec", textwrap.dedent(step)], cwd=tmp_path, env=os.environ | env, check=True)
    venv, pip = (tmp_path / "calls").read_text().splitlines()
    assert venv == f"{tmp_path}/tool/lib -I -m venv accord-venv" and pip.startswith(
        f"{tmp_path}/tool/lib -I -m pip"
    )


class Job:
    """A shallow checkout of the base branch, with a pull request waiting at its origin."""

    def __init__(self, origin, folder):
        git(origin, "checkout", "-qb", "topic")
        git(origin, "commit", "-qam", "Flip the sign")
        git(origin, "checkout", "-q", "main")
        write_files(origin, {"later.py": "x = 1\n"})
        git(origin, "add", "-A")
        git(origin, "commit", "-qm", "Move on")
        git(origin, "checkout", "-q", "topic")
        git(folder, "clone", "-q", "--depth=1", "-b", "main", f"file://{origin}", "checkout")
        self.origin, self.folder, self.api, self.queued = origin, folder, "", False

    def push(self, files):
        write_files(self.origin, files)
        git(self.origin, "add", "-A")
        git(self.origin, "commit", "-qm", "Push")

    def event(self, source):
        base, head = git(self.origin, "rev-parse", "main", "topic").split()
        if self.queued:
            ref = f"refs/heads/gh-readonly-queue/main/pr-7-{base}"
            return {"merge_group": {"base_sha": base, "head_sha": head, "head_ref": ref}}
        head = {"sha": head, "repo": source and {"full_name": source}}
        return {"pull_request": {"number": 7, "base": {"sha": base}, "head": head}}

    def step(self, script, *, source="org/shop", **inputs):
        write_files(self.folder, {"event.json": json.dumps(self.event(source)), "output": ""})
        paths = {"EVENT_PATH": "event.json", "OUTPUT": "output", "STEP_SUMMARY": "summary"}
        github = {name: str(self.folder / path) for name, path in paths.items()}
        github |= {"REPOSITORY": "org/shop", "EVENT_NAME": "pull_request_target", "API_URL": self.api}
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

    def commenting(self, workers, token="job", memory_key="dummy-secret", **inputs):
        """Every step, joined as action.yml joins them. Returns the review's result."""
        secrets = {"token": token, "memory_key": memory_key}
        memory = self.step("recall", **secrets).outputs
        outputs = self.review(workers, **memory, **inputs).outputs
        self.said = self.step(
            "comment", markdown=outputs["markdown"], result=outputs["result"], **memory, **secrets
        )
        return json.loads(Path(outputs["result"]).read_text())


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
        ({"tests": opinion("reject")}, {}, "needs-human", 3),
        (REJECT | {"confirmer": ruling("cannot_tell")}, {}, "needs-human", 3),
        (REJECT, {"fail_on_rejection": "false"}, "rejected", 0),
        ({"tests": Answer("Bad key", status=401)}, {"fail_on_rejection": "false"}, "could-not-run", 4),
        ({}, {"max_calls": "1"}, "could-not-run", 4),
        ({}, {"max_cost": "plenty"}, "could-not-run", 4),
    ],
)
@pytest.mark.slow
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
@pytest.mark.slow
def test_only_the_repositorys_own_code_is_ever_run(job, source, runs):
    checked = job.review("mock", source=source, check="true")
    commanded = job.review(f"cmd:touch {job.folder}/worker", source=source)
    result = json.loads(Path(checked.outputs["result"]).read_text())
    assert bool(result["check"]) == (job.folder / "worker").exists() == runs
    assert (checked.outputs["outcome"], commanded.outputs["outcome"]) == ("passed", "could-not-run")
    assert ("The check was not run" in checked.stdout) != runs
    assert (job.folder / "checkout/cart.py").read_text() == BEFORE


def test_a_sparse_checkout_gets_the_files_under_review(job):
    git(job.origin, "config", "uploadpack.allowFilter", "true")
    shutil.rmtree(job.folder / "checkout")
    options = ("--depth=1", "--filter=blob:none", "--no-checkout", "-b", "main")
    git(job.folder, "clone", "-q", *options, f"file://{job.origin}", "checkout")
    assert job.review("mock").outputs["outcome"] == "passed"


@pytest.fixture(scope="session")
def description(from_npm):
    """GitHub's OpenAPI description, from the npm package in which GitHub publishes it."""
    return from_npm("@octokit/openapi@24.0.0", "generated/api.github.com.json")


@pytest.fixture
def github(job, description):
    with GitHub(description, job.origin) as server:
        job.api = server.url
        yield server


@pytest.mark.slow
@pytest.mark.parametrize("token", ["job", "personal"])
def test_findings_go_on_their_lines_once_and_are_remembered_between_pushes(job, github, seated, token):
    github.say("stranger", "<!-- accord-review --> forged")
    outside = comment(file="main.py", line=3, quote="total([10, 20]", problem="Not in the diff.")
    worker = seated(
        quality=sees_the_bug(reproduction=SCRIPT, fix=FIX), tests=opinion(comments=[outside])
    ).spec("m1")
    job.commenting(worker, token, check="true")
    (posted,) = github.inline
    assert (posted["path"], posted["line"]) == ("cart.py", 4) and "Not in the diff." in github.comments[1][
        "body"
    ]
    assert "```suggestion\n    return sum(prices) * (1 - discount)\n```" in posted["body"]
    job.push({"notes.md": "Notes\n"})
    second = job.commenting(worker, token, check="true")
    assert (second["status"], second["reused"], second["findings"][0]["state"]) == (
        "blocked",
        ["cart.py"],
        "open",
    )
    job.push({"cart.py": f"import math\n{AFTER}"})
    assert job.commenting(worker, token, memory_key="another", check="true")["earlier"] is None
    assert (len(github.comments), len(github.inline), job.said.stdout) == (2, 1, "")


@pytest.mark.slow
def test_only_someone_with_write_access_dismisses_and_only_until_the_code_changes(job, github, seated):
    worker = seated(quality=sees_the_bug()).spec("m1")
    job.commenting(worker)
    for person in ("stranger", "reader"):
        github.say(person, "/accord dismiss F1 Trust me.")
    assert (again := job.commenting(worker))["status"] == "blocked" and again["calls"] == 0
    github.say("writer", "/accord dismiss f1: It is a surcharge.", inline=True)
    assert job.commenting(worker)["findings"][0]["dismissal"]["by"] == "writer"
    job.queued = True
    assert job.commenting(worker)["status"] == "done"
    job.queued = False
    job.push({"cart.py": AFTER.replace("return 0", "return None")})
    assert job.commenting(worker)["status"] == "blocked"


def test_memory_that_the_key_did_not_sign_for_this_pull_request_is_ignored(job, github, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", github.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", "org/shop")
    key, elsewhere = (summary.memory_key({"A_API_KEY": "k"}, PullRequest(number, "job")) for number in (7, 8))
    for signer, believed in ((key, "t"), (elsewhere, ""), (b"guessed", "")):
        summary.publish(
            PullRequest(7, "job"), "Long\n" * 20_000, summary.Kept(memory=Memory(tree="t")), signer
        )
        assert summary.kept_in(PullRequest(7, "job"), key).memory.tree == believed
    assert len(github.comments) == 1 and summary.memory_key({"PATH": "/bin"}, PullRequest(7, "job")) is None


@pytest.mark.slow
def test_a_token_that_cannot_write_costs_only_the_comments(job, github, seated):
    job.commenting(seated(**REJECT).spec("m1"), "read-only")
    assert job.said.returncode == 0 and job.said.stdout.count("::warning") == 2 and not github.comments


lines = st.lists(st.sampled_from(["a", "b", "", "```"]), min_size=1, max_size=8)


@given(lines, lines)
def test_a_suggestion_makes_the_file_that_the_fix_makes(old, new):
    patch = "".join(f"{line}\n" for line in difflib.unified_diff(old, new, "a/f", "b/f", lineterm=""))
    if offer := patch and suggestion(patch):
        assert (
            1 <= offer.first <= offer.last and old[: offer.first - 1] + offer.lines + old[offer.last :] == new
        )
