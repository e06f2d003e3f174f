"""For a deciding figure, the value of each input at which the answer would turn, with the others held."""

import math
from collections.abc import Callable, Sequence

from accord.decide.results import BreakEven, Figure, Input
from accord.decide.verdict.figures import with_sources
from accord.decide.verdict.formulas import formula

MOST_DECIDING = 6
MOST_INPUTS = 30
# Nearest first. An input keeps its sign, and grows at most twentyfold.
_UP = (1.02, 1.1, 1.25, 1.5, 2, 3, 5, 10, 20)
_DOWN = (0.98, 0.9, 0.75, 0.5, 0.25, 0.1, 0.01, 0.0001)
_HALVINGS = 30

Gap = Callable[[float], float]


def add_break_evens(figures: Sequence[Figure]) -> None:
    """To each figure that names the value at which it decides. If none does, to each bottom line, at zero."""
    deciding = [each for each in figures if each.break_even_at is not None]
    used = {each.figure for figure in figures for each in figure.inputs}
    bottom_lines = [each for each in figures if each.name not in used]
    for figure in (deciding or bottom_lines)[:MOST_DECIDING]:
        figure.break_evens = figure.break_evens or _break_evens(with_sources([figure], figures), figure)


def _break_evens(sheet: Sequence[Figure], figure: Figure) -> list[BreakEven]:
    inputs: list[Input] = []
    for each in (each for part in sheet for each in part.inputs):
        is_named = not (each.figure or each.name[:1].isdigit())
        if is_named and not any(_same(each, seen) for seen in inputs):
            inputs.append(each)
    found = []
    for moved in inputs[:MOST_INPUTS]:
        gap = _gap(sheet, figure, moved)
        if moved.value:
            paths = [[moved.value * factor for factor in factors] for factors in (_UP, _DOWN)]
        else:
            paths = [[10.0**power for power in range(-3, 10)]]
        roots = [root for path in paths if (root := _crossing(gap, moved.value, path)) is not None]
        is_share = abs(moved.value) < 1 and "%" in (moved.quote or "")
        distances = {abs(root - moved.value): root for root in roots if not (is_share and root > 1)}
        if distances:
            at = float(f"{distances[min(distances)]:.7g}")
            found.append(BreakEven(input=moved.name, now=moved.value, at=at, unit="%" * is_share))
    return sorted(found, key=lambda each: abs(each.at / each.now - 1) if each.now else math.inf)


def _same(one: Input, other: Input) -> bool:
    """One fact, which two figures may each have declared."""
    alike = one.name == other.name or (one.quote is not None and one.quote == other.quote)
    return alike and one.value == other.value


def _gap(sheet: Sequence[Figure], figure: Figure, moved: Input) -> Gap:
    """How far the figure is from its turning point, as a function of one input. NaN where it has no value."""

    def gap(trial: float) -> float:
        changed: dict[str | None, float] = {}
        for part in sheet:
            new = {each.name: trial for each in part.inputs if not each.figure and _same(each, moved)}
            new |= {each.name: changed[each.figure] for each in part.inputs if each.figure in changed}
            if new:
                try:
                    changed[part.name] = formula(part.formula).value(
                        {e.name: e.value for e in part.inputs} | new
                    )
                except ValueError:
                    return math.nan
        return changed.get(figure.name, figure.value) - (figure.break_even_at or 0)

    return gap


def _crossing(gap: Gap, start: float, path: Sequence[float]) -> float | None:
    near, at_near = start, gap(start)
    for far in path:
        at_far = gap(far)
        if math.isnan(at_far) or not at_near:
            return None
        if at_near * at_far <= 0:
            root = _bisect(gap, near, far, at_near)
            # The sign also changes where the figure is divided by zero, and that is no break-even.
            return root if abs(gap(root)) <= max(abs(at_near), abs(at_far)) else None
        near, at_near = far, at_far
    return None


def _bisect(gap: Gap, near: float, far: float, at_near: float) -> float:
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        near, far = (middle, far) if gap(middle) * at_near > 0 else (near, middle)
    return far
