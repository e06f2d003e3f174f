"""One pass of the three review seats. `review` is one pass, and `solve` runs one after each repair.

split > for each part: ([architecture | quality | tests] > cite > admit > merge) > [confirm] > truth table
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from accord.domain.replies import R
from accord.engine.asks import Answer, Ask
from accord.engine.briefs import joined
from accord.engine.reading import ask_reader
from accord.engine.run import Run, together
from accord.engine.seating import draw
from accord.git.change import NotReviewed
from accord.git.checkouts import ReadOnlyCheckouts, real_name
from accord.git.parts import Part, part_size, split
from accord.review import briefs as reviewers
from accord.review.briefs import ReviewInput
from accord.review.prompts import lens
from accord.review.results import SEATS, Citation, Confirmation, Finding, Opinion, Review, SeatVerdict
from accord.review.verdict.citations import Place, in_diff, in_text, known_path, no_such_file
from accord.review.verdict.findings import (
    admit,
    confirm,
    leaked,
    merge,
    name_families,
    needs_confirmation,
    ordered,
)
from accord.review.verdict.table import counted, review_exit

Judged = tuple[list[SeatVerdict], list[Finding]]


async def triplet(run: Run, subject: ReviewInput, checkouts: ReadOnlyCheckouts, review: Review) -> None:
    """Fill in `review`, which may hold code's own findings. A stop leaves it with the finished parts."""
    parts = split(subject.change.files, subject.part_chars or part_size(run.workers))
    seats = _Seats(run, subject, checkouts)
    judged: dict[int, Judged] = {}
    unconfirmed: dict[int, tuple[list[Answer[Opinion]], list[Finding]]] = {}

    async def judge(number: int, part: Part) -> None:
        briefs = reviewers.review_briefs(subject, part)
        answers = await together(*(seats.opinion(seat, number, briefs[seat]) for seat in SEATS))
        findings = merge(await seats.findings(answers))
        if any(map(needs_confirmation, findings)):
            unconfirmed[number] = answers, findings
        else:
            judged[number] = _verdicts(number, answers, findings), findings

    async def settle(number: int) -> None:
        (answers, findings), part = unconfirmed[number], parts[number - 1]
        lone = filter(needs_confirmation, findings)
        await together(
            *(seats.confirm(f"{number}.{n}", each, part, answers) for n, each in enumerate(lone, 1))
        )
        judged[number] = _verdicts(number, answers, findings), findings

    try:
        await together(*(judge(number, part) for number, part in enumerate(parts, 1)))
        # A confirmer's brief quotes a reply, so none goes out before the whole round is in.
        await together(*map(settle, sorted(unconfirmed)))
    finally:
        _gather(review, subject, parts, judged)
    review.exit = review_exit(review.verdicts, review.findings)


def _verdicts(
    part: int, answers: Sequence[Answer[Opinion]], findings: Sequence[Finding]
) -> list[SeatVerdict]:
    return [
        SeatVerdict(
            seat=seat,
            part=part,
            worker=answer.worker.name,
            verdict=answer.reply.verdict,
            counted=counted(seat, answer.reply.verdict, findings),
            summary=answer.reply.summary,
            bare=answer.work == {"tree": None},
        )
        for seat, answer in zip(SEATS, answers, strict=True)
    ]


def _gather(review: Review, subject: ReviewInput, parts: Sequence[Part], judged: dict[int, Judged]) -> None:
    change, done = subject.change, [judged[number] for number in sorted(judged)]
    pending = {file.path: None for n, part in enumerate(parts, 1) if n not in judged for file in part}
    stopped = [NotReviewed(file=path, reason="the run stopped before it was judged") for path in pending]
    review.tree, review.not_reviewed = change.tree, change.not_reviewed + stopped
    review.reviewed = [file.path for file in change.files if file.path not in pending]
    review.verdicts = [verdict for verdicts, _ in done for verdict in verdicts]
    raised = merge(finding for _, findings in done for finding in findings)
    review.findings = ordered([*review.findings, *map(leaked, change.leaks), *raised], subject.goal.terms)
    name_families(review.findings, subject.earlier)


class _Seats:
    """How each seat of one pass is asked, and how what it cites is checked."""

    def __init__(self, run: Run, subject: ReviewInput, checkouts: ReadOnlyCheckouts) -> None:
        self._run, self._subject, self._checkouts = run, subject, checkouts
        self._files = {file.path: file for file in subject.change.files}
        self._drawn = dict(zip(SEATS, draw(run, "review", subject.round, SEATS), strict=True))

    async def opinion(self, seat: str, number: int, brief: str) -> Answer[Opinion]:
        ask = Ask(
            stage="review",
            seat=seat,
            part=str(number),
            lens=reviewers.reviewer_lens(seat),
            brief=brief,
            reply=reviewers.opinion_type(tuple(self._subject.goal.terms)),
            prefer=self._drawn[seat],
        )
        return await self._ask(ask, self._no_files)

    async def findings(self, answers: Sequence[Answer[Opinion]]) -> list[Finding]:
        found, terms = [], self._subject.goal.terms
        for seat, answer in zip(SEATS, answers, strict=True):
            for n, raised in enumerate([*answer.reply.blocking_findings, *answer.reply.comments], 1):
                place = await self._locate(f"{answer.key}/cited/{n}", raised)
                found.append(admit(seat, answer.reply.verdict, raised, place, terms))
        return found

    async def confirm(
        self, name: str, finding: Finding, part: Part, answers: Sequence[Answer[Opinion]]
    ) -> None:
        seat = finding.rejected_by[0]
        model = answers[SEATS.index(seat)].worker.model
        others = (n for n, worker in enumerate(self._run.workers) if worker.model != model)
        ask = Ask(
            stage="confirm",
            seat="confirmer",
            part=name,
            lens=lens("confirmer"),
            brief=reviewers.confirm_brief(self._subject, finding, part),
            reply=Confirmation,
            prefer=next(others, 0),
        )
        trigger = f"only the {seat} seat raised a blocking finding at {finding.place}"
        self._run.escalate(f"confirm/{self._subject.round}/{name}", "confirmer", trigger)
        answer = await self._ask(ask, lambda: self._around(finding))
        confirm(finding, answer.reply, await self._locate(f"{answer.key}/cited", answer.reply))

    async def _ask(self, ask: Ask[R], inline: Callable[[], Awaitable[str]]) -> Answer[R]:
        ask = replace(ask, round=self._subject.round)
        if not self._subject.readable:
            return await self._run.ask(replace(ask, brief=joined(ask.brief, reviewers.NO_FILES)))
        return await ask_reader(self._run, ask, self._checkouts, inline)

    async def _no_files(self) -> str:
        return reviewers.NO_FILES

    async def _around(self, finding: Finding) -> str:
        path = finding.file or ""
        text = await self._checkouts.read(path)
        return joined(reviewers.NO_FILES, reviewers.excerpt(path, text, finding.line or 1) if text else "")

    async def _locate(self, key: str, citation: Citation) -> Place:
        """What the stored diff cannot settle is looked up in the tree, and recorded for `verify`."""
        citation = citation.model_copy(update={"file": real_name(citation.file)})
        path = known_path(citation.file, self._files)
        place = in_diff(citation, self._files[path]) if path else no_such_file(citation)
        if not place.fault or not self._subject.readable:
            return place

        async def look() -> Place:
            name = known_path(citation.file, await self._checkouts.files())
            text = name and await self._checkouts.read(name)
            return in_text(citation, name, text) if name and text else place

        return await self._run.step(key, Place, look)
