"""What stands behind a memo: the score, the working of each figure, the argument, and the trail."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from accord.decide.results import CANNOT_DECIDE, Decision, Figure, Input, Objection, Position, Post, Premise
from accord.decide.verdict.figures import stated_in, turned_in, with_sources
from accord.decide.verdict.numbers import numbers_in, spelled
from accord.decide.verdict.score import CAP, STANDARD, unstruck
from accord.decide.verdict.synthesis import page_texts
from accord.reports.blocks import Appendix, Bullets, Gauge, Item, Memo, Paragraph, Steps, Table, Tone, bullets
from accord.reports.text import count, models, shortened

MARK = "†"
_TONES: dict[str | None, Tone] = {
    **dict.fromkeys(("refuted", "supported"), "good"),
    **dict.fromkeys(("mitigated", "accepted", "unverified", None), "warn"),
    **dict.fromkeys(("upheld", "contradicted"), "bad"),
}
_REPLACED = "Left out, since a later answer or ruling corrected it. The record has it."


def add_appendix(page: Memo, decision: Decision) -> None:
    page.gauges = _gauges(decision)
    page.blocks += [Appendix(), Paragraph(_standing(decision))]
    page.add("Score and lock", *_score(decision), Steps(decision.states))
    figures = _figures_used(decision)
    page.add("Figures", _working(figures))
    page.add("Break-evens", _break_evens(figures))
    page.add("Sources of the table", _sources(decision), only="text")
    page.add(
        "Objections and their fate",
        Bullets([_objection(o, decision) for o in decision.objections], layout="beside"),
    )
    page.add("The case", Bullets([_premise(each, decision) for each in decision.premises], layout="beside"))
    page.add(
        "Where each analyst stands",
        Bullets([_position(p, decision) for p in decision.positions], layout="cards"),
    )
    if decision.summary:
        page.add("Questions to answer", bullets(decision.questions))
    if decision.unchecked_figures:
        numbers = "; ".join(decision.unchecked_figures)
        page.add("Unchecked numbers", Paragraph(f"{MARK} Neither in the material nor computed: {numbers}."))
    page.add("Every file", _files(decision))
    page.add("How it was reached", _tree(decision), _overrides(decision), only="text")
    page.add("Every contribution", _trail(decision), _overrides(decision), only="page")


def with_unchecked_marks(text: str, unchecked: Collection[str]) -> str:
    """A writer's own footnote gets another sign, so that this one has one meaning."""
    text = text.replace(MARK, "‡")
    for number in reversed(list(numbers_in(text))) if unchecked else ():
        if number.text in unchecked:
            text = text[: number.end] + MARK + text[number.end :]
    return text


def stance(position: Position) -> str:
    who = f"The {position.lens} analyst"
    if position.moved_by:
        return f"{who} moved from “{position.first_choice}” to “{position.choice}” on {position.moved_by}."
    return (
        f"{who} could not decide."
        if position.choice == CANNOT_DECIDE
        else f"{who} chose “{position.choice}”."
    )


def _standing(decision: Decision) -> str:
    parts = ["A person has ruled on this." if decision.signoff else decision.reason]
    if decision.workers:
        parts.append(f"It comes from a council of {models(decision.workers)}.")
    if decision.chance is not None:
        parts.append(
            f"On questions like those behind the profile {decision.profile}, "
            f"such a vote has about a {min(decision.chance, 0.99):.0%} chance of being right."
        )
    return " ".join(parts)


def _gauges(decision: Decision) -> list[Gauge]:
    if (terms := decision.terms) is None or decision.score is None:
        return []
    backers = sum(each.choice == decision.choice for each in decision.positions)
    figures = [
        ("Score", decision.score, f"A standard lock needs {STANDARD}"),
        ("Agreement", terms.agreement, f"{backers} of {count(len(decision.positions), 'analyst')}"),
        ("Objections", terms.objections, _ruling_counts(each.ruling for each in decision.objections)),
        ("Premises", terms.premises, _ruling_counts(each.support for each in unstruck(decision.premises))),
    ]
    return [Gauge(name, n, _floor(n) if name == "Score" else f"{n:.2f}", note) for name, n, note in figures]


def _ruling_counts(rulings: Iterable[str | None]) -> str:
    return ", ".join(f"{n} {word or 'not ruled on'}" for word, n in Counter(rulings).most_common()) or "None"


def _score(decision: Decision) -> list[Paragraph | Table]:
    if (terms := decision.terms) is None or decision.score is None:
        return []
    raw = f"agreement {terms.agreement:.2f} × (objections {terms.objections:.2f} + premises {terms.premises:.2f}) / 2"  # noqa: RUF001
    cap = f", capped at {CAP} because {' and '.join(terms.capped_by)}" if terms.capped_by else ""
    score = Paragraph(
        f"= {raw}{cap}. It measures how the case held up, and is not a probability.", _floor(decision.score)
    )
    if any(not gate.holds for gate in decision.gates):
        return [
            score,
            Table(["Gate", "Result"], [[gate.name, gate.why or "holds"] for gate in decision.gates]),
        ]
    return [score, Paragraph(f"All {len(decision.gates)} gates hold.")] if decision.gates else [score]


def _floor(score: float) -> str:
    return f"{math.floor(score * 100 + 1e-9) / 100:.2f}"


