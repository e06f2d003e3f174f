"""Which worker each seat of a stage tries first."""

from collections.abc import Sequence
from itertools import count

from accord.engine.run import Run


def draw(run: Run, stage: str, round: int, seats: Sequence[str]) -> list[int]:
    """Spread the seats evenly over the workers by a recorded draw. Rounds count from 1, without gaps.

    A repeat of a stage never has the last map, so that one worker's blind spot does not stay in one seat.
    """
    workers = len(run.workers)
    if workers == 1:
        return [0] * len(seats)
    places = [place % workers for place in range(max(workers, len(seats)))]
    last = draw(run, stage, round - 1, seats) if round > 1 else None
    maps = (run.shuffled(f"{stage}/{round}/seating/{n}", places)[: len(seats)] for n in count(1))
    return next(drawn for drawn in maps if drawn != last)
