"""`accord review PR_URL`, with a stand-in for `gh` that answers from a real repository."""

import json
import os

import pytest

import accord
from accord.domain.errors import Refused
from tests.support.reviews import defect, opinion
from tests.support.shell import git, write_files

URL = "https://github.example/org/shop/pull/7"


@pytest.fixture
def push(repo, tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", "--no-local", repo, "behind")
    git(repo, "checkout", "-qb", "topic")
    script = f"""#!/bin/sh
case "$*" in
"pr view {URL} --json title,body,baseRefOid,headRefOid") cat {tmp_path}/pull;;
"pr diff {URL} --color never") git -C {repo} diff main...topic;;
*) echo "GraphQL: Could not resolve to a PullRequest" >&2; exit 1;;
esac
"""
    write_files(tmp_path, {"bin/gh": script, "nowhere/.keep": ""})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}")

    def commit(files):
        write_files(repo, files)
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Work")
        base, head = git(repo, "rev-parse", "main", "topic").split()
        pull = {"title": "Add discounts", "body": "Half off.", "baseRefOid": base, "headRefOid": head}
        write_files(tmp_path, {"pull": json.dumps(pull)})

    commit({})
    return commit


@pytest.mark.parametrize("where", ["", "behind", "nowhere"])
def test_a_pull_request_is_reviewed_and_remembered_from_any_folder(push, repo, seated, tmp_path, where):
    server, folder = seated(quality=opinion("reject", defect())), tmp_path / where if where else repo
    first = server.review(f"{URL}/files?w=1#top", workspace=folder)
    assert (first.status, first.reviewed, first.purpose) == (
        "blocked",
        ["cart.py"],
        "Add discounts\n\nHalf off.",
    )
    assert bool(server.requests[0].tools) == (where != "nowhere")
    assert server.review(URL, workspace=folder).calls == 0
    push({"notes.md": "Notes\n"})
    later = server.review(URL, workspace=folder)
    assert (later.reused, later.findings[0].id, later.findings[0].state) == (["cart.py"], "F1", "open")
    assert accord.verify(later.run_id).recomputed


@pytest.mark.parametrize(
    ("url", "words"), [(URL + "0", "Could not resolve"), ("https://x.example/a/b", "address")]
)
def test_a_wrong_address_is_refused(push, url, words):
    with pytest.raises(Refused, match=words):
        accord.review(url, mock=True)