def _figures_used(decision: Decision) -> list[Figure]:
    """Those behind the page. The JSON has every seat's."""
    if not decision.summary:
        return decision.figures
    stated = stated_in("\n".join([*page_texts(decision), *decision.conditions]), decision.figures)
    distinct = {each.value: each for each in reversed(stated)}
    deciding = [each for each in decision.figures if each.name == decision.summary.deciding_figure]
    turned = turned_in(decision.summary.page, decision.figures)
    return with_sources([*distinct.values(), *deciding, *turned], decision.figures) or decision.figures


def _working(figures: Sequence[Figure]) -> Bullets:
    """Each input is shown where it is first used."""
    items, shown = [], set[Item]()
    for figure in figures:
        inputs = [
            item for each in figure.inputs if each.figure != each.name and (item := _input(each)) not in shown
        ]
        shown.update(inputs)
        lead = f"{figure.title}: {spelled(figure.value, figure.unit)}."
        items.append(Item(f"{figure.name} = {figure.formula.lstrip('= ')}", lead, inputs))
    return Bullets(items, layout="beside")


def _input(given: Input) -> Item:
    source = given.citation or (f"the figure {given.figure}" if given.figure else "assumed")
    return Item(f"{given.name} = {given.value:,.10g} ({source})")


def _break_evens(figures: Sequence[Figure]) -> Table:
    rows = [
        [
            f"{figure.title} = {spelled(figure.break_even_at or 0, figure.unit)}" * (not number),
            each.input.replace("_", " "),
            spelled(each.now, each.unit),
            spelled(each.at, each.unit),
            f"{each.at / each.now - 1:+.1%}" if each.now else "",
        ]
        for figure in figures
        for number, each in enumerate(figure.break_evens)
    ]
    return Table(["The answer turns at", "If only this moves", "Now", "Break-even", "Change"], rows)


def _sources(decision: Decision) -> Bullets:
    rows = []
    for row in decision.comparison:
        sources = {cell.option: [*cell.figures[:2], *filter(None, [cell.citation])] for cell in row.cells}
        if said := "; ".join(f"{option}: {', '.join(each)}" for option, each in sources.items() if each):
            rows.append(Item(said, f"{row.name}."))
    return Bullets(rows)


def _objection(objection: Objection, decision: Decision) -> Item:
    unchecked = decision.unchecked_figures
    ruling = [Item(with_unchecked_marks(objection.reason, unchecked), "Ruling:")] if objection.reason else []
    test = [Item(objection.wrong_if, "Wrong if:")] if objection.ruling != "refuted" else []
    fate = f"{objection.severity}, {objection.ruling}" if objection.ruling else "not ruled on"
    return Item(
        with_unchecked_marks(objection.claim, unchecked),
        f"{objection.id}, {fate}.",
        [*ruling, *test],
        _TONES[objection.ruling],
    )


def _premise(premise: Premise, decision: Decision) -> Item:
    if premise.struck:
        return Item(premise.claim, "Struck.", [Item(f"“{premise.quote}” is not in the material.")], "bad")
    unchecked = decision.unchecked_figures
    quote = [Item(f"“{premise.quote}” ({premise.citation})")] if premise.citation else []
    # The reason for a correction would bring back what it corrects.
    is_doubted = premise.support not in (None, "supported") and not premise.corrected
    doubt = [Item(with_unchecked_marks(premise.reason, unchecked), "Ruling:")] * is_doubted
    lead = f"{premise.id}, {'corrected, ' * premise.corrected}{premise.support or 'not ruled on'}."
    return Item(with_unchecked_marks(premise.claim, unchecked), lead, quote + doubt, _TONES[premise.support])


def _position(position: Position, decision: Decision) -> Item:
    model = Item(position.model, "Model:")
    tone: Tone = "good" if position.choice == decision.leader else "warn"
    if position.corrected:
        return Item(_REPLACED, stance(position), [model], tone)
    reasoning = with_unchecked_marks(position.reasoning, decision.unchecked_figures)
    return Item(
        reasoning, stance(position), [Item(position.would_change_if, "Would change if:"), model], tone
    )


def _files(decision: Decision) -> Bullets | None:
    if not (reading := decision.reading):
        return None
    fates = {"Read:": reading.read, "Only searched:": reading.searched, "Left unread:": reading.unread}
    items = [Item(", ".join(names), fate) for fate, names in fates.items() if names]
    dropped = Item(
        f"The seats had no room for {count(reading.dropped, 'quotation')} that the readers ranked last."
    )
    return Bullets(items + [dropped] * bool(reading.dropped))


def _tree(decision: Decision) -> Bullets | None:
    if not decision.posts:
        return None
    root, *posts = decision.posts
    return Bullets([Item(root.title, root.agent, [_branch(post) for post in posts])], tree=True)


def _branch(post: Post) -> Item:
    by = f", {shortened(post.worker, 40)}" if post.worker else ""
    return Item(f"{post.title} ({post.lock_state}{by})", post.agent)


def _trail(decision: Decision) -> Bullets:
    produced = set(decision.artifacts)
    replaced = {"rulings"} if "rulings-final" in produced else set()
    for each in decision.positions:
        replaced |= {f"analysis-{each.lens}"} if f"answer-{each.lens}" in produced else set()
        replaced |= {f"analysis-{each.lens}", f"answer-{each.lens}"} if each.corrected else set()
    items = [
        Item(post.body if replaced.isdisjoint(post.produces) else _REPLACED, f"{post.agent} · {post.title}")
        for post in decision.posts
    ]
    return Bullets(items, layout="folded")


def _overrides(decision: Decision) -> Paragraph | None:
    return (
        Paragraph(f"Screening was overridden for: {', '.join(decision.allowed)}.")
        if decision.allowed
        else None
    )
