"""What past releases stored opens, whole, in this one. These files are never written again."""

import json
import shutil
from pathlib import Path

import pytest

import accord
from accord.engine.protocols import PROTOCOLS
from accord.engine.stored import current_kind
from accord.record.records import parse_record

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
        with pytest.raises(accord.Refused, match=f"accord resume {paused.run_id} --restart"):
            accord.resume(paused.run_id, max_calls=10)
        assert json.loads(accord.export(paused.run_id)) == json.loads(paused.export())
    done = accord.resume(paused.run_id, max_calls=10, restart=not current_kind(paused))
    assert (done.state, done.calls, done.question) == ("LOCKED", 4, paused.result["question"])
    assert accord.verify(done.run_id).recomputed
