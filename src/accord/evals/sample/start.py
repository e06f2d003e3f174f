"""The kind of run in which a live eval keeps a worker's answers."""

from accord.decide.seating import Seating
from accord.engine.forecast import planned
from accord.engine.kinds import Kind
from accord.evals.sample.protocol import analysts, sample
from accord.evals.sample.results import SampleRequest, Samples

KIND = Kind(
    name="sample",
    request=SampleRequest,
    result=Samples,
    protocol=sample,
    rules=2,
    verdict=("answers.choice",),
    title=lambda request: request.question,
    forecast=lambda request, workers: [planned(ask) for ask in analysts(request, Seating(request, workers))],
    max_calls=400,
    max_cost=20.0,
)
