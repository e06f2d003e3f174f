"""screen > route > [read] > [frame] > blind round > validate > [cross-examine > validate] > lock

Screening and routing come before the run, since nothing may be stored until they pass.
"""

from contextlib import closing

from accord.decide import endings
from accord.decide.council import Council
from accord.decide.results import DecideRequest, Decision
from accord.decide.verdict.locks import gates
from accord.decide.verdict.score import contested
from accord.engine.run import Run


async def decide(run: Run, request: DecideRequest, decision: Decision) -> None:
    council = Council(run, request, decision)
    with closing(council.data_room):
        await _deliberate(council, request, decision)
    endings.conclude(request.require, decision)


async def _deliberate(council: Council, request: DecideRequest, decision: Decision) -> None:
    if council.data_room.needs_pass:
        await council.read()
    if not (request.options or await council.frame()):
        return endings.no_decision(decision)
    await council.blind_round()
    if request.quick:
        return endings.quick(council) if decision.choice else endings.undecided(council)
    if decision.choice or decision.none_of_these:
        await council.validate()
    if triggers := _grounds_for_cross_examination(council, decision):
        await council.cross_examine(triggers)
        await council.validate()
    return endings.lock(council) if decision.choice else endings.undecided(council)


def _grounds_for_cross_examination(council: Council, decision: Decision) -> list[str]:
    """No argument can mend a failed gate, and small models answer worse the second time than the first."""
    all_small = all(worker.small for worker in council.run.workers)
    if decision.choice is None or all_small or not all(gate.holds for gate in gates(decision)):
        return []
    return contested(decision)
