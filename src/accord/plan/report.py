"""A plan as a memo: the gap that remains, the plan or the options, and how the panel got there."""

from accord.plan.panel_report import add_goal, add_panel, add_plan
from accord.plan.results import PlanResult
from accord.reports.blocks import Bullets, Code, Item, Memo, Paragraph
from accord.reports.text import models, shortened


def memo(result: PlanResult) -> Memo:
    subject = shortened(result.goal.raw_user_input, 400) if result.goal else ""
    page = Memo(_headline(result), subject, result.reason)
    if result.changed:
        page.blocks.append(Paragraph(result.changed, "What changed."))
    if result.goal_gap:
        page.blocks.append(Paragraph(result.goal_gap, "What remains."))
    if result.next_iteration_question:
        page.blocks.append(Paragraph(result.next_iteration_question, "To answer."))
    if result.plan:
        add_plan(page, result.plan)
    page.add("Options", Bullets([Item(text, f"Option {n}.") for n, text in enumerate(result.options, 1)]))
    if result.goal:
        add_goal(page, result.goal)
    add_panel(page, result.rounds)
    if result.plan:
        page.add("To implement it", Code(f"accord solve --plan {result.run_id}"))
        page.add("To answer or correct it", Code(f'accord reply {result.run_id} "..."'))
    elif result.options:
        page.add("To go on with your ruling", Code(f'accord reply {result.run_id} "Take option 1"'))
    return page


def _headline(result: PlanResult) -> str:
    if result.resumable or not result.rounds:
        return "No plan yet"
    seated = {position.worker for round in result.rounds for position in round.positions}
    panel = f"a panel of {models(worker for worker in result.workers if worker.name in seated)}"
    return f"{'Plan agreed' if result.plan else 'No plan: this needs a person'} ({panel})"
