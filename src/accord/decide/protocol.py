"""screen > route > [frame] > blind round > validate > [cross-examine > validate] > lock

Screening and routing come before the run, since nothing may be stored until they pass.
"""

from accord.decide import endings
from accord.decide.council import Council
from accord.decide.results import DecideRequest, Decision
from accord.decide.verdict.locks import gates
from accord.decide.verdict.score import contested
from accord.engine.run import Run


async def decide(run: Run, request: DecideRequest, decision: Decision) -> None:
    await _deliberate(Council(run, request, decision), request, decision)
    endings.enforce(request.require, decision)


async def _deliberate(council: Council, request: DecideRequest, decision: Decision) -> None:
    if not (request.options or await council.frame()):
        return endings.no_decision(decision)
    await council.blind_round()
    if decision.choice is None:
        return endings.undecided(council)
    if request.quick:
        return endings.quick(council)
    await council.validate()
    # No argument can mend a failed gate, so it earns no further call.
    if all(gate.holds for gate in gates(decision)) and (triggers := contested(decision)):
        await council.cross_examine(triggers)
        if decision.choice is None:
            return endings.undecided(council)
        await council.validate()
    return endings.lock(council)
