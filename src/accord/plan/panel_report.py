"""A panel's plan, and how each conflict and objection ended."""

from collections.abc import Iterator, Sequence

from accord.domain.goal import Goal
from accord.plan.replies import Conflict, Plan
from accord.plan.results import Position, Round
from accord.plan.verdict import drafts, standing
from accord.reports.blocks import Bullets, Item, Memo, Paragraph, Steps, bullets
from accord.reports.text import shortened


def add_plan(page: Memo, plan: Plan) -> None:
    steps = [Item(f"{step.action} ({step.goal_term})", f"Step {n}.") for n, step in enumerate(plan.steps, 1)]
    page.add("The plan", Paragraph(plan.approach), Bullets(steps))
    page.add("Accepted when", bullets(plan.acceptance))
    page.add("Assumed, and still to be checked", bullets(plan.assumptions))
    page.add("Out of scope", bullets(plan.out_of_scope))


def add_goal(page: Memo, goal: Goal) -> None:
    page.add("Goal terms", Bullets([Item(text, name) for name, text in goal.terms.items()]))


def add_panel(page: Memo, rounds: Sequence[Round]) -> None:
    if not rounds:
        return
    disputes = [*map(_conflict, _conflicts(rounds)), *_objections(rounds)]
    page.add("Conflicts and how each ended", Bullets(disputes, tree=True, layout="beside"))
    views = [Item(p.says, f"{p.seat} ({shortened(p.worker, 40)}):") for p in rounds[0].positions]
    page.add("What each seat first said", Bullets(views, layout="cards"), only="page")
    page.add(
        "Rounds", Steps([f"{each.kind}: {each.exit or 'not yet judged'}" for each in rounds]), only="page"
    )


def _said(rounds: Sequence[Round], seat: str) -> list[Position]:
    return [position for round in rounds for position in round.positions if position.seat == seat]


def _conflicts(rounds: Sequence[Round]) -> list[Conflict]:
    """What a later draft says of a pair of seats replaces what an earlier one said."""
    found: list[Conflict] = []
    for draft in drafts(rounds):
        pairs = [{each.seat, each.against} for each in draft.conflicts]
        found = [each for each in found if {each.seat, each.against} not in pairs] + draft.conflicts
    latest = [conflict for draft in drafts(rounds)[-1:] for conflict in draft.conflicts]
    return [
        each for each in found if each.seat != each.against and (each.state == "resolved" or each in latest)
    ]


def _conflict(conflict: Conflict) -> Item:
    ending = Item(conflict.resolution, f"{conflict.state.capitalize()}:")
    return Item(conflict.about, f"{conflict.seat} against {conflict.against}:", [ending])


def _objections(rounds: Sequence[Round]) -> Iterator[Item]:
    for last in standing(rounds):
        raised = [position.objection for position in _said(rounds, last.seat) if position.objection]
        if raised:
            objection = raised[-1]
            steps = [
                Item(objection.evidence or "none given", "Evidence:"),
                *_examined(rounds, last.seat),
                _fate(last),
            ]
            yield Item(objection.gap, f"{last.seat} against the plan ({objection.goal_term}):", steps)


def _examined(rounds: Sequence[Round], seat: str) -> Iterator[Item]:
    for round in rounds:
        if any(chain.seat == seat for chain in round.chains):
            views: dict[str, list[str]] = {}
            for position in round.positions:
                views.setdefault(position.detail["chains"][seat].replace("_", " "), []).append(position.seat)
            yield Item(
                "; ".join(f"{view}: {', '.join(seats)}" for view, seats in views.items()), "Focused round:"
            )


def _fate(last: Position) -> Item:
    if last.downgraded:
        return Item(f"{last.downgraded}. {last.says}", "Only advice, as")
    return Item(last.says, "Still held:" if last.blocks else "Withdrawn:")
