"""A decision as a memo: one page for whoever must act, then an appendix for whoever wants to check it."""

from accord.decide.appendix import MARK, add_appendix, stance, with_unchecked_marks
from accord.decide.replies import HEADINGS
from accord.decide.results import BreakEven, Decision, Figure, Position, Summary
from accord.decide.table import OptionsTable, option_name
from accord.decide.verdict.cases import missing_from, uncovered
from accord.decide.verdict.figures import stated_in, turned_in
from accord.decide.verdict.numbers import spelled
from accord.decide.verdict.score import unstruck
from accord.reports.blocks import (
    Block,
    Bullets,
    Code,
    Comparison,
    Heading,
    Item,
    Memo,
    Paragraph,
    Tone,
    bullets,
)
from accord.reports.prose import blocks_of
from accord.reports.text import count, shortened, some

MOST_BREAK_EVENS = 3
_BADGES: dict[str | None, Tone] = {"standard": "good", "override": "warn", "advisory": "warn", None: "warn"}


def memo(decision: Decision) -> Memo:
    page = front_page(decision)
    page.add("To go on", _commands(decision))
    add_appendix(page, decision)
    return page


def front_page(decision: Decision) -> Memo:
    return _Page(decision).compose()


class _Page:
    """The writer's page under code's verdict, and then whatever it left out that the reader must be told.

    Where no seat wrote one, as with a small model or --quick, the analysts' own words stand in.
    """

    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        # The writer recommended a case that has since failed, or that the run stopped short of settling.
        self._settled = decision.state != "FAILED" and not decision.resumable
        self._summary = (decision.summary if self._settled else None) or Summary()
        self._words = HEADINGS | self._summary.headings
        self._marks = 0

    def compose(self) -> Memo:
        decision, blocks = self._decision, blocks_of(self._summary.page, self._marked)
        table = OptionsTable(decision, blocks, self._words, self._marked)
        written = table.annotated()
        opening = written.pop(0) if written and isinstance(written[0], Paragraph) else None
        standing = self._standing(opening.text if isinstance(opening, Paragraph) else "")
        first = next((at for at, each in enumerate(written) if isinstance(each, Heading)), len(written))
        page = Memo(self._headline(), decision.question, standing, written[:first], badge=self._badge())
        if decision.signoff:
            page.add("The person's ruling", Paragraph(decision.signoff.reason), only="text")
        page.add(self._words["changes"], *self._changes())
        page.blocks += written[first:]
        if not written:
            page.add("Why" if self._settled else "The argument", self._reasons())
        if any(isinstance(each, Comparison) for each in written):
            page.add(self._words["fails"], table.unmarked_failures())
        else:
            page.add(self._words["compared"], table.whole(decision.choice if self._settled else None))
        self._add_omissions(page, has_body=bool(written))
        self._add_notes(page)
        return page

    def _add_omissions(self, page: Memo, *, has_body: bool) -> None:
        decision, summary, words = self._decision, self._summary, self._words
        costs = summary.costs if summary.page else uncovered(decision.objections, "accepted")
        page.add(words["required"], bullets(missing_from(summary.page, decision.conditions)))
        if not has_body:
            page.add("Questions to answer", bullets(decision.questions))
        page.add(words["accepted"], self._list(missing_from(summary.page, costs)))
        page.add(words["risks"], self._list(missing_from(summary.page, self._risks())))
        page.add("What would change the answer", self._list(self._reversals(has_body=has_body)))
        if not has_body:
            page.add("Assumptions and unknowns", self._list(self._assumptions()))
        if decision.leader or not has_body:
            page.add(words["other_view"] if decision.choice else "Positions", self._dissent())

    def _add_notes(self, page: Memo) -> None:
        decision = self._decision
        page.add(self._words["to_confirm"], Paragraph(decision.reason) if self._awaits_ruling() else None)
        page.add("Files", self._files())
        page.add("Not read", Bullets([Item(each.reason, f"{each.name}:") for each in decision.unread]))
        if self._marks:
            page.add(
                "Unchecked", Paragraph(f"{MARK} This number is not in the material, and was not computed.")
            )

    def _marked(self, text: str) -> str:
        shown = with_unchecked_marks(text, self._decision.unchecked_figures)
        self._marks += MARK in shown
        return shown

    def _list(self, texts: list[str]) -> Bullets:
        return bullets(list(map(self._marked, texts)))

    def _headline(self) -> str:
        decision = self._decision
        if decision.resumable:
            return "No decision yet"
        if decision.choice is None:
            return (
                self._words["none_of_these"] if decision.none_of_these else "No decision: this needs a person"
            )
        if decision.state == "FAILED":
            return f"No decision: the case for “{decision.choice}” failed its gates"
        answer = self._answer(decision.choice)
        if ruling := decision.signoff:
            return f"{'Approved' if ruling.approved else 'Rejected'} by {ruling.by}: the council's answer “{answer}”"
        opening = {
            "override": self._words["to_confirm"],
            "advisory": self._words["leaning"],
            None: "Provisional",
        }
        return answer if decision.outcome == "standard" else f"{opening[decision.outcome]}: {answer}"

    def _answer(self, choice: str) -> str:
        name, conditions = option_name(choice, self._words), self._decision.conditions
        action = self._marked(self._summary.action) if choice in ("yes", "no") else ""
        if action:
            is_said = action.split()[0].strip(":,.").casefold() == name.casefold()
            name = action if is_said else f"{name}: {action}"
        if not conditions or choice == "no" or self._summary.headings:
            return name
        if missing_from(self._summary.page, conditions) == conditions:
            return f"{name}, on {count(len(conditions), 'condition')}"
        # A writer may number its conditions together with other steps, so a count could seem wrong.
        return name if action else f"{name}, on conditions"

    def _standing(self, recommendation: str) -> str:
        decision = self._decision
        holds = decision.signoff or (decision.outcome, decision.status) == ("standard", "done")
        return (
            recommendation
            if holds or self._awaits_ruling()
            else f"{decision.reason} {recommendation}".strip()
        )

    def _awaits_ruling(self) -> bool:
        """The headline says so, and the reader needs the advice before the reason for asking them."""
        decision = self._decision
        is_open = (decision.outcome, decision.status) == ("override", "needs_human") and not decision.signoff
        return is_open and bool(self._summary.page)

    def _badge(self) -> tuple[str, Tone] | None:
        decision = self._decision
        if decision.status == "blocked" or decision.resumable or decision.choice is None:
            return None
        return f"{decision.outcome} lock" if decision.outcome else "Provisional", _BADGES[decision.outcome]

    def _changes(self) -> list[Paragraph]:
        decision, said = self._decision, self._marked(self._summary.what_changed)
        if not decision.parent or not self._settled:
            return []
        before, now = (
            option_name(each, self._words) if each else "no decision"
            for each in (decision.earlier_choice, decision.choice)
        )
        if before != now:
            return [Paragraph(said, f"{before} → {now}.")]
        return [Paragraph(said or "The answer is the same.")]

    def _reasons(self) -> Block | None:
        backers = sorted(self._backers(), key=lambda each: not each.is_sound(self._decision.premises))
        if backers and backers[0].corrected:
            premises = unstruck(self._decision.premises)
            return self._list([each.claim for each in premises if each.support != "contradicted"])
        return Paragraph(self._marked(backers[0].reasoning)) if backers else None

    def _risks(self) -> list[str]:
        decision, summary = self._decision, self._summary
        fallen = (each for each in decision.premises if each.support == "contradicted" and each.needed)
        upheld = summary.risks if summary.page else uncovered(decision.objections, "upheld")
        return [*upheld, *(each.reason for each in fallen)]

    def _reversals(self, *, has_body: bool) -> list[str]:
        """A page that uses the computed figures has said this better. The appendix has every break-even."""
        summary, figures = self._summary, self._decision.figures
        if has_body and (summary.headings or stated_in(summary.page, figures)):
            return []
        said = [] if has_body else list(dict.fromkeys(each.would_change_if for each in self._backers()))[:2]
        if turned_in("\n".join([summary.page, *said]), figures):
            return said
        named = [each for each in figures if each.name == summary.deciding_figure or not summary.page]
        points = [_turning_point(figure, each) for figure in named for each in figure.break_evens]
        return [*said, *points[:MOST_BREAK_EVENS]]

    def _assumptions(self) -> list[str]:
        unverified = [
            each.claim for each in unstruck(self._decision.premises) if each.support == "unverified"
        ]
        return [*unverified, *dict.fromkeys(fact for each in self._backers() for fact in each.missing_facts)][
            :4
        ]

    def _dissent(self) -> Block | None:
        backers = self._backers()
        others = [each for each in self._decision.positions if each not in backers]
        if others and self._summary.dissent:
            is_new = missing_from(self._summary.page, [self._summary.dissent])
            return Paragraph(self._marked(self._summary.dissent)) if is_new else None
        return Bullets([Item(self._marked(each.reasoning), stance(each)) for each in others])

    def _files(self) -> Bullets | None:
        if not (reading := self._decision.reading):
            return None
        fates = {"Read": reading.read, "Only searched": reading.searched, "Left unread": reading.unread}
        return Bullets(
            [Item(some(names), f"{fate} ({len(names)}):") for fate, names in fates.items() if names]
        )

    def _backers(self) -> list[Position]:
        return [each for each in self._decision.positions if each.choice == self._decision.leader]


def _turning_point(figure: Figure, point: BreakEven) -> str:
    """An input is named by the words that it was quoted from, since a formula's short names tell a reader nothing."""
    quote = next((each.quote for each in figure.inputs if each.name == point.input), None)
    has_words = quote and any(map(str.isalpha, quote))
    name = (
        f"The figure in “{shortened(quote or '', 80)}”"
        if has_words
        else point.input.replace("_", " ").capitalize()
    )
    now, at = spelled(point.now, point.unit), spelled(point.at, point.unit)
    limit = spelled(figure.break_even_at or 0, figure.unit)
    return f"{name} {'rises' if point.at > point.now else 'falls'} from {now} to {at}. {figure.title} is then {limit}."


def _commands(decision: Decision) -> Code | None:
    if not decision.next_command or decision.signoff:
        return None
    sign = (
        f'accord sign {decision.run_id} --approve --note "..."   # or --reject\n' if decision.outcome else ""
    )
    return Code(f"{sign}{decision.next_command}   # with answers or new facts")
