"""Replying to a plan, and the project's conventions in its briefs."""

from pathlib import Path

import pytest

import accord
from accord.plan.replies import THINKERS
from tests.plan.scripts import panel, seats
from tests.support import shell
from tests.support.model_server import ModelServer

GOAL = "Make the price lookup faster"
TERMS = {"criteria": ["A lookup takes under 5 ms"]}


def replied(first, second, text="Use an index, not a cache", **options):
    with ModelServer(first) as server:
        earlier = accord.plan(GOAL, workers=[server.spec()], **TERMS, **options)
    with ModelServer(second) as server:
        result = accord.reply(earlier.run_id, text, workers=[server.spec()])
    assert (result.parent, accord.verify(result.run_id).recomputed) == (earlier.run_id, True)
    return result, server


def test_a_reply_pays_for_the_judge_and_the_seats_that_it_bears_on():
    Path("notes.md").write_text("Prices change hourly.")
    judge = {"reread": ["parsimony"], "changed": "An index replaces the cache."}
    result, server = replied(panel(), panel(judge), files=["notes.md"])
    assert (result.status, result.changed) == ("done", judge["changed"])
    assert seats(server) == ["meta-judge", "parsimony"]
    for request in server.requests:
        assert "R1: Use an index, not a cache" in request.prompt and "Prices change hourly." in request.prompt


def test_the_judge_alone_never_makes_the_plan():
    _, server = replied(panel(), panel({"reread": []}))
    assert len(server.requests) == 2


def test_a_seat_that_objected_is_asked_again_whatever_the_judge_says():
    result, server = replied(panel(worth=["reject"]), panel({"reread": ["fidelity"]}), "Take option 1")
    assert (result.status, sorted(seats(server)[1:])) == ("done", ["fidelity", "worth"])


def test_an_objection_that_the_reply_does_not_answer_still_stalls():
    result, _ = replied(panel(worth=["reject"]), panel(worth=["reject"]))
    assert (result.status, result.plan) == ("needs_human", None)
    assert f"accord reply {result.run_id}" in shell.accord("show", result.run_id).out


def test_a_reply_to_a_run_that_stopped_early_seats_the_whole_panel():
    _, server = replied(panel(), panel(), max_calls=2)
    assert set(THINKERS) <= set(seats(server))


def test_a_reply_keeps_the_runs_workers_and_is_screened():
    earlier = accord.plan(GOAL, mock=True, **TERMS)
    assert [worker.name for worker in accord.reply("last", "Keep it small").workers] == ["mock"]
    for text in ("", "The key is " + "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"):
        with pytest.raises(accord.Refused):
            accord.reply(earlier.run_id, text)
    assert len(accord.log()) == 2


def test_planners_are_quoted_the_projects_conventions():
    shell.repository(
        Path.cwd(), {"AGENTS.md": "Use tabs.", "web/CLAUDE.md": "No default exports.", "a.py": ""}
    )
    with ModelServer(panel()) as server:
        accord.plan(GOAL, workers=[server.spec()], **TERMS)
    for request in server.requests:
        assert "Use tabs." in request.prompt and "No default exports." in request.prompt
