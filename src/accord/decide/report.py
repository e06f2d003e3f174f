"""A decision as a memo: one page for whoever must act, then an appendix for whoever wants to check it."""

from accord.decide.appendix import MARK, add_appendix, stance, with_unchecked_marks
from accord.decide.replies import HEADINGS
from accord.decide.results import BreakEven, Criterion, Decision, Figure, Objection, Position, Summary
from accord.decide.results import Cell as Entry
from accord.decide.verdict.figures import turned_in
from accord.decide.verdict.numbers import spelled
from accord.decide.verdict.score import unstruck
from accord.reports.blocks import Bullets, Cell, Code, Comparison, Item, Memo, Paragraph, Table, Tone, bullets
from accord.reports.text import count, shortened, some

LONGEST_HEADING = 30  # an option with a longer name heads its column by a short title
LONGEST_LEAD = 100
MOST_COLUMNS = 5
MOST_BREAK_EVENS = 3
_BADGES: dict[str | None, Tone] = {"standard": "good", "override": "warn", "advisory": "warn", None: "warn"}
_TONES: dict[str, Tone] = {"yes": "", "partly": "warn", "no": "bad", "not_applicable": ""}


def memo(decision: Decision) -> Memo:
    page = front_page(decision)
    page.add("To go on", _commands(decision))
    add_appendix(page, decision)
    return page


def front_page(decision: Decision) -> Memo:
    return _Page(decision).compose()


