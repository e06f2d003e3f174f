"""The rounds of a council. Each asks its seats, applies the rules to their replies, and posts them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from accord.decide.framing import distinct
from accord.decide.hearing import Heard, hear
from accord.decide.replies import Analysis, Challenge, Validation
from accord.decide.results import (
    CANNOT_DECIDE,
    FRAMER,
    NONE_OF_THESE,
    READER,
    ROUTER,
    DecideRequest,
    Decision,
    Figure,
    Objection,
    Position,
)
from accord.decide.seating import MAX_ANALYSTS, Seating, angle_of
from accord.decide.trail import Room, analysis_text, objections_text, rulings_text
from accord.decide.verdict import cases, stopping, synthesis
from accord.decide.verdict.arithmetic import Checked
from accord.decide.verdict.break_evens import add_break_evens
from accord.decide.verdict.evidence import QUESTION, Material
from accord.decide.verdict.figures import pooled
from accord.decide.verdict.score import is_split, score
from accord.engine.asks import Ask
from accord.engine.run import Run, together


class Council:
    def __init__(self, run: Run, request: DecideRequest, decision: Decision) -> None:
        self.run, self.request, self.decision = run, request, decision
        self.room = Room(run, decision)
        self.material = Material(request.context.documents, request.question, request.options)
        self.small_model = False
        self.blind_ballots: list[stopping.Ballot] = []
        self._seating = Seating(request, run.workers)
        self.data_room = self._seating.data_room
        self._lengths: list[int] = []
        self._objections: list[Objection] = []  # to every option
        self._contrarian_figures: list[Figure] = []
        self._shuffled: list[Position] = []
        self._drafts: dict[str, str] = {}  # by lens; only the memo's editor sees them
        self._open()

    async def read(self) -> None:
        """One pass through material that is too large to send whole."""
        answers = await self.data_room.read(self.run, self.material)
        self.small_model |= any(answer.worker.small for answer in answers)
        for number, answer in enumerate(answers, 1):
            title, text = (
                f"Read part {number} of {len(answers)}",
                "Its quotations that code found go to every seat.",
            )
            self.room.post(
                READER, title, text, produces=[f"excerpts-{number}"], consumes=["question"], source=answer
            )

    async def frame(self) -> bool:
        """Whether the question has options."""
        answer = await self.run.ask(self._seating.framer())
        self.small_model |= answer.worker.small
        if answer.reply.question_is == "a_decision":
            self.decision.options = distinct(answer.reply.options)
        listed = "\n".join(self.decision.options) or "The text asks for no choice."
        self.room.post(
            FRAMER, "Options", listed, produces=["options"], consumes=self._inputs(), source=answer
        )
        return bool(self.decision.options)

    async def blind_round(self) -> None:
        request, kept = self.request, self._kept_objections()
        first = max(stopping.more_votes([], MAX_ANALYSTS, request.profile), 1 if request.quick else 2)
        heard = await self._first_seats(first, with_contrarian=not (request.quick or kept))
        self._seat(heard[:first])
        while more := stopping.more_votes(self._ballots(), MAX_ANALYSTS, request.profile):
            seated = len(self.decision.positions)
            trigger = f"no clear lead after {seated}: {self.vote_summary()}"
            self.run.escalate(f"blind/{seated}", "more analysts", trigger)
            self._seat(await self._hear(*self._analysts(more)))
        self.blind_ballots = self._ballots()
        for challenge in heard[first:]:
            self._challenge(challenge, "objections", self._inputs())
        if kept:
            self._objections = kept
            self.room.move("CHALLENGED")
            title, text = "Objections, kept from the earlier run", objections_text(kept)
            self.room.post(request.panel.contrarian, title, text, produces=["objections"], consumes=[])
        self._find_leader()

    async def validate(self) -> None:
        decision, final = self.decision, bool(self.decision.contested)
        self.room.move("UNDER_REVIEW")
        # A split vote is sure to be cross-examined, so a memo written now would be wasted.
        writes = final or decision.none_of_these or not is_split(decision)
        decision.unchecked_figures = self.untraced_in_case(*self._drafts.values())
        ask = self._seating.validator(decision, self._shuffled, self._drafts, final=final, writes=writes)
        heard = await hear(self.run, ask, self.material, decision.figures, self._lapses)
        self._adopt(decision, heard.checked)
        self._take_note(heard, [cell.citation for row in decision.comparison for cell in row.cells])
        if decision.choice is not None:
            doubts = [each.rstrip(".") for each in self.run.shortfalls]
            doubts += ["the validator kept to a wrong sum"] * heard.checked.wrong
            decision.score, decision.terms = score(decision, self.blind_leader() or "", doubts)
        seen = self.room.produced("analysis", "objections", "rulings", "answer")
        name, title = ("rulings-final", "Final rulings") if final else ("rulings", "Rulings")
        text, seat = rulings_text(decision, heard.reply), self.request.panel.validator
        self.room.post(seat, title, text, produces=[name], consumes=seen, source=heard.answer)

    async def cross_examine(self, triggers: list[str]) -> None:
        decision = self.decision
        decision.contested = triggers
        self.run.escalate("cross", "cross-examination", "; ".join(triggers))
        (attack,) = await self._hear(self._seating.contrarian([decision.choice or ""], decision), builds=True)
        self._challenge(attack, "objections-to-case", self.room.produced("analysis", "objections", "rulings"))
        decision.objections = self._against(decision.choice)
        decision.figures = attack.checked.figures
        seen = self.room.produced("analysis", "objections", "rulings")
        asks = [self._seating.analyst_again(index, decision) for index in range(len(decision.positions))]
        for index, heard in enumerate(await self._hear(*asks, builds=True)):
            before = decision.positions[index]
            now = decision.positions[index] = cases.reconsidered(
                before, self._position(before.lens, heard), heard.reply
            )
            stance = f"moves to {now.choice} on {now.moved_by}" if now.moved_by else f"keeps {now.choice}"
            if heard.reply.choice != now.choice:
                stance += f", since its move to {heard.reply.choice} names no evidence"
            self._post_analyst(now, heard, f"answer-{now.lens}", stance, seen)
        self._find_leader()

    def blind_leader(self) -> str | None:
        return stopping.leader(self.blind_ballots, self.request.profile)

    def vote_summary(self) -> str:
        choices = [position.choice for position in self.decision.positions]
        ranked = sorted(dict.fromkeys(choices), key=choices.count, reverse=True)
        words = {CANNOT_DECIDE: "undecided", NONE_OF_THESE: "for none of these"}
        return ", ".join(f"{choices.count(each)} {words.get(each, f'for {each}')}" for each in ranked)

    def untraced_on_page(self, decision: Decision) -> list[str]:
        return synthesis.untraced(
            decision, self.material, synthesis.page_texts(decision), self._earlier_memo()
        )

    def untraced_in_case(self, *more: str) -> list[str]:
        """What the seats state as fact. They may repeat a threshold that a condition proposes."""
        decision = self.decision
        sources = [*decision.conditions, *self._earlier_memo()]
        return synthesis.untraced(decision, self.material, [*_claims(decision), *more], sources)

    def _earlier_memo(self) -> list[str]:
        return [self.request.earlier.memo] if self.request.earlier else []

    def _open(self) -> None:
        request, decision = self.request, self.decision
        decision.question, decision.options, decision.route = (
            request.question,
            request.options,
            request.panel.name,
        )
        decision.unread, decision.allowed = request.context.unread, request.allowed
        decision.profile = request.profile.name if request.profile else None
        decision.earlier_choice = request.earlier.choice if request.earlier else None
        decision.reading = self.data_room.reading if self.data_room.is_large else None
        self.room.move("PROVISIONAL")
        files = [f"file:{document.name}" for document in request.context.documents]
        inputs = ["question", *files, *(["options"] if request.options else [])]
        self.room.post(ROUTER, f"Routed to {decision.route}", request.question, produces=inputs, consumes=[])

    async def _first_seats(self, analysts: int, *, with_contrarian: bool) -> list[Heard[Any]]:
        def asks() -> list[Ask[Any]]:
            return [
                *self._analysts(analysts),
                *[self._seating.contrarian(self.decision.options)] * with_contrarian,
            ]

        heard = await self._hear(*asks())
        if self.data_room.is_large and not self.data_room.reading.passed:
            positions = [self._position("", each) for each in heard[:analysts]]
            # A worker may have tools in name only, such as a command that passes the brief to a model.
            if not any(map(_citations, positions)):
                self.run.escalate("read", "a reading pass", "no analyst quoted anything from the files")
                await self.read()
                heard = await self._hear(*(replace(ask, round=2) for ask in asks()))
        return heard

    async def _hear(self, *asks: Ask[Any], builds: bool = False) -> list[Heard[Any]]:
        """`builds`: the seats were shown the figures so far, and may use them."""
        figures = self.decision.figures if builds else []
        return await together(*(hear(self.run, ask, self.material, figures) for ask in asks))

    def _take_note(self, heard: Heard[Any], citations: Sequence[str | None] = ()) -> None:
        self.small_model |= heard.answer.worker.small
        if self.data_room.is_large:
            self.data_room.note(heard.reply, list(filter(None, citations)), heard.answer.activity)

    def _analysts(self, more: int) -> list[Ask[Analysis]]:
        seated = len(self.decision.positions)
        return [self._seating.analyst(index, self.decision.options) for index in range(seated, seated + more)]

    def _position(self, angle: str, heard: Heard[Any]) -> Position:
        position = cases.position(angle, heard.answer.worker, heard.checked, self.material)
        self._take_note(heard, _citations(position))
        return position

    def _seat(self, analysts: list[Heard[Analysis]]) -> None:
        for heard in analysts:
            position = self._position(angle_of(len(self.decision.positions)), heard)
            self.decision.positions.append(position)
            self._drafts[position.lens] = heard.reply.draft
            self._lengths.append(heard.answer.output_tokens)
            self._post_analyst(position, heard, f"analysis-{position.lens}", position.choice, self._inputs())

    def _post_analyst(
        self, who: Position, heard: Heard[Any], name: str, stance: str, seen: list[str]
    ) -> None:
        title, text = f"{who.lens.capitalize()}: {stance}", analysis_text(heard.reply)
        self.room.post(
            self.request.panel.analyst, title, text, produces=[name], consumes=seen, source=heard.answer
        )

    def _challenge(self, heard: Heard[Challenge], name: str, seen: list[str]) -> None:
        self.room.move("CHALLENGED")
        self._take_note(heard)
        self._contrarian_figures = pooled([self._contrarian_figures, heard.checked.own])
        before, leader = len(self._objections), self.blind_leader()
        # The leader's come first, so that the memo's objections are numbered from one.
        for option in sorted(heard.reply.objections, key=lambda option: option != leader):
            self._objections += cases.numbered(heard.reply.objections[option], option, self._objections)
        text = objections_text(self._objections[before:])
        title = "Objections to the leading case" if before else "Objections to each option"
        self.room.post(
            self.request.panel.contrarian, title, text, produces=[name], consumes=seen, source=heard.answer
        )

    def _kept_objections(self) -> list[Objection]:
        """Those of the run that this one replies to, unruled, if they cover every option."""
        earlier = self.request.earlier.objections if self.request.earlier and not self.request.quick else []
        if {each.option for each in earlier} != set(self.decision.options):
            return []
        return [
            Objection(id=f"O{number}", option=each.option, claim=each.claim, wrong_if=each.wrong_if)
            for number, each in enumerate(earlier, 1)
        ]

    def _adopt(self, decision: Decision, checked: Checked[Validation]) -> None:
        cases.apply_rulings(decision, checked.reply)
        cases.adopt_figures(decision, checked.figures, self.material)
        add_break_evens(decision.figures)
        decision.summary = synthesis.summary(checked.reply.memo, decision)
        decision.comparison = synthesis.comparison(checked.reply.memo, self.material, decision.figures)

    def _lapses(self, checked: Checked[Validation]) -> list[str]:
        if not checked.reply.memo.page:
            return []
        trial = self.decision.model_copy(deep=True)
        self._adopt(trial, checked)
        return synthesis.lapses(checked.reply.memo, self.untraced_on_page(trial), self.material)

    def _find_leader(self) -> None:
        decision = self.decision
        leader = stopping.leader(self._ballots(), self.request.profile)
        leader = None if cases.mostly_undecided(decision.positions) else leader
        decision.none_of_these = leader == NONE_OF_THESE
        decision.choice = None if decision.none_of_these else leader
        decision.score, decision.terms, decision.conditions = None, None, []
        decision.summary, decision.comparison = None, []
        self._shuffled = self.run.shuffled(f"case/{len(decision.states)}", decision.positions)
        decision.premises = cases.leading_case(self._shuffled, leader or "", decision.premises)
        decision.objections = self._against(decision.choice)
        decision.other_objections = [each for each in self._objections if each.option != decision.choice]
        backers_first = sorted(self._shuffled, key=lambda each: each.choice != leader)
        decision.figures = pooled([*(each.figures for each in backers_first), self._contrarian_figures])
        add_break_evens(decision.figures)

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
        return self.room.produced("question", "file:", "options", "excerpts")


def _claims(decision: Decision) -> list[str]:
    return [
        *(position.reasoning for position in decision.positions if not position.corrected),
        *(text for premise in decision.premises for text in (premise.claim, premise.reason)),
        *(text for objection in decision.objections for text in (objection.claim, objection.reason)),
    ]


def _citations(position: Position) -> list[str]:
    quoted = [*position.premises, *(each for figure in position.figures for each in figure.inputs)]
    cited = (each.citation for each in quoted)  # type: ignore[attr-defined]
    return [each for each in cited if each and not each.startswith(f"{QUESTION}, ")]
