"""plan: put a goal before six isolated planners and a judge."""

from pathlib import Path

from accord.domain.errors import Refused
from accord.domain.goal import Goal
from accord.domain.results import PlannedCall
from accord.domain.workers import WorkerInfo
from accord.engine.follow_up import joined, read_as
from accord.engine.intake import allowed_kinds, check_text
from accord.engine.kinds import Kind
from accord.engine.session import Session
from accord.engine.verbs import blocking, verb
from accord.plan.briefs import Problem, last_word
from accord.plan.goals import contract, revised, screened_goal, stored_plan
from accord.plan.options import PlanOptions
from accord.plan.panel import forecast
from accord.plan.protocol import protocol
from accord.plan.results import PlanRequest, PlanResult
from accord.process.git import find_root
from accord.record.ledger import record_of


@verb(PlanOptions)
async def plan_async(given: PlanOptions) -> PlanResult:
    """Have six isolated planners and a judge agree on one plan. They may read a copy of the repository."""
    folder = Path(given.workspace or ".").resolve()
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder.")
    check_text("goal", given.goal or "")
    async with Session(given, folder) as session:
        earlier = stored_plan(given.revise) if given.revise else None
        base = _revised(earlier, given.goal) if earlier else None
        terms = contract(given.goal, given.goal_file, given.constraints, given.criteria, given.provided, base)
        terms, context = screened_goal(terms, given.files, given.stdin, given)
        root = find_root(folder)
        request = PlanRequest(
            goal=terms,
            context=context,
            allowed=allowed_kinds(given),
            root=str(root) if root else None,
            earlier=last_word(earlier) if earlier else "",
            parent=earlier.run_id if earlier else None,
        )
        if request.parent:
            _inherit_material(request, request.parent)
        result = await session.run(KIND, request)
    if result.dry_run and root:
        result.dry_run.material.append(f"Any file of {root} that a seat opens, without secret files")
    return result


plan = blocking(plan_async)


def _revised(earlier: PlanResult, change: str | None) -> Goal:
    if not (change and change.strip() and earlier.goal):
        raise Refused(f'Say what changes: accord plan --revise {earlier.run_id} "Take option 2"')
    return revised(earlier.goal, earlier, change)


def _inherit_material(request: PlanRequest, run: str) -> None:
    """Without the earlier files, the planners would revise a plan whose grounds they cannot see."""
    record = record_of(run)
    earlier = read_as(PlanRequest, record.start["request"], record)
    request.context = joined(earlier.context, request.context)
    request.allowed = list(dict.fromkeys([*earlier.allowed, *request.allowed]))


def _forecast(request: PlanRequest, _workers: list[WorkerInfo]) -> list[PlannedCall]:
    calls = forecast(Problem(request.goal, request.context, bool(request.root), request.earlier))
    # A reply needs the judge, then at least one seat.
    return [calls[-1], calls[-2]] if request.positions else calls


KIND = Kind(
    name="plan",
    request=PlanRequest,
    result=PlanResult,
    protocol=protocol,
    rules=2,
    verdict=("exit", "plan", "rounds.exit", "rounds.positions.verdict"),
    root=lambda request: request.root,
    title=lambda request: (
        request.goal.revisions[-1].change if request.parent else request.goal.raw_user_input
    ),
    forecast=_forecast,
    max_calls=50,
    max_cost=10.0,
)
