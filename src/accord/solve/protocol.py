"""solve: add seats only when failure has earned them.

baseline > solo > retry > fresh > [panel] > [examiner or review > cross-check > repair]... > [termination gate] > apply
"""

from accord.engine.run import Run
from accord.plan.briefs import Problem
from accord.plan.panel import deliberate, intake
from accord.plan.results import Deliberation
from accord.solve import endings
from accord.solve.attempts import Attempts, open_attempts
from accord.solve.briefs import open_points
from accord.solve.passes import Passes
from accord.solve.results import Solution, SolveRequest
from accord.solve.verdict.ladder import GREEN, best, next_rung, panel_trigger


async def protocol(run: Run, request: SolveRequest, result: Solution) -> None:
    try:
        await _solve(run, request, result)
    finally:
        endings.name_next_steps(result)


async def _solve(run: Run, request: SolveRequest, result: Solution) -> None:
    with open_attempts(run, request, result) as attempts:
        if obstacle := await attempts.prepare():
            return result.end("refused", obstacle)
        while not request.starts_at_panel and (climb := next_rung(result.attempts)):
            await attempts.attempt(*climb)
        if trigger := panel_trigger(request, result.attempts):
            if not await _planned(run, request, attempts, result, trigger):
                return endings.no_plan(result)
            candidate = await attempts.attempt("panel", trigger)
        elif (candidate := best(result.attempts)).check.outcome not in GREEN:
            await attempts.note_deletes()
            return endings.unsolved(request, result, candidate)
        if refusal := await Passes(run, request, attempts, result).settle(candidate):
            await attempts.note_deletes()
            return endings.turned_down(result, refusal)
        return endings.accepted(result, await attempts.deliver(), asked=request.apply)


async def _planned(
    run: Run, request: SolveRequest, attempts: Attempts, result: Solution, trigger: str
) -> bool:
    """Six planners and a judge. A plan given with --plan stands until it has failed."""
    if attempts.tried or not result.plan:
        run.escalate("panel", "panel", trigger)
        attempts.goal = result.goal = await intake(run, attempts.goal, request.context)
        problem, result.panel = (
            Problem(attempts.goal, request.context, True, attempts.history()),
            Deliberation(),
        )
        with attempts.checkouts("") as checkouts:
            await deliberate(run, problem, checkouts, result.panel)
        result.plan, attempts.plan_notes = result.panel.plan, open_points(result.panel)
    return result.plan is not None
