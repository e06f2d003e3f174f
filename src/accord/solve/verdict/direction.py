"""The gates before each repair: direction, class, stall and the pass budget."""

from collections.abc import Sequence

from accord.domain.patches import Verdict
from accord.review.results import Finding, Review
from accord.solve.pass_results import ClassGate, Course, Gap, Pass
from accord.solve.results import Difference, SolveRequest

THE_CHECK = "the check"  # stands for a goal term in a gap that no seat found


def usual_budget(request: SolveRequest) -> int:
    """A user who has asked for no panel and no gate expects a small bill."""
    return 4 if request.escalate or request.starts_at_panel or request.goal.harness.continuation else 2


def gaps_in_check(verdict: Verdict) -> list[Gap]:
    failing = " ".join([*verdict.newly_broken, *verdict.still_failing, *verdict.lost])
    return [
        Gap(term=THE_CHECK, says=f"{verdict.reason}\n{verdict.output}".strip(), family="check", quote=failing)
    ]


def gaps_in_review(review: Review) -> list[Gap]:
    """A finding of Accord's own code, such as a credential, cites no term, and counts against the goal."""
    return [
        Gap(term=f.term or "G1", says=_told(f), family=f.family, file=f.file or "", quote=f.quote)
        for f in review.blockers
    ]


def gaps_in_differences(differences: Sequence[Difference]) -> list[Gap]:
    return [
        Gap(
            term="G1",
            says=f"For the input {each.input} the patch gives {each.first}, where the task calls for {each.second}."
            f"\nThe task says: {each.quote}",
            family="differs from the task",
            quote=each.input,
        )
        for each in differences
        if each.right == "second"
    ]


def same_class(one: Gap, other: Gap) -> bool:
    """Two gaps are of one class when any two of their marks match.

    Only the family is a reviewer's own wording, so renaming it leaves the term, the file and the quoted code.
    """
    marks = [
        one.term == other.term,
        _family_key(one.family) == _family_key(other.family),
        one.file == other.file,
        bool(one.quote.strip()) and one.quote.split() == other.quote.split(),
    ]
    return sum(marks) >= 2


def recurring(gaps: Sequence[Gap], earlier: Pass) -> list[Gap]:
    return [gap for gap in gaps if any(same_class(gap, old) for old in earlier.gaps)]


def course(passes: Sequence[Pass], units_left: int) -> Course:
    """The direction gate, on the latest pass. `revise` is the class gate firing."""
    *earlier, latest = passes
    if owners := sorted({gap.owner for gap in latest.gaps} - {"engineering"}):
        return _escalate(f"what remains is not an engineering matter (owner: {', '.join(owners)})")
    if any(latest.tree == old.tree for old in earlier):
        return _escalate("stalled: the repair produced a patch that had already been turned down")
    # Looking back over every pass catches two faults that take turns, as well as one that stays.
    returns = [gap for gap in latest.gaps if sum(bool(recurring([gap], old)) for old in earlier) >= 2]
    if returns:
        return _escalate(f"stalled: the same kind of fault blocked {returns[0].term} three times")
    if units_left < 1:
        return Course(direction="stop", responsible="user", reason="the pass budget is spent")
    if earlier and (again := recurring(latest.gaps, earlier[-1])):
        reason = "the same kind of fault blocked two passes in a row, so the repair must cover the whole kind"
        classes = _classes(again, earlier[-1].gaps)
        return Course(direction="revise", responsible="implementer", reason=reason, classes=classes)
    return Course(direction="continue", responsible="implementer", reason="the gap is new")


def by_priority(gaps: Sequence[Gap], terms: Sequence[str]) -> list[Gap]:
    """A repair batch, with the most important goal term first."""
    rank = {term: place for place, term in enumerate(terms)}
    return sorted(gaps, key=lambda gap: rank.get(gap.term, -1))


def _classes(again: Sequence[Gap], before: Sequence[Gap]) -> list[ClassGate]:
    """One gate for each kind, under the name that the kind was first given."""
    gates: dict[tuple[str, str], set[str]] = {}
    for gap in again:
        first = next(old for old in before if same_class(gap, old))
        gates.setdefault((first.term, first.family), set()).update(filter(None, (first.file, gap.file)))
    return [ClassGate(term=term, family=name, domain=sorted(files)) for (term, name), files in gates.items()]


def _told(found: Finding) -> str:
    evidence = f"When: {found.grounds.trigger}\nEvidence: {found.grounds.evidence}" if found.grounds else ""
    ran = found.trial and found.trial.on_change
    script = ran and not ran.passed and f"This script fails:\n{found.reproduction}\nIt printed:\n{ran.output}"
    parts = (found.problem, f"At {found.place} {found.quote}", evidence, script or "", found.remedy)
    return "\n".join(filter(None, parts))


def _escalate(reason: str) -> Course:
    return Course(direction="escalate", responsible="user", reason=reason)


def _family_key(family: str) -> str:
    return "".join(filter(str.isalnum, family.casefold()))
