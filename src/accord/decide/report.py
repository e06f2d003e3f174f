"""A decision as a memo: the answer, its conditions, the objections and their fate, dissent, what would change it."""

import math
from collections import Counter
from collections.abc import Iterable

from accord.decide.results import CANNOT_DECIDE, Decision, Objection, Position, Post, Premise
from accord.decide.verdict.cases import unique
from accord.decide.verdict.evidence import FIGURE
from accord.decide.verdict.score import STANDARD, standing
from accord.reports.blocks import Bullets, Code, Gauge, Item, Memo, Paragraph, Steps, Table, Tone, bullets
from accord.reports.text import count, models, shortened

MARK = "†"
_TONES: dict[str | None, Tone] = {
    **dict.fromkeys(("refuted", "supported", "standard"), "good"),
    **dict.fromkeys(("mitigated", "unverified", "override", "advisory", None), "warn"),
    **dict.fromkeys(("upheld", "contradicted"), "bad"),
}


def memo(decision: Decision) -> Memo:
    page = Memo(_headline(decision), decision.question, _standing(decision))
    page.gauges, page.badge = _gauges(decision), _badge(decision)
    sections = _Sections(decision)
    if backer := _soundest_backer(decision):
        answered = decision.state != "FAILED" and not decision.resumable
        page.blocks.append(
            Paragraph(sections.marked(backer.reasoning), "Why." if answered else "The argument.")
        )
    if decision.signoff:
        page.add("The person's ruling", Paragraph(decision.signoff.reason), only="text")
    page.add("Conditions", bullets(decision.conditions))
    page.add("Questions to answer", bullets(decision.questions))
    page.add("Score and lock", Steps(decision.states), *_score(decision), only="page")
    page.add("Where each analyst stands", *_Sections(decision).positions(), only="page")
    objections = Bullets([sections.objection(each) for each in decision.objections], layout="beside")
    page.add("Objections and their fate", objections)
    page.add("Dissent" if decision.choice else "Positions", sections.dissent(), only="text")
    page.add("What would change the decision", bullets(_reversals(decision)))
    premises = Bullets([sections.premise(each) for each in decision.premises], layout="beside")
    page.add("The case", premises, sections.footnote())
    page.add("Not read", Bullets([Item(each.reason, f"{each.name}:") for each in decision.unread]))
    page.add("Score", *_score(decision), only="text")
    page.add("How it was reached", Steps(decision.states), _tree(decision), _overrides(decision), only="text")
    page.add("Every contribution", _trail(decision), _overrides(decision), only="page")
    if decision.outcome == "override" and not decision.signoff:
        page.add(
            "To rule on it", Code(f'accord sign {decision.run_id} --approve --note "..."   # or --reject')
        )
    return page


def _soundest_backer(decision: Decision) -> Position | None:
    """The memo should not open with an argument from a false quotation or a contradicted premise."""
    fallen = {each.claim for each in decision.premises if each.struck or each.support == "contradicted"}
    backers = (each for each in decision.positions if each.choice == decision.choice)
    return min(backers, key=lambda each: sum(p.claim in fallen for p in each.premises), default=None)


def _headline(decision: Decision) -> str:
    if decision.resumable or decision.choice is None:
        return "No decision yet" if decision.resumable else "No decision: this needs a person"
    council = f"a council of {models(decision.workers)}"
    answer = decision.choice.capitalize() if decision.choice in ("yes", "no") else decision.choice
    if decision.conditions:
        answer += f", on {count(len(decision.conditions), 'condition')}"
    if decision.state == "FAILED":
        return f"No decision: the case for “{decision.choice}” failed its gates ({council})"
    if ruling := decision.signoff:
        verdict = "Approved" if ruling.approved else "Rejected"
        return f"{verdict} by {ruling.by}: the council's answer “{answer}” ({council})"
    opening = {
        "standard": "",
        "override": "For a person to confirm: ",
        "advisory": "Not enough to act on. Leaning: ",
        None: "Provisional: ",
    }
    return f"{opening[decision.outcome]}{answer} ({council})"


def _standing(decision: Decision) -> str:
    parts = ["An override lock, on which a person has ruled." if decision.signoff else decision.reason]
    if decision.outcome:
        parts.append(f"Score {_floor(decision.score or 0)}.")
    if decision.chance is not None:
        parts.append(
            f"On questions like those behind the profile {decision.profile}, "
            f"such a vote has about a {min(decision.chance, 0.99):.0%} chance of being right."
        )
    return " ".join(parts)


def _badge(decision: Decision) -> tuple[str, Tone] | None:
    if decision.status == "blocked" or decision.resumable or decision.choice is None:
        return None
    return f"{decision.outcome} lock" if decision.outcome else "Provisional", _TONES[decision.outcome]


def _gauges(decision: Decision) -> list[Gauge]:
    if (terms := decision.terms) is None or decision.score is None:
        return []
    backers = sum(each.choice == decision.choice for each in decision.positions)
    figures = [
        ("Score", decision.score, f"A standard lock needs {STANDARD}"),
        ("Agreement", terms.agreement, f"{backers} of {count(len(decision.positions), 'analyst')}"),
        ("Objections", terms.objections, _tally(each.ruling for each in decision.objections)),
        ("Premises", terms.premises, _tally(each.support for each in standing(decision.premises))),
    ]
    return [Gauge(name, n, _floor(n) if name == "Score" else f"{n:.2f}", note) for name, n, note in figures]


