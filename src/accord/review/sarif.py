"""A review as SARIF 2.1.0, the format that code scanning services and editors read."""

import hashlib
import json
import re
from collections import Counter
from urllib.parse import quote

from accord import __version__
from accord.domain.base import Json
from accord.review.results import Finding, ReviewResult
from accord.review.verdict.citations import squeeze

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# Each kind of finding: its title, and what it means.
RULES = {
    "defect": (
        "A review seat reports that the change fails a goal term",
        "It blocks if two seats agree on it, or a confirmer upholds it.",
    ),
    "comment": ("A review seat's advice", "It does not block, and nobody has checked it."),
    "credential": ("The change holds a credential", "Accord's own code found it, and no model saw it."),
    "check": (
        "The check fails on the change",
        "It blocks unless it fails in the same way without the change.",
    ),
    "unread": ("No seat read this file", "It may be source or configuration, so a person must read it."),
    "doubt": ("The seats neither approve nor name a defect", "A person must decide."),
    "shortfall": ("A seat was not filled as asked", "It lost its tools, or a lower-listed worker took it."),
}
_HELP = "Mend it and push again, or record a ruling with `accord dismiss RUN FINDING --note TEXT`."


def sarif(result: ReviewResult) -> str:
    """`result` may be a stored one of any release, so only what it holds is read."""
    rules = [
        {
            "id": name,
            "shortDescription": {"text": title},
            "fullDescription": {"text": f"{title}. {meaning}"},
            "help": {"text": f"{meaning} {_HELP}"},
        }
        for name, (title, meaning) in RULES.items()
    ]
    run: Json = {
        "tool": {"driver": {"name": "Accord", "version": __version__, "rules": rules}},
        "invocations": [_invocation(result)],
        "properties": result.model_dump(mode="json", include={"run_id", "status", "reason", "exit", "tree"}),
    }
    # In SARIF an empty list of results means "looked, and found nothing", which closes earlier alerts.
    if result.exit or result.findings:
        seen, findings = Counter[str](), map(Finding.model_validate, result.to_json()["findings"])
        run["results"] = [_result(finding, seen) for finding in findings if not finding.dismissal]
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _invocation(result: ReviewResult) -> Json:
    notices: list[Json] = [
        {
            "level": "warning",
            "message": _message(f"Not reviewed: {left.reason}."),
            "locations": _at(left.file),
        }
        for left in result.not_reviewed
    ]
    notices += [{"level": "note", "message": _message(note)} for note in result.notes]
    if result.exit is None:
        notices.insert(0, {"level": "error", "message": _message(result.reason)})
    return {
        "executionSuccessful": result.exit is not None,
        "exitCode": result.exit_code,
        "toolExecutionNotifications": notices,
    }


def _result(finding: Finding, seen: Counter[str]) -> Json:
    remarks = [finding.problem or RULES[finding.kind][0], finding.remedy and f"Remedy: {finding.remedy}"]
    if finding.undecided:
        remarks.append(f"A person must decide: {finding.undecided}.")
    elif finding.downgraded:
        remarks.append(f"Not blocking: {finding.downgraded}.")
    # Neither the line nor a model's wording enters the fingerprint, so an alert survives the next push.
    identity = hashlib.sha256(
        f"{finding.kind}\0{finding.file}\0{squeeze(finding.quote)}".encode()
    ).hexdigest()
    seen[identity] += 1
    fingerprint = f"{identity[:32]}:{seen[identity]}"
    return {
        "ruleId": finding.kind,
        "level": "error" if finding.blocking else "warning" if finding.kind != "comment" else "note",
        "message": _message("\n".join(filter(None, remarks))),
        "locations": _at(finding.file, finding.line) if finding.located and finding.file else _at("."),
        # GitHub's code scanning matches alerts by the first of these alone.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint, "accord/v1": fingerprint},
        "properties": {"id": finding.id, "blocking": finding.blocking, "evidence": finding.evidence}
        | {"seats": finding.seats, "goalTerm": finding.term},
    }


def _at(path: str, line: int | None = None) -> list[Json]:
    place: Json = {"artifactLocation": {"uri": quote(path), "uriBaseId": "%SRCROOT%"}}
    place["region"] = {"startLine": line or 1}  # code scanning requires one
    return [{"physicalLocation": place}]


def _message(text: str) -> Json:
    """Even in SARIF's plain text, brackets make links and braces make placeholders (section 3.11)."""
    if "](" in text:
        text = re.sub(r"[][\\]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
