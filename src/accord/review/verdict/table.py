"""The review truth table."""

from collections.abc import Iterable, Sequence

from accord.review.results import COMMENTS_ONLY, FIX, PASSED, Exit, Finding, SeatVerdict, Verdict


def counted(seat: str, verdict: Verdict, findings: Iterable[Finding]) -> Verdict:
    """A rejection that has no blocking finding left counts as a comment."""
    stands = any(finding.blocking and seat in finding.rejected_by for finding in findings)
    return "comment" if verdict == "reject" and not stands else verdict


def table(verdicts: Sequence[Verdict]) -> Exit:
    if "reject" in verdicts:
        return FIX
    return PASSED if "approve" in verdicts else COMMENTS_ONLY


def review_exit(verdicts: Sequence[SeatVerdict], findings: Iterable[Finding]) -> Exit | None:
    """The worst exit of any part, since approval of one part says nothing of another. No parts, no pass."""
    parts: dict[int, list[Verdict]] = {}
    for verdict in verdicts:
        parts.setdefault(verdict.part, []).append(verdict.counted)
    exits = {table(part) for part in parts.values()}
    if any(finding.blocking for finding in findings):
        exits.add(FIX)
    return next((worst for worst in (FIX, COMMENTS_ONLY, PASSED) if worst in exits), None)
