"""One pass of review seats over a change. `review` is one pass, and `solve` runs one after each repair.

split > each seat on each part > run scripts > [ask again] > merge > [confirm] > exit
"""

from collections.abc import Iterator, Sequence

from accord.engine.run import Run, together
from accord.engine.seating import draw
from accord.git.change import NotReviewed
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.parts import Part, part_size, split
from accord.review.briefs import ReviewInput, Seat, confirm_brief, triplet_seats
from accord.review.replies import Opinion
from accord.review.reproduce import Reproducer
from accord.review.results import COMMENTS_ONLY, SEATS, Finding, Review, SeatVerdict
from accord.review.seats import Report, Seats
from accord.review.verdict import own
from accord.review.verdict.causes import merge, name_families, resembles
from accord.review.verdict.findings import (
    block,
    confirm,
    heed,
    is_agreed,
    join_causes,
    leave_open,
    ordered,
)
from accord.review.verdict.table import counted_verdict, review_exit, table

MOST_OTHER_CLAIMS = 20


async def triplet(
    run: Run,
    subject: ReviewInput,
    checkouts: ReadOnlyCheckouts,
    review: Review,
    reproducer: Reproducer | None = None,
) -> None:
    """Fill in `review`, which may hold code's own findings. A stop leaves it with the finished parts."""
    seats = triplet_seats(draw(run, "review", subject.round, SEATS))
    await _Pass(Seats(run, subject, checkouts, reproducer), seats).fill(review)


async def one_seat(
    run: Run,
    subject: ReviewInput,
    checkouts: ReadOnlyCheckouts,
    review: Review,
    seat: Seat,
    reproducer: Reproducer | None = None,
) -> list[Opinion]:
    """The same for one seat, with no confirmer: a finding that is sound in form blocks on that seat's word.

    Returns the seat's last reply on each part of the change.
    """
    alone = _Pass(Seats(run, subject, checkouts, reproducer), [seat])
    await alone.fill(review)
    return [report.answer.reply for report in alone.heard()]