class _Page:
    """Where no seat wrote the memo, as with a small model or --quick, the analysts' own words stand in."""

    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        # The writer recommended a case that has since failed, or that the run stopped short of settling.
        self._settled = decision.state != "FAILED" and not decision.resumable
        self._summary = (decision.summary if self._settled else None) or Summary()
        self._words = HEADINGS | self._summary.headings
        self._marks = 0

    def compose(self) -> Memo:
        decision, summary, words = self._decision, self._summary, self._words
        page = Memo(self._headline(), decision.question, self._standing(), badge=self._badge())
        if decision.signoff:
            page.add("The person's ruling", Paragraph(decision.signoff.reason), only="text")
        page.add(words["changes"], *self._changes())
        page.add(words["why"] if self._settled else "The argument", self._reasons())
        page.add(words["compared"], self._comparison(), self._sources())
        if table := summary.scenarios:
            rows = [list(map(self._marked, row)) for row in table.rows]
            page.add(self._marked(table.title), Table(list(map(self._marked, table.header)), rows))
        page.add(words["terms"], Bullets(list(map(_led, decision.conditions))))
        page.add("Questions to answer", bullets(decision.questions))
        page.add(
            words["costs"], self._list([_restated(o) for o in decision.objections if o.ruling == "accepted"])
        )
        page.add(words["risks"], self._list(self._risks()))
        page.add(words["reversals"], self._list(self._reversals()))
        page.add(words["basis"], self._list(summary.assumptions or self._assumptions()))
        page.add(words["other_view"] if decision.choice else "Positions", self._dissent())
        page.add(words["next"], Paragraph(summary.next_step) if summary.next_step else None)
        page.add("Files", self._files())
        page.add("Not read", Bullets([Item(each.reason, f"{each.name}:") for each in decision.unread]))
        if self._marks:
            page.add(
                "Unchecked", Paragraph(f"{MARK} This number is not in the material, and was not computed.")
            )
        return page

    def _marked(self, text: str) -> str:
        shown = with_unchecked_marks(text, self._decision.unchecked_figures)
        self._marks += shown != text
        return shown

    def _list(self, texts: list[str]) -> Bullets:
        return Bullets([_led(self._marked(text)) for text in texts])

    def _name(self, option: str) -> str:
        return self._words[option] if option in ("yes", "no") else option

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
        answer = self._title(decision.choice) if decision.choice in ("yes", "no") else decision.choice
        if decision.conditions and decision.choice != "no" and not self._summary.headings:
            answer += f", on {count(len(decision.conditions), 'condition')}"
        if ruling := decision.signoff:
            return f"{'Approved' if ruling.approved else 'Rejected'} by {ruling.by}: the council's answer “{answer}”"
        opening = {
            "override": self._words["to_confirm"],
            "advisory": self._words["leaning"],
            None: "Provisional",
        }
        return answer if decision.outcome == "standard" else f"{opening[decision.outcome]}: {answer}"

    def _standing(self) -> str:
        decision = self._decision
        holds = decision.signoff or (decision.outcome, decision.status) == ("standard", "done")
        return " ".join(
            filter(None, ["" if holds else decision.reason, self._marked(self._summary.recommendation)])
        )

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
            self._name(each) if each else "no decision" for each in (decision.earlier_choice, decision.choice)
        )
        if before != now:
            return [Paragraph(said, f"{before} → {now}.")]
        return [Paragraph(said or "The answer is the same.")]

    def _reasons(self) -> Bullets | Paragraph | None:
        if reasons := self._summary.reasons:
            led = ((self._marked(each.detail), self._marked(each.point)) for each in reasons)
            return Bullets([Item(text, lead + "." * lead[-1:].isalnum()) for text, lead in led])
        backers = sorted(self._backers(), key=lambda each: not each.is_sound(self._decision.premises))
        if backers and backers[0].corrected:
            return self._list(
                [p.claim for p in unstruck(self._decision.premises) if p.support != "contradicted"]
            )
        return Paragraph(self._marked(backers[0].reasoning)) if backers else None

    def _comparison(self) -> Comparison:
        criteria, options = self._decision.comparison, self._decision.options
        names = [Cell(self._criterion(each)) for each in criteria]
        rows = [[self._cell(criterion, option) for option in options] for criterion in criteria]
        titles = [self._mark(each) + self._title(each) for each in options]
        if len(options) > MOST_COLUMNS and criteria:
            columns = zip(titles, zip(*rows, strict=True), strict=True)
            return Comparison(
                ["", *(each.text for each in names)], [[Cell(title), *row] for title, row in columns]
            )
        return Comparison(["", *titles], [[name, *row] for name, row in zip(names, rows, strict=True)])

    def _mark(self, option: str) -> str:
        if any(row.fails(option) for row in self._decision.comparison):
            return "✗ "
        return "✓ " if self._settled and option == self._decision.choice else ""

    def _criterion(self, criterion: Criterion) -> str:
        name, mandatory = self._marked(criterion.name), self._words["must"]
        return (
            f"{name} ({mandatory})"
            if criterion.mandatory and mandatory.casefold() not in name.casefold()
            else name
        )

    def _title(self, option: str) -> str:
        name, title = self._name(option), self._summary.option_titles.get(option, "")
        if title and option in ("yes", "no"):
            name = (
                title if title.split()[0].strip(":,.").casefold() == name.casefold() else f"{name}: {title}"
            )
        elif title and len(option) > LONGEST_HEADING:
            name = title
        return name

    def _cell(self, criterion: Criterion, option: str) -> Cell:
        if not (entry := next((each for each in criterion.cells if each.option == option), None)):
            return Cell("")
        text, fails = self._marked(entry.text), self._words["fails"]
        if criterion.fails(option):
            text = f"✗ {text}" if text.casefold().startswith(fails.casefold()) else f"✗ {fails}: {text}"
        tone = "warn" if entry.meets == "no" and not criterion.mandatory else _TONES[entry.meets]
        return Cell(text, tone, _source(entry))

    def _sources(self) -> Paragraph | None:
        """The files behind the table. Each cell's own place is on the web page, and in the appendix."""
        decision = self._decision
        cells = [cell for row in decision.comparison for cell in row.cells]
        inputs = [each for figure in decision.figures for each in figure.inputs] * any(
            each.figures for each in cells
        )
        citations = [*(each.citation for each in cells), *(each.citation for each in inputs)]
        files = list(dict.fromkeys(each.split(", ")[0].rpartition("/")[2] for each in citations if each))
        computed = (
            f" {self._words['computed']}" if decision.figures and not decision.unchecked_figures else ""
        )
        return Paragraph(f"{self._words['sources']}: {some(files)}.{computed}") if files else None

    def _risks(self) -> list[str]:
        decision = self._decision
        fallen = (each for each in decision.premises if each.support == "contradicted" and each.needed)
        return [
            *(_restated(o) for o in decision.objections if o.ruling == "upheld"),
            *(p.reason for p in fallen),
        ]

    def _reversals(self) -> list[str]:
        """The writer's, and code's own break-evens unless the writer has used them."""
        decision, summary = self._decision, self._summary
        said = (
            summary.would_change_if
            or list(dict.fromkeys(each.would_change_if for each in self._backers()))[:2]
        )
        named = [
            each for each in decision.figures if each.name == summary.deciding_figure or not decision.summary
        ]
        if turned_in("\n".join(said), decision.figures):
            return said
        if summary.would_change_if and summary.headings:
            return said  # code writes only English; the appendix has every break-even
        points = [_turning_point(figure, each) for figure in named for each in figure.break_evens]
        return [*said, *points[: 1 if summary.would_change_if else MOST_BREAK_EVENS]]

    def _assumptions(self) -> list[str]:
        unverified = [
            each.claim for each in unstruck(self._decision.premises) if each.support == "unverified"
        ]
        return [*unverified, *dict.fromkeys(fact for each in self._backers() for fact in each.missing_facts)][
            :4
        ]

    def _dissent(self) -> Bullets | Paragraph | None:
        backers = self._backers()
        others = [each for each in self._decision.positions if each not in backers]
        if others and self._summary.dissent:
            return Paragraph(self._marked(self._summary.dissent))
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


def _led(text: str) -> Item:
    """A short first sentence is the point, and is set in bold."""
    point, stop, detail = text.partition(". ")
    is_point = stop and detail[:1].isupper() and len(point) <= LONGEST_LEAD and len(point.split()) > 2
    return Item(detail, f"{point}.") if is_point else Item(text)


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


def _restated(objection: Objection) -> str:
    return objection.restated or objection.claim


def _source(entry: Entry) -> str:
    return "; ".join(
        filter(None, ["computed" * bool(entry.figures), (entry.citation or "").rpartition("/")[2]])
    )


def _commands(decision: Decision) -> Code | None:
    if not decision.next_command or decision.signoff:
        return None
    sign = (
        f'accord sign {decision.run_id} --approve --note "..."   # or --reject\n' if decision.outcome else ""
    )
    return Code(f"{sign}{decision.next_command}   # with answers or new facts")
