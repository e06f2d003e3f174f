"""`log` and `last`: one project's runs, filters, chains of replies, rulings and the total."""

import contextlib

import pytest

import accord
from accord.record.ledger import record_of
from accord.record.rulings import rule_on
from tests.support import shell


def ids(**filters):
    return [entry.run_id for entry in accord.log(**filters)]


def decided(question="Should we ship?", **options):
    return accord.decide(question, mock=True, **options).run_id


def test_inside_a_repository_log_and_last_mean_that_project(tmp_path):
    one, other, empty = (shell.repository(tmp_path / name, {"src/a": ""}) for name in "abc")
    with contextlib.chdir(one / "src"):
        first = decided()
    with contextlib.chdir(other):
        second = decided()
    outside = decided()
    assert (ids(), accord.show().run_id) == ([outside, second, first], outside)
    with contextlib.chdir(one):
        assert (ids(), accord.show().run_id) == ([first], first)
        assert (len(ids(everywhere=True)), accord.show(second).run_id) == (3, second)
    with contextlib.chdir(empty), pytest.raises(accord.Refused, match="--all"):
        accord.show()


def test_a_run_belongs_to_the_repository_that_it_works_on(tmp_path):
    project = shell.repository(tmp_path / "project", {"a": ""})
    run = accord.plan("Tidy up", workspace=project, mock=True).run_id
    with contextlib.chdir(project):
        assert ids() == [run]


def test_filters():
    done, paused = decided("Should we move to ZÜRICH?"), decided(max_calls=1)
    plan = accord.plan("Tidy up", mock=True).run_id
    assert (ids(kind="plan"), ids(status="needs-human"), ids(search="zürich")) == ([plan], [paused], [done])
    assert (len(ids(since="1h")), ids(since="2999-01-01"), ids(search="%"), ids(status="running")) == (
        3,
        [],
        [],
        [],
    )


@pytest.mark.parametrize("filters", [{"kind": "x"}, {"status": ""}, {"since": "soon"}, {"since": "1e99d"}])
def test_a_bad_filter_is_refused(filters):
    with pytest.raises(accord.Refused, match=f"--{next(iter(filters))}"):
        accord.log(**filters)


def test_a_chain_stands_together_with_its_ruling_and_the_total_follows():
    first, between = accord.plan("Tidy up", mock=True), decided()
    reply = accord.reply(first.run_id, "Only the tests")
    ruling = rule_on(record_of(between), approve=False, note="Too soon.", by="Finance")
    ran = shell.accord("log")
    lines = ran.out.splitlines()
    assert [line[:12] for line in lines] == [ruling.run_id, between, reply.run_id, first.run_id]
    assert "Rejected by Finance" in lines[1] and first.run_id in lines[2]
    assert f"{first.calls + reply.calls + 4} calls" in ran.err
    assert shell.accord("log", "--json").json[1]["parent"] == first.run_id


def test_deleting_a_run_names_the_replies_that_still_hold_its_input():
    first = accord.plan("Tidy up", mock=True).run_id
    reply = accord.reply(first, "Only the tests").run_id
    assert reply in shell.accord("delete", first).out
    assert accord.verify(reply).recomputed
