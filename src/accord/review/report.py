"""A review's memo: what to fix first, then the advice, then what the verdict covers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from accord.git.change import NotReviewed
from accord.reports.blocks import Block, Bullets, Code, Item, Memo, Paragraph, Table
from accord.reports.text import count, models, shortened
from accord.review.results import (
    CODE,
    COMMENTS_ONLY,
    FIX,
    PASSED,
    SEATS,
    Finding,
    Review,
    ReviewResult,
    SeatVerdict,
)

MOST_NAMES = 30


def memo(result: ReviewResult) -> Memo:
    subject = ": ".join(filter(None, (result.source, shortened(result.purpose.partition("\n")[0], 120))))
    page = Memo(_headline(result), subject and f"Review of {subject}", result.reason)
    add_findings(page, result, result.terms)
    page.add("Not reviewed", _left_out(result.not_reviewed))
    if check := result.check:
        page.add("Check", Paragraph(check.summary), None if check.passed else Code(check.output))
    page.add("Seats", *_seats(result.verdicts))
    terms = Bullets([Item(text, name) for name, text in result.terms.items()])
    page.add("What was judged", terms, Paragraph(_coverage(result)) if result.reviewed else None)
    return page


def add_findings(page: Memo, review: Review, terms: dict[str, str]) -> None:
    advice = [finding for finding in review.findings if not finding.blocking]
    page.add("Blocking", *(block for finding in review.blockers for block in _blocker(finding, terms)))
    page.add("Downgraded", Bullets([_advice(finding) for finding in advice if finding.downgraded]))
    page.add("Advice", Bullets([_advice(finding) for finding in advice if not finding.downgraded]))


def _headline(result: ReviewResult) -> str:
    if result.exit is None:
        return "Review could not run" if result.status == "abstained" else "Review not completed"
    left = f", with {count(len(result.not_reviewed), 'file')} not reviewed" if result.not_reviewed else ""
    return {
        FIX: f"Changes needed: {count(len(result.blockers), 'blocking finding')}",
        COMMENTS_ONLY: "Comments only: a person must decide",
        PASSED: f"Review passed{left}",
    }[result.exit]


def _blocker(finding: Finding, terms: dict[str, str]) -> Iterator[Block]:
    yield Paragraph(finding.problem, f"{finding.id} {finding.place}")
    if finding.quote:
        yield Code(finding.quote)
    facts = [Item(finding.remedy, "Fix:")]
    if grounds := finding.grounds:
        failed = f"{grounds.goal_term}, {shortened(terms.get(grounds.goal_term, ''), 120)}"
        facts += [Item(grounds.trigger, "When:"), Item(grounds.evidence, "Evidence:"), Item(failed, "Fails:")]
    facts += [
        Item(_raisers(finding), "Raised by:", _echoes(finding)),
        Item(finding.confirmation or "", "Confirmer:"),
    ]
    yield Bullets([fact for fact in facts if fact.text])


def _advice(finding: Finding) -> Item:
    facts = [Item(f"{finding.downgraded}." if finding.downgraded else "", "Not blocking:")]
    facts += [Item(finding.confirmation or "", "Confirmer:"), Item(finding.remedy, "Fix:"), *_echoes(finding)]
    place = finding.place if finding.located else f"{finding.place} (citation not found)"
    return Item(
        f"{finding.problem} ({_raisers(finding)})", f"{finding.id} {place}", [f for f in facts if f.text]
    )


def _raisers(finding: Finding) -> str:
    return ", ".join("Accord's own code" if seat == CODE else seat for seat in finding.seats)


def _echoes(finding: Finding) -> list[Item]:
    return [
        Item(
            echo.problem + (f" (Not blocking: {echo.downgraded}.)" if echo.downgraded else ""),
            f"{echo.seat}:",
        )
        for echo in finding.echoes
    ]


def _left_out(files: Sequence[NotReviewed]) -> Bullets:
    by_reason: dict[str, list[str]] = {}
    for left in files:
        by_reason.setdefault(left.reason, []).append(left.file)
    return Bullets([Item(f"{reason}.", f"{_listed(names)}:") for reason, names in by_reason.items()])


def _listed(names: Sequence[str]) -> str:
    """Short enough for a pull-request comment."""
    more = len(names) - MOST_NAMES
    return ", ".join(names[:MOST_NAMES]) + (f" and {more:,} more (--json lists all)" if more > 0 else "")


def _seats(verdicts: Sequence[SeatVerdict]) -> Iterator[Block]:
    if len(verdicts) <= len(SEATS):
        yield Bullets(
            [Item(each.summary, f"{each.seat} ({_said(each)}; {each.worker}):") for each in verdicts]
        )
        return
    rows = []
    for seat in SEATS:
        own = [verdict for verdict in verdicts if verdict.seat == seat]
        tally = ", ".join(f"{n} x {said}" for said, n in Counter(map(_said, own)).items())
        rows.append([seat, tally, ", ".join(dict.fromkeys(verdict.worker for verdict in own))])
    yield Paragraph(
        f"The change was split into {len(verdicts) // len(SEATS)} parts, each judged by all three seats."
    )
    yield Table(["Seat", "Verdicts", "Worker"], rows)
    doubts = [each for each in verdicts if each.verdict != "approve"]
    yield Bullets([Item(each.summary, f"{each.seat}, part {each.part} ({_said(each)}):") for each in doubts])


def _said(verdict: SeatVerdict) -> str:
    return verdict.verdict + (f", counted as {verdict.counted}" if verdict.counted != verdict.verdict else "")


def _coverage(result: ReviewResult) -> str:
    seated = {verdict.worker for verdict in result.verdicts}
    filled = models(worker for worker in result.workers if worker.name in seated)
    diversity = f"{filled.capitalize()} filled the three seats."
    return f"Reviewed at {result.tree[:12]}: {_listed(result.reviewed)}. {diversity}"
