"""How a review seat and the confirmer are asked, and how what they cite is checked."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from accord.domain.replies import R
from accord.engine.asks import Answer, Ask
from accord.engine.briefs import joined
from accord.engine.reading import ask_reader
from accord.engine.run import Run
from accord.git.checkouts import ReadOnlyCheckouts, real_name
from accord.git.parts import Part
from accord.review import briefs
from accord.review.briefs import ReviewInput, Seat
from accord.review.prompts import lens
from accord.review.replies import Citation, Comment, Confirmation, Opinion, opinion_type
from accord.review.reproduce import Reproducer
from accord.review.results import Finding
from accord.review.verdict.citations import Place, by_quotation, in_change, in_text, known_path
from accord.review.verdict.findings import admit, lack_in, slip, withdrawn


@dataclass
class Report:
    """One seat's word on one part of the change."""

    seat: Seat
    number: int
    part: Part
    answer: Answer[Opinion]
    findings: list[Finding]

    @property
    def groundless(self) -> bool:
        return self.answer.reply.verdict == "reject" and not any(f.kind == "defect" for f in self.findings)


class Seats:
    def __init__(
        self, run: Run, subject: ReviewInput, checkouts: ReadOnlyCheckouts, reproducer: Reproducer | None
    ) -> None:
        self.run, self.subject, self.reproducer, self._checkouts = run, subject, reproducer, checkouts
        self.shortfalls: list[str] = []
        self._files = {file.path: file for file in subject.change.files}

    async def report(self, seat: Seat, number: int, part: Part) -> Report:
        answer = await self._opinion(seat, seat.stage, number, part, "")
        raised = [*answer.reply.blocking_findings, *answer.reply.comments]
        return Report(seat, number, part, answer, await self._admitted(seat, number, answer, raised))

    async def test(self, report: Report) -> None:
        """Run the report's scripts. Any slip in it, or script that shows nothing, goes back to the seat once."""
        await self._run_scripts(report.findings)
        sent = [finding for finding in report.findings if finding.kind == "defect" and slip(finding)]
        if sent or report.groundless:
            await self._send_back(report, sent)
        for finding in report.findings:
            if finding.trial and not finding.trial.reproduced:
                finding.rejected_by = []  # it is only a claim now, so it is no part of an agreement

    async def confirmation(
        self, name: str, finding: Finding, part: Part, brief: str, prefer: int
    ) -> tuple[Confirmation, Place]:
        """A ruling that lacks its evidence is asked for once more."""
        ask = Ask(
            stage="confirm",
            seat="confirmer",
            part=name,
            lens=lens("confirmer"),
            shared=briefs.shared(self.subject, part),
            brief=brief,
            reply=Confirmation,
            prefer=prefer,
        )
        answer = await self._ask(ask, lambda: self._around(finding))
        place = await self._locate(f"{answer.key}/cited", answer.reply)
        if lack := lack_in(answer.reply, place):
            again = replace(ask, stage="confirm-again", brief=joined(brief, briefs.rule_again(lack)))
            answer = await self._ask(again, lambda: self._around(finding))
            place = await self._locate(f"{answer.key}/cited", answer.reply)
        return answer.reply, place

    async def _send_back(self, report: Report, sent: list[Finding]) -> None:
        names = [worker.name for worker in self.run.workers]
        name = report.answer.worker.name
        seat = replace(report.seat, prefer=names.index(name)) if name in names else report.seat
        why = "; ".join(dict.fromkeys(map(slip, sent))) or "it rejects and names no defect"
        self.run.escalate(
            f"{report.answer.key}/again", seat.name, f"the {seat.name} seat is asked again: {why}"
        )
        more = briefs.sent_back(sent, report.answer.reply.summary)
        answer = await self._opinion(seat, f"{seat.stage}-again", report.number, report.part, more)
        returned = await self._admitted(seat, report.number, answer, answer.reply.blocking_findings)
        await self._run_scripts(returned)
        kept = [finding for finding in report.findings if not any(finding is each for each in sent)]
        # A seat may repeat the findings that were not sent back, and that says nothing of those that were.
        fresh = [new for new in returned if all(new != old for old in kept)]
        report.answer, report.findings = answer, [*kept, *fresh, *withdrawn(sent, fresh)]

    async def _run_scripts(self, findings: Sequence[Finding]) -> None:
        for finding in findings:
            if self.reproducer and finding.reproduction:
                finding.trial = await self.reproducer.trial(finding, self.subject.round)

    async def _opinion(self, seat: Seat, stage: str, number: int, part: Part, more: str) -> Answer[Opinion]:
        runnable = self.reproducer is not None
        ask = Ask(
            stage=stage,
            seat=seat.name,
            part=str(number),
            lens=briefs.reviewer_lens(seat, runnable),
            shared=briefs.shared(self.subject, part),
            brief=joined(briefs.review_brief(self.subject, seat, part), more),
            reply=opinion_type(tuple(self.subject.goal.terms), runnable, seat.reply),
            prefer=seat.prefer,
        )
        return await self._ask(ask, self._no_files)

    async def _admitted(
        self, seat: Seat, number: int, answer: Answer[Opinion], raised: Sequence[Comment]
    ) -> list[Finding]:
        found = []
        for n, point in enumerate(raised, 1):
            place = await self._locate(f"{answer.key}/cited/{n}", point)
            found.append(admit(seat.name, point, place, self.subject.goal.terms))
            found[-1].part = number
        return found

    async def _ask(self, ask: Ask[R], inline: Callable[[], Awaitable[str]]) -> Answer[R]:
        ask = replace(ask, round=self.subject.round)
        if self.subject.readable:
            answer = await ask_reader(self.run, ask, self._checkouts, inline)
        else:
            answer = await self.run.ask(replace(ask, brief=joined(ask.brief, briefs.NO_FILES)))
        if answer.lost_tools:
            self.shortfalls.append(f"The {ask.seat} seat lost the use of its tools.")
        if answer.outran:
            self.shortfalls.append(
                f"A lower-listed worker took the {ask.seat} seat from one that was only slow."
            )
        return answer

    async def _no_files(self) -> str:
        return briefs.NO_FILES

    async def _around(self, finding: Finding) -> str:
        path = finding.file or ""
        text = await self._checkouts.read(path)
        return joined(briefs.NO_FILES, briefs.code_around(path, text, finding.line or 1) if text else "")

    async def _locate(self, key: str, citation: Citation) -> Place:
        """What the stored diff cannot settle is looked up in the tree, and recorded for `verify`."""
        citation = citation.model_copy(update={"file": real_name(citation.file)})
        place = in_change(citation, self._files)

        async def look() -> Place:
            name = known_path(citation.file, await self._checkouts.files())
            text = name and await self._checkouts.read(name)
            return in_text(citation, name, text) if name and text else place

        if place.fault and self.subject.readable:
            place = await self.run.step(key, Place, look)
        return (by_quotation(citation, self._files.values()) or place) if place.fault else place
