"""From the seats' replies to findings: which may block, which are the same, and which were refuted."""

import re
from collections.abc import Container, Iterable, Sequence

from accord.domain.blocking import names_something, why_advisory
from accord.domain.justification import Justification
from accord.git.change import Leak
from accord.review.results import CODE, Checked, Comment, Confirmation, Defect, Echo, Finding, Verdict
from accord.review.verdict.citations import Place, squeeze

NEARBY_LINES = 3


def admit(seat: str, verdict: Verdict, raised: Comment, place: Place, terms: Container[str]) -> Finding:
    """A seat's point as a finding, in the seat's own words whether or not it may block."""
    finding = Finding(
        kind="comment",
        file=place.file,
        line=place.line,
        blocking=False,
        problem=raised.problem,
        quote=raised.quote,
        remedy=raised.remedy,
        seats=[seat],
        located=not place.fault,
    )
    if isinstance(raised, Defect):
        unmeant = None if verdict == "reject" else "the seat that raised it did not reject the change"
        finding.kind, finding.mechanism_family = "defect", raised.mechanism_family
        finding.grounds = Justification.model_validate(raised.model_dump())
        finding.downgraded = why_advisory(raised, terms) or place.fault or unmeant
        finding.blocking = not finding.downgraded
        finding.rejected_by = [seat] if finding.blocking else []
    return finding


def leaked(leak: Leak) -> Finding:
    return Finding(
        kind="credential",
        file=leak.file,
        line=leak.line,
        blocking=not leak.moved,
        problem=f"The change {'keeps' if leak.moved else 'adds'} a credential: {leak.what}. No model saw it.",
        remedy="Read it from the environment or a secret store. If it was ever pushed, revoke it.",
        seats=[CODE],
        mechanism_family="credential in the code",
    )


def failed(check: Checked) -> list[Finding]:
    """No approval outweighs a check that the change broke. An old failure is for the tests seat to weigh."""
    if check.passed:
        return []
    blocking = bool(check.passed_before or check.broken)
    return [
        Finding(
            kind="check",
            file=None,
            line=None,
            blocking=blocking,
            problem=check.summary,
            seats=[CODE],
            mechanism_family="failing check",
        )
    ]


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Fold each duplicate into the weightiest report of it. No seat's words are lost."""
    by_file: dict[str | None, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: (not finding.blocking, finding.kind == "comment")):
        kept = by_file.setdefault(finding.file, [])
        if first := next((other for other in kept if _same(other, finding)), None):
            _fold(first, finding)
        else:
            kept.append(finding.model_copy(deep=True))
    return [finding for kept in by_file.values() for finding in kept]


def _same(a: Finding, b: Finding) -> bool:
    if a.located != b.located or abs((a.line or 0) - (b.line or 0)) > NEARBY_LINES:
        return False
    if set(a.seats) & set(b.seats):
        # A seat that makes two points means two, unless it repeats itself.
        return (a.line, a.problem) == (b.line, b.problem)
    if _alike(a.problem, b.problem) or _alike(a.mechanism_family, b.mechanism_family):
        return True
    return a.line == b.line and a.term is not None and a.term == b.term


def _alike(a: str, b: str) -> bool:
    ours, theirs = _words(a), _words(b)
    return 2 * len(ours & theirs) > len(ours | theirs)


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.lower()))


def _fold(first: Finding, other: Finding) -> None:
    first.seats = list(dict.fromkeys(first.seats + other.seats))
    first.rejected_by = list(dict.fromkeys(first.rejected_by + other.rejected_by))
    if other.problem != first.problem or other.downgraded != first.downgraded:
        first.echoes.append(Echo(seat=other.seats[0], problem=other.problem, downgraded=other.downgraded))


def needs_confirmation(finding: Finding) -> bool:
    return finding.blocking and len(finding.rejected_by) == 1


def confirm(finding: Finding, reply: Confirmation, place: Place) -> None:
    """Doubt is not enough. A refutation counts when it gives a reason and quotes code that exists."""
    if reply.ruling == "upheld":
        finding.confirmation = f"Upheld: {reply.evidence}"
    elif place.fault or not names_something(reply.evidence):
        lack = place.fault or "it gives no reason"
        finding.confirmation = f"Disputed without evidence ({lack}): {reply.evidence}"
    else:
        finding.confirmation = f"Refuted at {place.file}:{place.line}: {reply.evidence}"
        finding.blocking, finding.downgraded = False, "an independent seat refuted it with evidence"


def ordered(findings: Iterable[Finding], terms: Iterable[str]) -> list[Finding]:
    """Blocking first, in the order of the goal's terms, then by place. Each gets its id."""
    rank = {term: n for n, term in enumerate(terms)}

    def weight(finding: Finding) -> tuple[bool, bool, int, str, int]:
        priority = rank.get(finding.term or "", -1) if finding.blocking else 0
        return not finding.blocking, not finding.located, priority, finding.file or "", finding.line or 0

    listed = sorted(findings, key=weight)
    for n, finding in enumerate(listed, 1):
        finding.id = f"F{n}"
    return listed


def name_families(findings: Iterable[Finding], earlier: Sequence[Finding]) -> None:
    """Give each mechanism an id. One seen before keeps its id, by name or by code, however it is worded."""
    known: dict[tuple[str, str], Finding] = {}
    for finding in (finding for finding in (*earlier, *findings) if finding.kind != "comment"):
        if not finding.family:
            unused = f"M{len({other.family for other in known.values()}) + 1}"
            finding.family = next(
                (other.family for other in known.values() if _related(other, finding)), unused
            )
        known.setdefault(
            (finding.mechanism_family, finding.quote and f"{finding.file} {finding.quote}"), finding
        )


def _related(known: Finding, new: Finding) -> bool:
    if known.family.lower() in _words(new.mechanism_family):
        return True
    same_code = bool(new.quote) and (known.file, squeeze(known.quote)) == (new.file, squeeze(new.quote))
    return same_code or _alike(known.mechanism_family, new.mechanism_family)