class _Pass:
    def __init__(self, seats: Seats, who: Sequence[Seat]) -> None:
        self._seats, self._who, self._subject = seats, who, seats.subject
        self._parts = split(self._subject.to_read, self._subject.part_chars or part_size(seats.run.workers))
        self._reports: dict[int, list[Report]] = {}
        self._findings: list[Finding] = []

    async def fill(self, review: Review) -> None:
        complete = False
        try:
            await together(*(self._hear(number, part) for number, part in enumerate(self._parts, 1)))
            # From here on briefs quote replies, so none goes out before the whole round is in.
            await together(*map(self._seats.test, self.heard()))
            self._findings = merge(finding for report in self.heard() for finding in report.findings)
            await self._settle()
            complete = True
        finally:
            self._gather(review, complete)
        review.exit = review_exit(review.findings, review.reviewed)

    async def _hear(self, number: int, part: Part) -> None:
        self._reports[number] = await together(
            *(self._seats.report(seat, number, part) for seat in self._who)
        )

    def heard(self) -> list[Report]:
        return [report for number in sorted(self._reports) for report in self._reports[number]]

    async def _settle(self) -> None:
        lone = []
        for ruled in self._subject.dismissed:
            heed(ruled, self._findings)
        for finding in (each for each in self._findings if each.kind == "defect" and not each.dismissal):
            if is_agreed(finding) or (len(self._who) == 1 and not finding.downgraded):
                block(finding, "claimed")
            elif len(self._who) == 1:
                leave_open(finding, finding.downgraded or "")
            else:
                lone.append(finding)
        # Seat by seat, so that a cause that one confirmer finds in three reports is paid for once.
        for seat in self._who:
            due = [(n, f) for n, f in enumerate(lone, 1) if f.seats[0] == seat.name and self._is_listed(f)]
            claims = [self._other_claims(finding) for _, finding in due]
            found = await together(
                *(self._confirm(n, f, others) for (n, f), others in zip(due, claims, strict=True))
            )
            for (_, finding), same in zip(due, found, strict=True):
                if finding.blocking:
                    join_causes(self._findings, finding, same)

    def _is_listed(self, finding: Finding) -> bool:
        return any(finding is each for each in self._findings)

    def _other_claims(self, finding: Finding) -> list[Finding]:
        """Those of other seats that block or await a ruling, the nearest first."""
        others = [
            other
            for other in self._findings
            if other.kind == "defect"
            and set(other.seats).isdisjoint(finding.seats)
            and (other.blocking or not (other.confirmation or other.dismissal))
        ]
        return sorted(others, key=lambda other: other.file != finding.file)[:MOST_OTHER_CLAIMS]

    async def _confirm(self, n: int, finding: Finding, others: list[Finding]) -> list[Finding]:
        """Returns those of `others` that have the same cause."""
        run, seat = self._seats.run, finding.seats[0]
        report = next(each for each in self._reports[finding.part] if each.seat.name == seat)
        strangers = (i for i, worker in enumerate(run.workers) if worker.model != report.answer.worker.model)
        name = f"{finding.part}.{n}"
        trigger = f"the {seat} seat's finding at {finding.place} has no agreement behind it"
        run.escalate(f"confirm/{self._subject.round}/{name}", "confirmer", trigger)
        brief = confirm_brief(self._subject, finding, others)
        reply, place = await self._seats.confirmation(name, finding, report.part, brief, next(strangers, 0))
        confirm(finding, reply, place, self._subject.goal.terms)
        if reply.same_cause is None:
            return [other for other in others if other.blocking and resembles(other, finding)]
        return [other for i, other in enumerate(others, 1) if i in reply.same_cause]

    def _gather(self, review: Review, complete: bool) -> None:
        change, parts = self._subject.change, enumerate(self._parts, 1)
        pending = {file.path: None for n, part in parts if n not in self._reports for file in part}
        stopped = [NotReviewed(file=path, reason="the run stopped before it was judged") for path in pending]
        review.tree, review.not_reviewed = change.tree, change.not_reviewed + stopped
        left = {each.file for each in review.not_reviewed}
        review.reviewed = [file.path for file in change.files if file.path not in left]
        raised = self._findings or merge(finding for report in self.heard() for finding in report.findings)
        review.verdicts = [_verdict(report, raised) for report in self.heard()]
        findings = [*review.findings, *own.of_change(change), *raised]
        if complete:
            findings += self._doubts(review.verdicts)
        review.findings = ordered(findings, self._subject.goal.terms)
        name_families(review.findings, self._subject.earlier)

    def _doubts(self, verdicts: Sequence[SeatVerdict]) -> Iterator[Finding]:
        """Approval of one part says nothing of another."""
        for number, reports in sorted(self._reports.items()):
            files = [file.path for file in reports[0].part]
            for report in (report for report in reports if report.groundless):
                seat, summary = report.seat.name, report.answer.reply.summary
                yield own.doubt(f"The {seat} seat rejects, and names no defect: {summary}", files, [seat])
            unapproved = table([each.counted for each in verdicts if each.part == number]) == COMMENTS_ONLY
            with_a_person = any(f.part == number and (f.undecided or f.dismissal) for f in self._findings)
            if unapproved and not with_a_person and not any(report.groundless for report in reports):
                which = f"part {number} of the change" if len(self._parts) > 1 else "the change"
                said = " ".join(dict.fromkeys(report.answer.reply.summary for report in reports))
                yield own.doubt(f"No seat approves {which}. {said}", files)
        yield from own.shortfall(
            sorted(self._seats.shortfalls), (file.path for file in self._subject.to_read)
        )


def _verdict(report: Report, findings: Sequence[Finding]) -> SeatVerdict:
    answer, seat = report.answer, report.seat.name
    raised = findings if any(finding.kind == "defect" for finding in report.findings) else []
    return SeatVerdict(
        seat=seat,
        part=report.number,
        worker=answer.worker.name,
        verdict=answer.reply.verdict,
        counted=counted_verdict(seat, answer.reply.verdict, raised),
        summary=answer.reply.summary,
        bare=answer.work == {"tree": None},
    )
