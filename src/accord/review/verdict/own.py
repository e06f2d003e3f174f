"""The findings that Accord's own code makes, with no model."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from accord.domain.checks import CheckRun
from accord.git.change import Change, Leak
from accord.review.results import CODE, Checked, Finding


def of_change(change: Change) -> list[Finding]:
    """Its credentials, and its source or configuration that no seat can read."""
    versions = {file.path: file.version for file in change.files}
    versions |= {left.file: left.version for left in change.not_reviewed}
    findings = [leaked(leak) for leak in change.leaks]
    findings += [
        Finding(
            kind="unread",
            file=left.file,
            undecided="it may be source or configuration, and no seat read it",
            problem=f"{left.file} was not reviewed: {left.reason}.",
            remedy="Read it yourself, or take it out of the change.",
            seats=[CODE],
        )
        for left in change.not_reviewed
        if not left.harmless
    ]
    for finding in findings:
        finding.anchor = versions.get(finding.file or "") or change.tree
    return findings


def leaked(leak: Leak) -> Finding:
    return Finding(
        kind="credential",
        file=leak.file,
        line=leak.line,
        blocking=not leak.moved,
        evidence="confirmed",
        problem=f"The change {'keeps' if leak.moved else 'adds'} a credential: {leak.what}. No model saw it.",
        remedy="Read it from the environment or a secret store. If it was ever pushed, revoke it.",
        seats=[CODE],
        mechanism_family="credential in the code",
    )


def failed(check: Checked) -> list[Finding]:
    """No approval outweighs a check that the change broke. An old failure is for the tests seat to weigh."""
    if check.passed:
        return []
    unknown = "the check's output does not show whether the change added to an old failure"
    return [
        Finding(
            kind="check",
            blocking=check.blame == "change",
            undecided=unknown if check.blame == "unknown" else None,
            evidence="reproduced",
            problem=check.summary,
            seats=[CODE],
            mechanism_family="failing check",
        )
    ]


def blame(before: CheckRun, after: CheckRun) -> Literal["change", "base", "unknown"]:
    """Whose failure a failing check is. It is the base's only if the base fails in the same way."""
    if before.green or before.fault or after.tests.failing.keys() - before.tests.failing.keys():
        return "change"
    if (before.code, before.timed_out, before.codes) != (after.code, after.timed_out, after.codes):
        return "change"
    if after.timed_out:
        return "unknown"
    if after.tests.failing:
        return "base"
    old, new = _lines(before.output), _lines(after.output)
    if new <= old:
        return "change" if old and not new else "base"
    return "change" if 2 * len(old & new) < len(old) or not old else "unknown"


def _lines(output: str) -> set[str]:
    """Without the numbers, which hold times and line numbers."""
    return set(re.sub(r"\d+", "", output).splitlines()) - {""}


def doubt(problem: str, files: Iterable[str], rejected_by: Iterable[str] = ()) -> Finding:
    why = "the seats gave no verdict that a pass or a block could rest on"
    finding = Finding(kind="doubt", undecided=why, problem=problem, seats=[CODE])
    finding.files, finding.rejected_by = list(files), list(rejected_by)
    return finding


def shortfall(problems: Sequence[str], files: Iterable[str]) -> list[Finding]:
    finding = Finding(
        kind="shortfall",
        undecided="the change was not reviewed as you asked",
        problem=" ".join(dict.fromkeys(problems)),
        remedy="Review it again.",
        seats=[CODE],
        files=list(files),
    )
    return [finding] if problems else []
