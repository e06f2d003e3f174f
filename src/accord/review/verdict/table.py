"""The review truth table."""

from collections.abc import Iterable, Sequence

from accord.review.replies import Verdict
from accord.review.results import COMMENTS_ONLY, FIX, PASSED, Exit, Finding


def counted_verdict(seat: str, verdict: Verdict, findings: Iterable[Finding]) -> Verdict:
    """A seat rejects if, and only if, a finding of its own blocks."""
    if any(finding.blocking and seat in finding.seats for finding in findings):
        return "reject"
    return "comment" if verdict == "reject" else verdict


def table(verdicts: Sequence[Verdict]) -> Exit:
    if "reject" in verdicts:
        return FIX
    return PASSED if "approve" in verdicts else COMMENTS_ONLY


def review_exit(findings: Sequence[Finding], reviewed: Sequence[str]) -> Exit | None:
    """Whatever withholds a pass is a finding, so that a person can rule on it. Nothing judged, no pass."""
    if any(finding.blocking for finding in findings):
        return FIX
    if any(finding.undecided for finding in findings):
        return COMMENTS_ONLY if reviewed else None
    return PASSED if reviewed or any(finding.dismissal for finding in findings) else None
