import json
import sqlite3
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.engine.memos import memo_of
from accord.record.chain import link
from accord.record.ledger import ledger_path
from accord.record.records import Record
from accord.record.seal import public_key, seal, signing_key
from accord.reports.markdown import to_markdown
from tests.support.council import QUESTION, council, votes


@pytest.fixture
def exported():
    accord.decide(QUESTION, mock=True)
    return accord.export()


def verdict(text, **options):
    Path("record.json").write_text(text if isinstance(text, str) else json.dumps(text))
    return accord.verify("record.json", **options)


def test_an_export_verifies_elsewhere_only_with_its_signers_key(exported, monkeypatch, tmp_path):
    key = public_key()
    monkeypatch.setenv("ACCORD_HOME", str(tmp_path / "elsewhere"))
    assert "neither you nor" in verdict(exported).reason
    assert verdict(exported, keys=[key]).recomputed
    assert not (tmp_path / "elsewhere").exists()


def test_what_export_returns_can_be_given_to_verify(exported):
    assert accord.verify(exported).verified
    assert not accord.verify(exported[:-200]).verified


def test_layout_and_line_ends_do_not_matter(exported):
    assert verdict("\ufeff" + json.dumps(json.loads(exported), indent=4).replace("\n", "\r\n")).verified


@given(st.data())
def test_any_changed_character_is_detected(exported, data):
    compact = json.dumps(json.loads(exported), separators=(",", ":"))
    at, new = data.draw(st.integers(0, len(compact) - 1)), data.draw(st.sampled_from('0a"{,xZ'))
    changed = compact[:at] + new + compact[at + 1 :]
    assert verdict(changed).verified == (changed == compact)


@given(st.data())
def test_removal_reordering_and_truncation_are_detected(exported, data):
    whole = json.loads(exported)
    events = whole["events"]
    at = data.draw(st.integers(0, len(events) - 2))
    swapped = [*events[:at], events[at + 1], events[at], *events[at + 2 :]]
    for spoiled in (events[:at] + events[at + 1 :], events[: at + 1], swapped, [*events, events[-1]]):
        assert verdict({**whole, "events": spoiled}).status == "blocked"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[: len(text) // 2],
        lambda text: {**json.loads(text), "seal": None},
        lambda text: {**json.loads(text), "approved": True},
        lambda text: {**json.loads(text), "events": []},
        lambda text: text.replace('"choice": "yes"', '"choice": "no", "choice": "yes"', 1),
        lambda text: "[" * 100_000,
        lambda text: "null",
    ],
)
def test_what_is_not_wholly_signed_does_not_verify(exported, spoil):
    assert verdict(spoil(exported)).status == "blocked"


def resealed(text, change):
    """What the key's owner could forge: a whole new chain under a good seal."""
    events = []
    for old in json.loads(text)["events"]:
        change(old)
        events.append(
            link(old["run_id"], events[-1] if events else None, old["type"], old["key"], old["data"])[0]
        )
    return Record(events, seal(events[-1], signing_key())).export()


@pytest.mark.parametrize(
    ("type", "change"),
    [
        ("finished", lambda data: data["result"].update(choice="no")),
        ("finished", lambda data: data["result"].update(score=0.99)),
        ("finished", lambda data: data["result"].update(calls=40)),
        ("finished", lambda data: data["result"].update(resumable=True, choice="no")),
        ("replied", lambda data: data["reply"].update(choice="no")),
        ("replied", lambda data: data.clear()),
    ],
)
def test_a_result_must_follow_from_the_replies(exported, type, change):
    assert verdict(resealed(exported, lambda event: None)).verified
    assert not verdict(
        resealed(exported, lambda event: event["type"] == type and change(event["data"]))
    ).verified


def test_the_ledger_refuses_changes_and_shows_forced_ones(exported):
    with sqlite3.connect(ledger_path()) as db:
        for statement in (
            "UPDATE events SET body = ''",
            "INSERT INTO events SELECT id, 99, '', '' FROM runs",
        ):
            with pytest.raises(sqlite3.IntegrityError, match="never change"):
                db.execute(statement)
        db.execute("DELETE FROM events WHERE seq = 5")
    assert accord.verify().status == "blocked"
    with pytest.raises(accord.StorageError, match="damaged"):
        accord.show()


def test_a_ruling_is_a_linked_record_and_leaves_the_lock_unchanged():
    decision, _ = council(votes("yes", ruling="upheld"))
    before = accord.export(decision.run_id)
    ruling = accord.sign(decision.run_id[:6], approve=False, note="Too risky.", by="Finance")
    assert accord.export("last") == before
    assert ruling.head == json.loads(before)["seal"]["head"]
    assert accord.verify(ruling.run_id).verified
    assert accord.show().notes[0].startswith("Rejected by Finance")
    memo = to_markdown(memo_of(accord.show()))
    assert memo.startswith("# Rejected by Finance") and "Too risky." in memo.split("## ")[1]
    assert "awaits" not in memo and "accord sign" not in memo


def test_any_finished_decision_takes_a_ruling_and_nothing_else_does(exported):
    assert accord.sign("last", approve=True, note="Fine.").approved
    for run in (accord.decide(QUESTION, mock=True, max_calls=1), accord.plan("Tidy up", mock=True)):
        with pytest.raises(accord.Refused, match="not a finished decision"):
            accord.sign(run.run_id, approve=True, note="Fine.")


def test_deleting_a_run_erases_its_text(home):
    kept = accord.decide(QUESTION, mock=True)
    accord.delete(accord.decide("Should we rename it Zanzibar?", mock=True).run_id)
    assert [entry.run_id for entry in accord.log()] == [kept.run_id]
    assert not any(b"Zanzibar" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_the_ledger_and_the_key_are_private(exported, home):
    assert [path.stat().st_mode & 0o077 for path in (ledger_path(), home / "signing.key")] == [0, 0]
