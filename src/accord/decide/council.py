"""The rounds of a council. Each asks its seats, applies the rules to their replies, and posts them."""

from typing import Any

from accord.decide.framing import distinct
from accord.decide.replies import Analysis, Challenge, Quotable
from accord.decide.results import CANNOT_DECIDE, FRAMER, ROUTER, DecideRequest, Decision, Objection, Position
from accord.decide.seating import MAX_ANALYSTS, Seating, angle_of
from accord.decide.trail import Room, analysis_text, objections_text, rulings_text
from accord.decide.verdict import cases, stopping
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.score import score
from accord.domain.context import Document, Passage
from accord.engine.asks import Answer, Ask
from accord.engine.run import Run

MOST_QUOTABLE = 80


class Council:
    def __init__(self, run: Run, request: DecideRequest, decision: Decision) -> None:
        self.run, self.request, self.decision = run, request, decision
        self.room = Room(run, decision)
        question = Document(name="the question", passages=[Passage(text=request.question)])
        self.material = Material([*request.context.documents, question])
        self.small_model = False
        self.blind_ballots: list[stopping.Ballot] = []
        self._seating = Seating(request, [worker.name for worker in run.workers], self._quotable())
        self._lengths: list[int] = []
        self._objections: list[Objection] = []  # to every option
        self._answers: list[str] = []
        self._open()

    async def frame(self) -> bool:
        """Whether the question has options."""
        (answer,) = await self._ask(self._seating.framer())
        if answer.reply.question_is == "a_decision":
            self.decision.options = distinct(answer.reply.options)
        listed = "\n".join(self.decision.options) or "The text asks for no choice."
        self.room.post(
            FRAMER, "Options", listed, produces=["options"], consumes=self._inputs(), source=answer
        )
        return bool(self.decision.options)

    async def blind_round(self) -> None:
        request, options = self.request, self.decision.options
        first = max(stopping.more_votes([], MAX_ANALYSTS, request.profile), 1 if request.quick else 2)
        critics = [] if request.quick else [self._seating.contrarian(options)]
        answers = await self._ask(*self._analysts(first), *critics)
        self._hear(answers[:first])
        while more := stopping.more_votes(self._ballots(), MAX_ANALYSTS, request.profile):
            heard = len(self.decision.positions)
            self.run.escalate(
                f"blind/{heard}", "more analysts", f"no clear lead after {heard}: {self.vote_summary()}"
            )
            self._hear(await self._ask(*self._analysts(more)))
        self.blind_ballots = self._ballots()
        for answer in answers[first:]:
            self._challenge(answer, "objections", self._inputs())
        self._find_leader()

    async def validate(self) -> None:
        decision = self.decision
        self.room.move("UNDER_REVIEW")
        (answer,) = await self._ask(self._seating.validator(decision, self._answers))
        cases.apply_rulings(decision, answer.reply)
        decision.score, decision.terms = score(decision, self.blind_leader() or "")
        seen = self.room.produced("analysis", "objections", "rulings", "answer")
        name, title = ("rulings-final", "Final rulings") if self._answers else ("rulings", "Rulings")
        text = rulings_text(decision, answer.reply)
        self.room.post(
            self.request.panel.validator, title, text, produces=[name], consumes=seen, source=answer
        )

    async def cross_examine(self, triggers: list[str]) -> None:
        decision = self.decision
        decision.contested = triggers
        self.run.escalate("cross", "cross-examination", "; ".join(triggers))
        (attack,) = await self._ask(self._seating.contrarian([decision.choice or ""], decision))
        self._challenge(attack, "objections-to-case", self.room.produced("analysis", "objections", "rulings"))
        decision.objections = self._against(decision.choice)
        seen = self.room.produced("analysis", "objections", "rulings")
        seats = range(len(decision.positions))
        answers = await self._ask(*(self._seating.analyst_again(index, decision) for index in seats))
        for index, answer in enumerate(answers):
            now = cases.reconsidered(decision.positions[index], answer.worker, answer.reply, self.material)
            decision.positions[index] = now
            stance = f"moves to {now.choice} on {now.moved_by}" if now.moved_by else f"keeps {now.choice}"
            if answer.reply.choice != now.choice:
                stance += f", since its move to {answer.reply.choice} names no evidence"
            self._post_analyst(now, answer, f"answer-{now.lens}", stance, seen)
        self._answers = self.run.shuffled("cross/answers", [answer.reply.reasoning for answer in answers])
        self._find_leader()

    def blind_leader(self) -> str | None:
        return stopping.leader(self.blind_ballots, self.request.profile)

    def vote_summary(self) -> str:
        choices = [position.choice for position in self.decision.positions]
        ranked = sorted(dict.fromkeys(choices), key=choices.count, reverse=True)
        return ", ".join(
            f"{choices.count(c)} {'undecided' if c == CANNOT_DECIDE else f'for {c}'}" for c in ranked
        )

    def _open(self) -> None:
        request, decision = self.request, self.decision
        decision.question, decision.options, decision.route = (
            request.question,
            request.options,
            request.panel.name,
        )
        decision.unread, decision.allowed = request.context.unread, request.allowed
        decision.profile = request.profile.name if request.profile else None
        self.room.move("PROVISIONAL")
        files = [f"file:{document.name}" for document in request.context.documents]
        inputs = ["question", *files, *(["options"] if request.options else [])]
        self.room.post(ROUTER, f"Routed to {decision.route}", request.question, produces=inputs, consumes=[])

    async def _ask(self, *asks: Ask[Any]) -> list[Answer[Any]]:
        answers = await self.run.ask_all(asks)
        self.small_model |= any(answer.worker.small for answer in answers)
        return answers

    def _analysts(self, more: int) -> list[Ask[Analysis]]:
        seated = len(self.decision.positions)
        return [self._seating.analyst(index, self.decision.options) for index in range(seated, seated + more)]

    def _hear(self, answers: list[Answer[Analysis]]) -> None:
        for answer in answers:
            angle = angle_of(len(self.decision.positions))
            position = cases.position(angle, answer.worker, answer.reply, self.material)
            self.decision.positions.append(position)
            self._lengths.append(answer.output_tokens)
            self._post_analyst(position, answer, f"analysis-{angle}", position.choice, self._inputs())

    def _post_analyst(
        self, who: Position, answer: Answer[Any], name: str, stance: str, seen: list[str]
    ) -> None:
        title, text = f"{who.lens.capitalize()}: {stance}", analysis_text(answer.reply)
        self.room.post(self.request.panel.analyst, title, text, produces=[name], consumes=seen, source=answer)

    def _challenge(self, answer: Answer[Challenge], name: str, seen: list[str]) -> None:
        self.room.move("CHALLENGED")
        before, leader = len(self._objections), self.blind_leader()
        # The leader's come first, so that the memo's objections are numbered from one.
        for option in sorted(answer.reply.objections, key=lambda option: option != leader):
            self._objections += cases.numbered(answer.reply.objections[option], option, self._objections)
        text = objections_text(self._objections[before:])
        title = "Objections to the leading case" if before else "Objections to each option"
        self.room.post(
            self.request.panel.contrarian, title, text, produces=[name], consumes=seen, source=answer
        )

    def _find_leader(self) -> None:
        decision = self.decision
        leader = stopping.leader(self._ballots(), self.request.profile)
        decision.choice = None if cases.mostly_undecided(decision.positions) else leader
        decision.score, decision.terms, decision.conditions = None, None, []
        order = self.run.shuffled(f"case/{len(decision.states)}", decision.positions)
        decision.premises = cases.leading_case(order, decision.choice or "", decision.premises)
        decision.objections = self._against(decision.choice)

    def _against(self, option: str | None) -> list[Objection]:
        return [objection for objection in self._objections if objection.option == option]

    def _ballots(self) -> list[stopping.Ballot]:
        return [
            stopping.Ballot(
                each.worker, None if each.choice == CANNOT_DECIDE else each.choice, length or None
            )
            for each, length in zip(self.decision.positions, self._lengths, strict=True)
        ]

    def _inputs(self) -> list[str]:
        return self.room.produced("question", "file:", "options")

    def _quotable(self) -> Quotable:
        """A small model cannot copy a sentence faithfully, but it can pick one."""
        if not self.request.context.documents:
            return None
        if not all(worker.small for worker in self.run.workers):
            return ()
        sentences = self.material.sentences()
        return tuple(sentences) if len(sentences) <= MOST_QUOTABLE else ()
