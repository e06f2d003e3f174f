"""`decide`'s analysts on one worker, all asked whatever the others say."""

from dataclasses import replace

from accord.decide.briefs import Briefs
from accord.decide.replies import Analysis
from accord.decide.results import CANNOT_DECIDE
from accord.decide.seating import MAX_ANALYSTS, Seating
from accord.engine.asks import Ask
from accord.engine.briefs import joined
from accord.engine.run import Run
from accord.evals.sample.results import Drawn, SampleRequest, Samples

FREE_TEXT = "There are no options. Give as `choice` the answer alone, in its shortest usual form."


async def sample(run: Run, request: SampleRequest, result: Samples) -> None:
    result.question = request.question
    for answer in await run.ask_all(analysts(request)):
        choice = answer.reply.choice
        decided = choice.strip() and choice != CANNOT_DECIDE
        result.answers.append(Drawn(choice=choice if decided else None, output_tokens=answer.output_tokens))
    result.end("done", "Answers stored for `accord eval`.")


def analysts(request: SampleRequest) -> list[Ask[Analysis]]:
    seating = Seating(request, ["the worker"], () if request.context.documents else None)
    asks = []
    for number in range(request.first, request.first + request.count):
        ask = seating.analyst(number % MAX_ANALYSTS, request.options or ["open"])
        ask = replace(ask, round=number // MAX_ANALYSTS + 1)
        if not request.options:
            ask = replace(ask, brief=joined(Briefs(request).question(), FREE_TEXT), reply=Analysis)
        asks.append(ask)
    return asks
