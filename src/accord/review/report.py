"""A review's memo: what to fix first, what a person must rule on, the advice, then what the verdict covers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from accord.git.change import NotReviewed
from accord.reports.blocks import Block, Bullets, Code, Item, Memo, Paragraph, Table
from accord.reports.text import count, models, shortened
from accord.review.results import (
    CODE,
    COMMENTS_ONLY,
    FIX,
    PASSED,
    SEATS,
    Echo,
    Finding,
    Review,
    ReviewResult,
    SeatVerdict,
    Trial,
)

MOST_NAMES = 30
NEXT = "Next"


def memo(result: ReviewResult) -> Memo:
    subject = ": ".join(filter(None, (result.source, shortened(result.purpose.partition("\n")[0], 120))))
    page = Memo(_headline(result), subject and f"Review of {subject}", result.reason)
    page.add("Since the last review", *_since(result))
    add_findings(page, result, result.terms)
    page.add(NEXT, *_next_steps(result))
    page.add("Not reviewed", _left_out(result.not_reviewed))
    if check := result.check:
        page.add("Check", Paragraph(check.summary), None if check.passed else Code(check.output))
    page.add("Seats", *_seats(result.verdicts))
    terms = Bullets([Item(text, name) for name, text in result.terms.items()])
    page.add("What was judged", terms, Paragraph(_coverage(result)) if result.reviewed else None)
    return page


def add_findings(page: Memo, review: Review, terms: dict[str, str]) -> None:
    advice = [finding for finding in review.findings if not (finding.stands or finding.dismissal)]
    page.add("Blocking", *(block for each in review.blockers for block in finding_blocks(each, terms)))
    page.add("For a person", *(block for each in review.questions for block in finding_blocks(each, terms)))
    page.add("Dismissed", Bullets([_advice(finding) for finding in review.findings if finding.dismissal]))
    page.add("Downgraded", Bullets([_advice(finding) for finding in advice if finding.downgraded]))
    page.add("Advice", _by_place([finding for finding in advice if not finding.downgraded]))


def finding_blocks(finding: Finding, terms: dict[str, str], *, fix: bool = True) -> Iterator[Block]:
    marks = [finding.evidence] * finding.by_a_seat + ["still open"] * (finding.state == "open")
    lead = " ".join(filter(None, (finding.id, finding.place, (marks and f"({', '.join(marks)})") or "")))
    yield Paragraph(finding.problem, lead)
    if finding.quote:
        yield Code(finding.quote)
    facts = [
        Item(f"{finding.undecided}." if finding.undecided else "", "Undecided:"),
        Item(finding.remedy, "Fix:"),
    ]
    if basis := finding.grounds:
        failed = f"{basis.goal_term}, {shortened(terms.get(basis.goal_term, ''), 120)}"
        facts += [
            Item(basis.trigger, "When:"),
            Item(basis.evidence, "Evidence:"),
            Item(failed, "Fails:"),
        ]
    facts += [
        Item(_raisers(finding), "Raised by:", _echoes(finding)),
        Item(finding.confirmation or "", "Confirmer:"),
    ]
    yield Bullets([fact for fact in facts if fact.text])
    if finding.trial:
        yield from _trial(finding, finding.trial, fix)


def _trial(finding: Finding, trial: Trial, fix: bool) -> Iterator[Block]:
    if not trial.reproduced:
        yield Paragraph(f"{trial.fault}.", "Not reproduced:")
        return
    ways = {"before it": trial.on_base, "with the fix": trial.with_fix}
    passes = " and ".join(way for way, ran in ways.items() if ran and ran.passed)
    yield Paragraph(f"This script fails on the change, and passes {passes}.", "Reproduced:")
    yield Code((finding.reproduction or "").strip())
    if trial.on_change.output:
        yield Code(_last_lines(trial.on_change.output))
    if fix and trial.patch:
        why = "With it, the script and the check pass." if trial.tested else f"{trial.fix_fault}."
        yield Paragraph(why, "Tested fix:" if trial.tested else "Untested fix:")
        yield Code(trial.patch[max(trial.patch.find("--- "), 0) :].rstrip("\n"), "diff")


def _last_lines(output: str) -> str:
    return "\n".join(output.split("\n")[-8:])


def _headline(result: ReviewResult) -> str:
    if result.exit is None:
        return "Review could not run" if result.status == "abstained" else "Review not completed"
    left = f", with {count(len(result.not_reviewed), 'file')} not reviewed" if result.not_reviewed else ""
    return {
        FIX: f"Changes needed: {count(len(result.blockers), 'blocking finding')}",
        COMMENTS_ONLY: f"A person must decide: {count(len(result.questions), 'question')}",
        PASSED: f"Review passed{left}",
    }[result.exit]


def _since(result: ReviewResult) -> Iterator[Block]:
    if not result.earlier or result.resumable:
        return
    again = len(result.reviewed) - len(result.reused)
    yield Paragraph(
        f"After run {result.earlier}, the seats read {again} of {count(len(result.reviewed), 'file')}."
    )
    items = [Item(shortened(each.problem, 200), f"Fixed: {each.id} {each.place}") for each in result.fixed]
    for state, lead in (("open", "Still open:"), ("new", "New:")):
        ids = [finding.id for finding in result.findings if finding.stands and finding.state == state]
        items += [Item(", ".join(ids), lead)] if ids else []
    yield Bullets(items)


def _next_steps(result: ReviewResult) -> Iterator[Block]:
    standing, run = [finding for finding in result.findings if finding.stands], result.run_id
    if not (run and standing) or result.resumable:
        return
    if result.patch:
        yield Paragraph(f"To take the tested fix for {', '.join(result.patch_fixes)}:")
        yield Code(f"accord apply {run}")
    if defect := next((finding for finding in standing if finding.kind == "defect"), None):
        yield Paragraph("To put your side to the confirmer:")
        yield Code(f'accord reply {run} "{defect.id}: ..."')
    yield Paragraph("To rule on a finding yourself, before you review again:")
    yield Code(f'accord dismiss {run} {standing[0].id} --note "..."')


def _by_place(advice: Sequence[Finding]) -> Bullets:
    """Seats often make one point in different words, so what they say of one line stands together."""
    places: dict[str, list[Item]] = {}
    for finding in advice:
        places.setdefault(finding.place, []).append(_advice(finding))
    return Bullets([replace(first, children=[*first.children, *rest]) for first, *rest in places.values()])


def _advice(finding: Finding) -> Item:
    facts = [Item(f"{finding.downgraded}." if finding.downgraded else "", "Not blocking:")]
    if ruling := finding.dismissal:
        facts = [Item(ruling.note, f"By {ruling.by} on {ruling.at[:10]}:")]
    facts += [Item(finding.confirmation or "", "Confirmer:"), Item(finding.remedy, "Fix:"), *_echoes(finding)]
    place = finding.place if finding.located else f"{finding.place} (citation not found)"
    return Item(
        f"{finding.problem} ({_raisers(finding)})", f"{finding.id} {place}", [f for f in facts if f.text]
    )


def _raisers(finding: Finding) -> str:
    return ", ".join("Accord's own code" if seat == CODE else seat for seat in finding.seats)


def _echoes(finding: Finding) -> list[Item]:
    def words(echo: Echo) -> str:
        remedy = echo.remedy != finding.remedy and echo.remedy and f"Fix: {echo.remedy}"
        return " ".join(
            filter(None, (echo.problem, remedy or "", echo.downgraded and f"({echo.downgraded})"))
        )

    return [
        Item(
            words(echo),
            f"{echo.seat}{f', at {echo.place}' if echo.place not in ('', finding.place) else ''}:",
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
    diversity = f" {filled.capitalize()} filled the three seats." if seated else ""
    confined = f" Code ran under: {result.sandbox}." if result.sandbox else ""
    return f"Reviewed at {result.tree[:12]}: {_listed(result.reviewed)}.{diversity}{confined}"
