"""The examiner: one isolated review seat, for what running the check cannot prove."""

from collections.abc import Sequence

from pydantic import Field

from accord.domain.workers import WorkerInfo
from accord.engine.briefs import joined, quoted
from accord.review.briefs import Seat
from accord.review.replies import Opinion
from accord.screening.secrets import redact
from accord.solve.prompts import lens
from accord.solve.results import Try

SEAT = "examiner"
PATCH_CHARS = 30_000


class OpinionWithDriver(Opinion):
    driver: str = Field(
        default="", description="A shell script: one JSON input a line in, one result a line out"
    )
    inputs: list[str] = Field(default=[], description="JSON texts for the driver")


def stranger_to(authors: Sequence[Try], workers: Sequence[WorkerInfo]) -> int:
    """The strongest worker whose model wrote none of these patches, or at least not the first."""
    model_of = {worker.name: worker.model for worker in workers}
    models = [model_of.get(each.worker) for each in authors]
    real = [n for n, worker in enumerate(workers) if not worker.placeholder] or [0]
    return min(real, key=lambda n: (workers[n].model == models[0], workers[n].model in models))


def shown_patch(solution: Try) -> str:
    return redact(solution.patch)[:PATCH_CHARS]


def examiner_seat(candidate: Try, workers: Sequence[WorkerInfo], second: Try | None = None) -> Seat:
    """With a second solution, it writes the driver that compares the two as well."""
    doubts = "\n".join(candidate.check.doubts)
    why = doubts and f"Why the patch is examined:\n{quoted('doubts', doubts)}"
    if not second:
        return Seat(SEAT, lens("examiner"), stranger_to([candidate], workers), "examine", brief=why)
    other = quoted("patch", shown_patch(second))
    return Seat(
        SEAT,
        joined(lens("examiner"), lens("examiner-driver")),
        stranger_to([candidate, second], workers),
        "examine",
        brief=joined(
            why, f"The second solution, which is not under review and is not in your copy:\n{other}"
        ),
        reply=OpinionWithDriver,
    )
