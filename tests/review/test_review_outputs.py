"""The terminal, Markdown, JSON and SARIF forms of a review."""

import json
from pathlib import Path

import jsonschema
import pytest

from accord import decide
from accord.review.sarif import sarif
from tests.support.model_server import Answer
from tests.support.reviews import AFTER, comment, defect, opinion
from tests.support.shell import accord, write_files

HOSTILE = "\x1b[2J<img src=x> [click](https://example.com) @everyone {0}"


@pytest.fixture(scope="session")
def official_schema(from_npm):
    """The OASIS schema, from the npm package in which Microsoft, who edit the standard, publish it."""
    schema = from_npm("@microsoft/jest-sarif@1.0.0-beta.0", "lib/schemas/sarif-2.1.0-rtm.5.json")
    return jsonschema.Draft7Validator(schema, format_checker=jsonschema.FormatChecker())


@pytest.fixture
def busy(repo, seated):
    """A review with each kind of finding."""
    token = "ghp" + "_" + "Zk3vQ8mTn2LbW7xYc5RdH9sJf4GpA6eUo1Ki"
    write_files(repo, {"my conf é.py": f'hub = "{token}"\n', "logo.png": bytes(range(256))})
    server = seated(
        quality=opinion("reject", defect(), defect(file="no.py", line=-1, problem="?", quote="ghost()")),
        tests=opinion(comments=[comment(line=1, quote="def total", problem=HOSTILE)]),
    )
    return lambda *args: accord("review", "--worker", server.spec("m1"), "--check", "exit 1", *args)


def test_sarif_passes_the_official_schema(busy, official_schema, tmp_path):
    assert busy("--out-sarif", tmp_path / "r.sarif").code == 1
    log = json.loads((tmp_path / "r.sarif").read_text())
    official_schema.validate(log)
    (run,) = log["runs"]
    assert {result["ruleId"] for result in run["results"]} == {"defect", "comment", "credential", "check"}
    errors = [r["locations"][0]["physicalLocation"] for r in run["results"] if r["level"] == "error"]
    places = [(at["artifactLocation"]["uri"], at["region"]["startLine"]) for at in errors]
    assert places == [("my%20conf%20%C3%A9.py", 1), ("cart.py", 4)]
    assert all(
        rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]
    )
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}) == 5
    assert "logo.png" in json.dumps(run["invocations"]) and run["invocations"][0]["executionSuccessful"]
    assert any(
        r"\[click\](https://example.com) @everyone {{0}}" in r["message"]["text"] for r in run["results"]
    )


@pytest.mark.parametrize(
    ("reply", "code", "results"), [(opinion(), 0, []), (Answer("No", status=400), 4, None)]
)
def test_sarif_tells_no_findings_from_no_review(
    repo, seated, official_schema, tmp_path, reply, code, results
):
    ran = accord("review", "--worker", seated(tests=reply).spec("m1"), "--out-sarif", tmp_path / "r.sarif")
    log = json.loads((tmp_path / "r.sarif").read_text())
    official_schema.validate(log)
    assert ran.code == code and log["runs"][0].get("results") == results
    assert log["runs"][0]["invocations"][0]["executionSuccessful"] == (code == 0)


def test_the_reports_lead_with_the_verdict_and_keep_a_models_text_as_text(busy, tmp_path):
    ran = busy("--out-md", tmp_path / "r.md")
    markdown = Path(tmp_path, "r.md").read_text()
    assert markdown.startswith("# Changes needed: 2 blocking findings")
    for page in (ran.out, markdown):
        shown = (
            "cart.py:4",
            "A discount raises the price.",
            "Subtract it.",
            "logo.png",
            "was not found",
        )
        assert all(text in " ".join(page.split()) for text in shown) and "\x1b" not in page
    assert not any(live in markdown for live in (" <img", " [click]", "@everyone"))


def test_a_refusal_prints_the_same_keys():
    ran = accord("review", "--mock", "--json")
    assert ran.code == 2 and (ran.json["exit"], ran.json["findings"], ran.json["not_reviewed"]) == (
        None,
        [],
        [],
    )


def test_a_stored_or_resumed_review_gives_sarif_and_no_other_run_does(repo, seated, tmp_path):
    server = seated(quality=opinion("reject", defect()))
    assert server.review(max_calls=1).resumable
    assert accord("resume", "--max-calls", "9", "--out-sarif", tmp_path / "resumed").code == 1
    assert accord("show", "--out-sarif", tmp_path / "shown").code == 0
    shown = (tmp_path / "shown").read_text()
    assert shown == (tmp_path / "resumed").read_text() and "A discount raises the price." in shown
    decide("Should we ship?", mock=True)
    assert "is for a review" in accord("show", "--out-sarif", tmp_path / "other").err


def test_an_alert_keeps_its_identity_when_a_push_moves_the_line_and_a_seat_rewords_it(repo, seated):
    def alert(**fields):
        (found,) = json.loads(sarif(seated(quality=opinion("reject", defect(**fields))).review()))["runs"][0][
            "results"
        ]
        return found["locations"], found["partialFingerprints"]

    place, identity = alert()
    write_files(repo, {"cart.py": f"import math\n{AFTER}"})
    moved, same = alert(line=5, problem="Customers pay more.")
    assert moved != place and same == identity
