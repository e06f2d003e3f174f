"""solve: have a worker change a copy of the project, and apply the patch that Accord saw pass."""

import asyncio
from dataclasses import replace
from pathlib import Path

from accord.domain.context import Document
from accord.domain.errors import Refused, Unfilled
from accord.domain.goal import BREAKS_NOTHING
from accord.domain.options import RunOptions, listed
from accord.engine.intake import check_text
from accord.engine.kinds import Kind
from accord.engine.session import Session
from accord.engine.verbs import blocking, verb
from accord.inputs.issues import Issue, is_issue_url, read_issue
from accord.plan.goals import contract, screened_goal
from accord.process.sandbox import require_sandbox
from accord.solve.endings import fill_from_request
from accord.solve.options import SolveOptions
from accord.solve.protocol import protocol
from accord.solve.results import Solution, SolveRequest
from accord.solve.seat import forecast
from accord.solve.tasks import Start, going_on, planned_in, with_task
from accord.solve.verdict.direction import usual_budget
from accord.solve.verdict.ladder import worker_order


@verb(SolveOptions)
async def solve_async(given: SolveOptions) -> Solution:
    """Have a worker change a copy of the repository, and apply the patch that Accord saw pass."""
    given, issue = await _with_issue(given)
    request, workers = _asked(given)
    start = Start.at(given.workspace or Path(request.root, request.folder))
    async with Session(given, start.folder) as session:
        if workers and not (given.workers or given.mock):
            session.specs = workers
        await _complete(request, session, given, start, issue)
        return await run_request(session, request)


solve = blocking(solve_async)


async def prepare(session: Session, given: SolveOptions, start: Start) -> SolveRequest:
    """The request for a task, screened and seated. Nothing runs until `session.run(KIND, request)`."""
    given, issue = await _with_issue(given)
    request, _ = _asked(given)
    await _complete(request, session, given, start, issue)
    return request


async def run_request(session: Session, request: SolveRequest) -> Solution:
    if (request.check or request.cross_check) and not session.options.dry_run:
        require_sandbox(request.grants.plus(session.grants))
    result = await session.run(KIND, request)
    if result.dry_run:
        _foretell(request, result)
    return result


async def _with_issue(given: SolveOptions) -> tuple[SolveOptions, Issue | None]:
    """Strangers write issues, so one is material, and the task only points at it."""
    if not is_issue_url(given.task or ""):
        return given, None
    issue = await asyncio.to_thread(read_issue, given.task or "")
    return replace(given, task=issue.task), issue


def _asked(given: SolveOptions) -> tuple[SolveRequest, list[str]]:
    """The goal and the switches, and the workers of the run that it goes on from, if any."""
    if given.escalate and given.full:
        raise Refused("--full starts with the panel, so it cannot be combined with --escalate.")
    if given.pass_budget is not None and not (
        isinstance(given.pass_budget, int) and 0 <= given.pass_budget <= 1000
    ):
        raise Refused("--pass-budget must be a whole number from 0 to 1,000.")
    if given.from_run and any((given.task, given.plan, given.full, given.goal_file)):
        raise Refused("--from has its task already, so it takes no TASK, --plan, --goal-file or --full.")
    task = (given.task or "").strip()
    check_text("task", task)
    if not any((task, given.plan, given.from_run, given.goal_file)):
        raise Refused('Say what the task is, in quotes: accord solve "Fix the date parsing bug"')
    base, workers = (
        going_on(given.from_run) if given.from_run else (planned_in(given.plan) if given.plan else None, [])
    )
    goal = contract(
        task,
        given.goal_file,
        given.constraints,
        given.criteria,
        given.provided,
        with_task(base.goal, task) if base else None,
    )
    request = base or SolveRequest(goal=goal)
    request.goal = goal.completed(goal.normalized_goal, [BREAKS_NOTHING], [])
    if given.continuation is not None:
        request.goal = request.goal.with_harness(continuation=given.continuation.strip() or "the caller")
    request.escalate, request.full = given.escalate, given.full
    request.thrifty, request.apply = given.thrifty or request.thrifty, given.apply and request.apply
    request.allow_test_changes |= given.allow_test_changes
    request.cross_check |= given.cross_check
    request.pass_budget = usual_budget(request) if given.pass_budget is None else given.pass_budget
    return request, workers


async def _complete(
    request: SolveRequest, session: Session, given: SolveOptions, start: Start, issue: Issue | None
) -> None:
    start.place(request, session.settings, given)
    request.files += [name for name in start.within(given.files) if name not in request.files]
    _screen(request, given, [issue.document] if issue else [])
    if issue:
        screened = next(each for each in request.context.documents if each.name == issue.document.name)
        request.title = f"{screened.name}: {screened.passages[0].text}"
    await seat_workers(session, request)


def _screen(request: SolveRequest, given: SolveOptions, documents: list[Document]) -> None:
    """The commands are stored and sent too. A file that is given again replaces an earlier run's copy of it."""
    check, earlier = request.check, request.context
    commands = {"check": "\n".join(check.commands), "setup command": check.setup} if check else {}
    commands |= {"fix command": check.fix} if check else {}
    options = RunOptions(allow=[*request.allowed, *listed(given.allow)], redact=given.redact)
    request.goal, added = screened_goal(
        request.goal, given.files, given.stdin, options, fixed=commands, documents=documents, code=True
    )
    names = {document.name for document in added.documents}
    added.documents[:0] = [each for each in earlier.documents if each.name not in names]
    added.unread[:0], added.masked[:0] = earlier.unread, earlier.masked
    request.context = added


async def seat_workers(session: Session, request: SolveRequest) -> None:
    """Before any planner is paid, there must be a worker that can carry a plan out."""
    prices = {
        worker.info.name: worker.price(10_000, 1000) if request.thrifty else None
        for worker in await session.workers()
        if worker.info.can_edit(given_files=bool(request.files))
    }
    if not prices:
        raise Unfilled("None of the named workers can edit files. `local` can rewrite those given with -f.")
    request.profile = await session.profile("cascade")
    request.order = worker_order(prices, request.profile, thrifty=request.thrifty)


def _foretell(request: SolveRequest, result: Solution) -> None:
    fill_from_request(request, result)
    if result.dry_run:
        result.dry_run.material.append(f"Any file of {request.root} that a seat opens, without secret files")
        result.dry_run.material += ["The check's output, screened"] * bool(request.check)
    origin = f" ({request.check_origin})" if request.check_origin else ""
    result.notes.append(
        f"The check would be `{request.check.shown}`{origin}." if request.check else "There is no check."
    )


KIND = Kind(
    name="solve",
    request=SolveRequest,
    result=Solution,
    protocol=protocol,
    rules=2,
    verdict=(
        "verified",
        "applied",
        "tree",
        "patch",
        "verdict.outcome",
        "attempts.check.outcome",
        "reviews.exit",
        "examinations.exit",
        "differences.right",
    ),
    root=lambda request: request.root,
    title=lambda request: (
        request.goal.revisions[-1].change if request.parent else request.title or request.goal.raw_user_input
    ),
    forecast=lambda request, workers: forecast(request, [worker.name for worker in workers]),
    max_calls=80,
    max_cost=15.0,
)