def _tally(rulings: Iterable[str | None]) -> str:
    return ", ".join(f"{n} {word or 'not ruled on'}" for word, n in Counter(rulings).most_common()) or "None"


class _Sections:
    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        self._marks = 0

    def marked(self, text: str) -> str:
        figures = self._decision.unchecked_figures
        marked = FIGURE.sub(lambda found: found[0] + MARK * (found[0] in figures), text)
        self._marks += marked != text
        return marked

    def footnote(self) -> Paragraph | None:
        words = f"{MARK} Unchecked: a seat derived this figure, and the material does not state it."
        return Paragraph(words) if self._marks else None

    def objection(self, objection: Objection) -> Item:
        ruling = [Item(self.marked(objection.reason), "Ruling:")] if objection.reason else []
        test = [Item(objection.wrong_if, "Wrong if:")] if objection.ruling != "refuted" else []
        lead = f"{objection.id}, {objection.ruling or 'not ruled on'}."
        return Item(self.marked(objection.claim), lead, [*ruling, *test], _TONES[objection.ruling])

    def premise(self, premise: Premise) -> Item:
        if premise.struck:
            return Item(premise.claim, "Struck.", [Item(f"“{premise.quote}” is not in the material.")], "bad")
        quote = [Item(f"“{premise.quote}” ({premise.citation})")] if premise.citation else []
        doubt = (
            [Item(self.marked(premise.reason), "Ruling:")]
            if premise.support not in (None, "supported")
            else []
        )
        lead = f"{premise.id}, {premise.support or 'not ruled on'}."
        return Item(self.marked(premise.claim), lead, quote + doubt, _TONES[premise.support])

    def positions(self) -> tuple[Bullets, Paragraph | None]:
        cards = [
            Item(
                self.marked(each.reasoning),
                _stance(each),
                [Item(each.would_change_if, "Would change if:"), Item(each.model, "Model:")],
                "good" if each.choice == self._decision.choice else "warn",
            )
            for each in self._decision.positions
        ]
        return Bullets(cards, layout="cards"), self.footnote()

    def dissent(self) -> Bullets | Paragraph | None:
        decision = self._decision
        others = [each for each in decision.positions if each.choice != decision.choice or each.moved_by]
        if others or not decision.positions:
            return Bullets([Item(self.marked(each.reasoning), _stance(each)) for each in others])
        return Paragraph(f"None among {count(len(decision.positions), 'analyst')}.")


def _stance(position: Position) -> str:
    who = f"The {position.lens} analyst"
    if position.moved_by:
        return f"{who} moved from “{position.first_choice}” to “{position.choice}” on {position.moved_by}."
    return (
        f"{who} could not decide."
        if position.choice == CANNOT_DECIDE
        else f"{who} chose “{position.choice}”."
    )


def _reversals(decision: Decision) -> list[str]:
    backers = [each for each in decision.positions if each.choice == decision.choice]
    unknown = unique(fact for each in decision.positions for fact in each.missing_facts) if backers else []
    return [
        *unique(each.would_change_if for each in backers),
        *(f"Still unknown: {fact}" for fact in unknown),
    ]


def _score(decision: Decision) -> list[Paragraph | Table]:
    if (terms := decision.terms) is None or decision.score is None:
        return []
    raw = f"agreement {terms.agreement:.2f} × (objections {terms.objections:.2f} + premises {terms.premises:.2f}) / 2"  # noqa: RUF001
    cap = f", capped at 0.64 because {' and '.join(terms.capped_by)}" if terms.capped_by else ""
    blocks: list[Paragraph | Table] = [
        Paragraph(
            f"= {raw}{cap}. It measures how the case held up, and is not a probability.",
            _floor(decision.score),
        )
    ]
    if any(not gate.holds for gate in decision.gates):
        return [
            *blocks,
            Table(["Gate", "Result"], [[gate.name, gate.why or "holds"] for gate in decision.gates]),
        ]
    return [*blocks, Paragraph(f"All {len(decision.gates)} gates hold.")] if decision.gates else blocks


def _floor(score: float) -> str:
    return f"{math.floor(score * 100 + 1e-9) / 100:.2f}"


def _tree(decision: Decision) -> Bullets | None:
    if not decision.posts:
        return None
    root, *posts = decision.posts
    return Bullets([Item(root.title, root.agent, [_branch(post) for post in posts])], tree=True)


def _branch(post: Post) -> Item:
    by = f", {shortened(post.worker, 40)}" if post.worker else ""
    return Item(f"{post.title} ({post.lock_state}{by})", post.agent)


def _trail(decision: Decision) -> Bullets:
    return Bullets(
        [Item(post.body, f"{post.agent} · {post.title}") for post in decision.posts], layout="folded"
    )


def _overrides(decision: Decision) -> Paragraph | None:
    return (
        Paragraph(f"Screening was overridden for: {', '.join(decision.allowed)}.")
        if decision.allowed
        else None
    )
