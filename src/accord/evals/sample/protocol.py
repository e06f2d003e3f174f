"""`decide`'s analysts on one worker, all asked whatever the others say."""

from contextlib import closing
from dataclasses import replace

from accord.decide.hearing import hear
from accord.decide.replies import Analysis
from accord.decide.results import CANNOT_DECIDE
from accord.decide.seating import MAX_ANALYSTS, Seating
from accord.decide.verdict.evidence import Material
from accord.engine.asks import Ask
from accord.engine.run import Run, together
from accord.evals.sample.results import Drawn, SampleRequest, Samples


async def sample(run: Run, request: SampleRequest, result: Samples) -> None:
    result.question = request.question
    seating = Seating(request, run.workers)
    material = Material(request.context.documents, request.question, request.options)
    with closing(seating.data_room):
        if seating.data_room.needs_pass:
            await seating.data_room.read(run, material)
        heard = await together(*(hear(run, ask, material) for ask in analysts(request, seating)))
    for answer in (each.answer for each in heard):
        choice = answer.reply.choice
        decided = choice.strip() and choice != CANNOT_DECIDE
        result.answers.append(Drawn(choice=choice if decided else None, output_tokens=answer.output_tokens))
    result.end("done", "Answers stored for `accord eval`.")


def analysts(request: SampleRequest, seating: Seating) -> list[Ask[Analysis]]:
    return [
        replace(seating.analyst(number % MAX_ANALYSTS, request.options), round=number // MAX_ANALYSTS + 1)
        for number in range(request.first, request.first + request.count)
    ]
