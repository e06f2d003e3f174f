"""The write seat, and the calls of a run that nothing contests."""

from collections.abc import Sequence

from accord.domain.results import PlannedCall
from accord.domain.workers import WorkerInfo
from accord.engine.asks import Ask
from accord.plan import panel as thinking
from accord.plan.briefs import Problem
from accord.review.results import SEATS
from accord.solve import briefs as implementers
from accord.solve.briefs import Job
from accord.solve.pass_results import AUDITORS
from accord.solve.results import Implemented, SolveRequest

SEAT = "implementer"
READER_CHARS = 8000  # the usual size of a lens, the goal and a patch


def implementer(
    job: Job, workers: Sequence[WorkerInfo], name: str, number: int, stage: str = "implement"
) -> Ask[Implemented]:
    place = [worker.name for worker in workers].index(name)
    toolless = workers[place].access == "text"
    return Ask(
        stage=stage,
        round=number,
        seat=SEAT,
        lens=implementers.implementer_lens(job, toolless=toolless),
        brief=implementers.implementer_brief(job, toolless=toolless),
        reply=Implemented,
        prefer=place,
        access="write",
        files=tuple(job.request.files),
        default=Implemented(outcome="done"),
    )


def forecast(request: SolveRequest, workers: list[str]) -> list[PlannedCall]:
    job = Job(request, request.goal, "solo", request.plan)
    chars = len(implementers.implementer_lens(job)) + len(implementers.implementer_brief(job))
    calls = [PlannedCall(seat=SEAT, chars=chars, prefer=workers.index(request.order[0]), access="write")]
    if request.earlier or (request.full and not request.plan):
        calls[:0] = thinking.forecast(Problem(request.goal, request.context, True))
    calls += [
        calls[-1].model_copy(update={"prefer": workers.index(request.order[:2][-1])})
    ] * request.cross_check
    reviewed = request.starts_at_panel or request.thrifty or not request.check
    readers = [
        *SEATS * reviewed,
        *["examiner"] * request.cross_check,
        *AUDITORS * bool(request.goal.harness.continuation),
    ]
    return calls + [
        PlannedCall(seat=seat, chars=READER_CHARS, prefer=n, access="read") for n, seat in enumerate(readers)
    ]
