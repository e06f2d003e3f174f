"""Ordinary edits to Accord do not make an honest record look forged, nor keep it from opening."""

from dataclasses import replace

import pytest

import accord
from accord.decide import briefs as council_briefs
from accord.engine.memos import memo_of
from accord.plan import briefs, panel, results, start
from accord.reports.markdown import to_markdown
from tests.plan import scripts
from tests.support.council import council, votes
from tests.support.model_server import ModelServer


@pytest.fixture
def planned():
    with ModelServer(scripts.panel(worth=["revise", "propose"])) as server:
        return accord.plan("Speed it up", workers=[server.spec()])


def test_new_wording_changes_no_verdict(planned, monkeypatch):
    async def reworded(run, request, result):
        await original(run, request, result)
        result.reason, result.notes = "Other words.", ["A new note."]

    original = start.KIND.protocol
    monkeypatch.setattr(start, "KIND", replace(start.KIND, protocol=reworded))
    monkeypatch.setattr(briefs, "_DATA", "Another prompt.")
    monkeypatch.setattr(panel._Panel, "_escalate", lambda self, *_: self._run.escalate("new", "x", "y"))
    assert accord.verify(planned.run_id).recomputed


def test_reordering_a_prompt_changes_no_verdict(monkeypatch):
    decision, _ = council(votes("yes", "no", "yes"))
    monkeypatch.setattr(council_briefs, "ANGLES", dict(reversed(council_briefs.ANGLES.items())))
    assert accord.verify(decision.run_id).recomputed


def test_under_new_rules_a_record_is_intact_and_names_the_release_that_recomputes_it(planned, monkeypatch):
    before = to_markdown(memo_of(accord.show()))
    monkeypatch.setattr(start, "KIND", replace(start.KIND, rules=start.KIND.rules + 1))
    found = accord.verify(planned.run_id)
    assert (found.exit_code, found.intact, found.recomputed) == (0, True, False)
    assert f"Accord {accord.__version__}" in found.reason
    assert accord.verify(accord.export().replace("Speed it up", "Slow it down")).exit_code == 1
    shown = accord.show()
    assert (shown.to_json(), shown.plan.approach) == (planned.to_json(), planned.plan.approach)
    assert to_markdown(memo_of(shown)) == before
    assert accord.verify(accord.decide("Should we ship?", mock=True).run_id).recomputed


def test_a_renamed_field_loses_nothing(planned, monkeypatch):
    class Renamed(results.Result):
        the_plan: dict | None = None

    before = accord.page_of(accord.show())
    monkeypatch.setattr(results, "PlanResult", Renamed)
    found = accord.verify(planned.run_id)
    assert (found.exit_code, found.recomputed) == (0, False) and not isinstance(accord.show(), Renamed)
    assert (accord.show().to_json(), accord.page_of(accord.show())) == (planned.to_json(), before)


def test_a_run_paused_under_other_rules_is_refused_before_any_call_and_can_start_again(monkeypatch):
    with ModelServer() as server:
        paused = accord.plan("Speed it up", workers=[server.spec()], max_calls=2)
        monkeypatch.setattr(start, "KIND", replace(start.KIND, rules=start.KIND.rules + 1))
        with pytest.raises(accord.Refused, match="--restart"):
            accord.resume(paused.run_id, max_calls=20)
        assert len(server.requests) == 2
        again = accord.resume(paused.run_id, restart=True)
    assert (again.status, again.goal.raw_user_input) == ("done", "Speed it up")
    assert again.run_id != paused.run_id and accord.verify(again.run_id).recomputed
