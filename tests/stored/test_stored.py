"""What past releases stored opens, whole, in this one. These files are never written again."""

import json
import os
import shutil
from pathlib import Path

import pytest

import accord
from accord.domain.results import Result
from accord.engine.protocols import PROTOCOLS
from accord.engine.stored import current_kind, kind_named
from accord.record.records import parse_record
from accord.reports.stored import report_json
from accord.reports.unsealed import memo_from_fields
from tests.support import reviews, shell

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/signer.pub"))
EXPORTS = [export for release in RELEASES for export in sorted(release.glob("*.json"))]


def restore(release, home):
    home.mkdir()
    shutil.copyfile(release / "ledger.sqlite", home / "ledger.sqlite")


def test_every_kind_is_kept():
    kinds = {json.loads(export.read_text())["events"][0]["data"]["kind"] for export in EXPORTS}
    assert kinds == {*PROTOCOLS, "signoff"}


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_record_verifies_shows_and_exports_unchanged(export, home):
    record, keys = json.loads(export.read_text()), [export.with_name("signer.pub")]
    run, result = record["seal"]["run_id"], record["events"][-1]["data"]["result"]
    assert not accord.verify(export).verified  # its signer is a stranger
    found = accord.verify(export, keys=keys)
    assert found.verified, found.reason
    current = current_kind(parse_record(export.read_bytes()))
    assert (found.intact, found.exit_code) == (True, 0)
    assert found.recomputed == bool(current and not result["resumable"])
    restore(export.parent, home)
    assert json.loads(accord.export(run)) == record
    assert accord.verify(run, keys=keys).verified
    assert run in [entry.run_id for entry in accord.log(100)]
    assert run in accord.page_of(accord.show(run))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_paused_run_resumes_or_else_starts_again_from_its_input(release, home):
    restore(release, home)
    paused = parse_record((release / "decide-paused.json").read_bytes())
    if not current_kind(paused):
        assert f"accord resume {paused.run_id} --restart" in shell.accord("show", paused.run_id).out
        with pytest.raises(accord.Refused, match=f"accord resume {paused.run_id} --restart"):
            accord.resume(paused.run_id, max_calls=10)
        assert json.loads(accord.export(paused.run_id)) == json.loads(paused.export())
    done = accord.resume(paused.run_id, max_calls=10, restart=not current_kind(paused))
    assert (done.state, done.calls, done.question) == ("LOCKED", 4, paused.result["question"])
    assert accord.verify(done.run_id).recomputed


def texts_in(value):
    if isinstance(value, dict | list):
        return [
            text for part in (value.values() if isinstance(value, dict) else value) for text in texts_in(part)
        ]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_record_opens_whole_in_every_format(export, home):
    restore(export.parent, home)
    record = parse_record(export.read_bytes())
    outputs = ["--out-md", "a.md", "--out-html", "a.html", "--out-json", "a.json"]
    ran = shell.accord(
        "show", record.run_id, *outputs, *["--out-sarif", "a.sarif"] * (record.kind == "review")
    )
    assert ran.code == 0 and record.run_id in Path("a.html").read_text()
    assert set(texts_in(record.result)) <= set(texts_in(json.loads(Path("a.json").read_text())))
    if record.kind == "review":
        assert len(json.loads(Path("a.sarif").read_text())["runs"][0]["results"]) == len(
            record.result["findings"]
        )


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_report_made_from_stored_fields_leaves_none_of_them_out(export):
    result = parse_record(export.read_bytes()).result
    shown = json.dumps(report_json(memo_from_fields(result)))
    own = {name: value for name, value in result.items() if name not in Result.model_fields}
    assert [text for text in texts_in(own) if json.dumps(text)[1:-1] not in shown] == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_decision_can_be_signed_and_a_stored_patch_applied(release, home, tmp_path):
    restore(release, home)
    decision, solved = (
        parse_record((release / f"{n}.json").read_bytes()) for n in ("decide-contested", "solve")
    )
    ruling = accord.sign(decision.run_id, approve=False, note="No longer.", by="Finance")
    assert accord.show(decision.run_id).signoff.run_id == ruling.run_id
    project = reviews.shop(tmp_path / "shop")
    assert accord.apply(solved.run_id, workspace=project).applied
    assert "1 - discount" in (project / "cart.py").read_text()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_request_can_still_be_read_for_a_reply_or_a_restart(release):
    for record in (parse_record(export.read_bytes()) for export in release.glob("*.json")):
        if record.kind in PROTOCOLS:
            stored = {name: value for name, value in record.start["request"].items() if name != "room"}
            read = kind_named(record.kind).request.model_validate(stored).to_json()
            assert set(texts_in(stored)) - {""} <= set(texts_in(read)), record.kind


def test_the_upgrade_files_each_old_run_under_its_project_where_the_record_names_one(home):
    restore(RELEASES[0], home)
    projects = {entry.kind: entry.project for entry in accord.log(100)}
    assert projects["decide"] is None and projects["solve"].endswith("/shop") and projects["review"]
    shell.repository(Path.cwd(), {})
    assert {entry.kind for entry in accord.log(100)} == {"decide", "sample", "signoff"}


def test_an_old_ledger_that_cannot_be_written_is_read_and_left_as_it_is(home, monkeypatch):
    restore(RELEASES[0], home)
    before = (home / "ledger.sqlite").read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    assert len(accord.log(100)) >= 10
    with pytest.raises(accord.StorageError):
        accord.delete("last")
    assert (home / "ledger.sqlite").read_bytes() == before


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_decision_can_be_replied_to(release, home):
    restore(release, home)
    earlier = parse_record((release / "decide.json").read_bytes())
    later = accord.reply(earlier.run_id, "The budget is approved.", mock=True)
    assert (later.parent, later.state) == (earlier.run_id, "LOCKED")
