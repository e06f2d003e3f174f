"""From a seat's point to a finding that blocks, is advice, or is a question for a person."""

from collections.abc import Container, Iterable, Sequence
from typing import get_args

from accord.domain.blocking import names_something, why_advisory
from accord.domain.justification import Justification
from accord.review.replies import Comment, Confirmation, Defect, RunnableDefect
from accord.review.results import Finding, Strength
from accord.review.verdict.causes import merge_into, names_id, resembles, same_code, says_the_same
from accord.review.verdict.citations import Place, squeeze

REFUTED = "an independent seat refuted it with evidence"
WITHDRAWN = "its seat withdrew it when asked again"


def admit(seat: str, raised: Comment, place: Place, terms: Container[str]) -> Finding:
    """A seat's point in the seat's own words. Nothing blocks yet; `downgraded` holds any slip in its form."""
    finding = Finding(
        kind="comment",
        file=place.file,
        line=place.line,
        problem=raised.problem,
        quote=raised.quote,
        remedy=raised.remedy,
        seats=[seat],
        located=not place.fault,
    )
    if isinstance(raised, Defect):
        justification = Justification.model_validate(raised.model_dump())
        if justification.trigger_actor == "untrusted":
            justification.trigger_path = "ordinary-operation"  # whatever an untrusted party can do, it will
        finding.kind, finding.mechanism_family, finding.grounds = (
            "defect",
            raised.mechanism_family,
            justification,
        )
        finding.downgraded = why_advisory(justification, terms) or place.fault
        finding.rejected_by = [] if finding.downgraded else [seat]
    if isinstance(raised, RunnableDefect) and (raised.reproduction or "").strip():
        finding.reproduction, finding.fix = raised.reproduction, raised.fix
    return finding


def slip(finding: Finding) -> str:
    """What a seat is asked to mend, once."""
    return finding.downgraded or (finding.trial.fault if finding.trial else "")


def withdrawn(sent: Sequence[Finding], returned: Sequence[Finding]) -> list[Finding]:
    """Those that a seat did not raise again stay in the report, as advice."""
    gone = [old for old in sent if not any(resembles(old, new) for new in returned)]
    update = {"kind": "comment", "downgraded": WITHDRAWN, "rejected_by": []}
    return [old.model_copy(update=update) for old in gone[: max(0, len(sent) - len(returned))]]


def is_agreed(finding: Finding) -> bool:
    return len(finding.rejected_by) > 1


def block(finding: Finding, strength: Strength) -> None:
    finding.blocking, finding.undecided, finding.downgraded = True, None, None
    reproduced = finding.trial and finding.trial.reproduced
    finding.evidence = "reproduced" if reproduced else "agreed" if is_agreed(finding) else strength


def leave_open(finding: Finding, why: str) -> None:
    finding.blocking, finding.undecided = False, why
    if finding.trial and finding.trial.reproduced:
        finding.evidence = "reproduced"


def lack_in(reply: Confirmation, place: Place) -> str:
    """Why a ruling does not count. To uphold, the finding's own quotation may serve; to refute, it may not."""
    if reply.ruling == "cannot_tell":
        return ""
    if not names_something(reply.evidence):
        return "it gives no reason"
    return (place.fault or "") if reply.ruling == "refuted" else ""


def confirm(finding: Finding, reply: Confirmation, place: Place, terms: Container[str]) -> None:
    """Only a ruling with evidence settles a finding, either way."""
    if reply.ruling == "cannot_tell":
        finding.confirmation = f"Cannot tell: {reply.evidence}"
        leave_open(finding, "the confirmer cannot tell whether it is true")
    elif lack := lack_in(reply, place):
        finding.confirmation = f"{reply.ruling.capitalize()} without evidence ({lack}): {reply.evidence}"
        leave_open(finding, "the confirmer gave no evidence either way")
    elif reply.ruling == "refuted":
        finding.confirmation = f"Refuted at {place.file}:{place.line}: {reply.evidence}"
        finding.blocking, finding.undecided, finding.downgraded = False, None, REFUTED
        finding.evidence = "claimed"
    else:
        finding.confirmation = f"Upheld: {reply.evidence}"
        _uphold(finding, terms)


def _uphold(finding: Finding, terms: Container[str]) -> None:
    if not finding.located:
        leave_open(finding, "it was upheld, but the code that it quotes was not found")
    elif finding.grounds and (why := why_advisory(finding.grounds, terms)):
        finding.evidence = "confirmed"
        leave_open(finding, f"it was upheld, but {why}")
    else:
        block(finding, "confirmed")


def join_causes(findings: list[Finding], upheld: Finding, same: Iterable[Finding]) -> None:
    """The confirmer says that one fix would mend these too, so they are one finding."""
    _absorb(findings, upheld, same)
    block(upheld, upheld.evidence)


def _absorb(findings: list[Finding], first: Finding, others: Iterable[Finding]) -> None:
    for other in others:
        if other is not first and any(other is each for each in findings):
            findings[:] = [each for each in findings if each is not other]
            merge_into(first, other)


def is_again(old: Finding, new: Finding) -> bool:
    """Whether `new` is an earlier review's finding, raised again."""
    if (old.kind, old.file) != (new.kind, new.file):
        return False
    if not old.by_a_seat:
        return old.kind != "credential" or old.problem == new.problem
    same_quote = same_code(old, new) or squeeze(old.quote) == squeeze(new.quote)
    return names_id(new, old.id) or (same_quote and resembles(old, new)) or old.problem == new.problem


def heed(ruled: Finding, findings: list[Finding]) -> None:
    """Dismiss what a person has ruled on. Stricter than `is_again`: another defect on that line must be heard."""
    near = [new for new in findings if new.kind == "defect" and not new.dismissal and same_code(ruled, new)]
    if again := [new for new in near if says_the_same(ruled, new) or names_id(new, ruled.id)]:
        _absorb(findings, again[0], again)
        mark_dismissed(again[0], ruled)


def mark_dismissed(finding: Finding, ruled: Finding) -> None:
    finding.id, finding.state, finding.dismissal = ruled.id, "dismissed", ruled.dismissal
    finding.blocking, finding.undecided, finding.downgraded = False, None, "a person dismissed it"


def ordered(findings: Iterable[Finding], terms: Iterable[str], issued: int = 0) -> list[Finding]:
    """Blockers, questions, then advice; each by its evidence, the goal's terms and its place.

    A finding without an id gets the next after the `issued` ones.
    """
    rank = {term: n for n, term in enumerate(terms)}

    def weight(f: Finding) -> tuple[bool, bool, int, bool, int, str, int]:
        strength, priority = get_args(Strength).index(f.evidence), rank.get(f.term or "", -1) * f.stands
        return not f.blocking, not f.stands, strength, not f.located, priority, f.file or "", f.line or 0

    listed = sorted(findings, key=weight)
    for n, finding in enumerate((each for each in listed if not each.id), issued + 1):
        finding.id = f"F{n}"
    return listed
