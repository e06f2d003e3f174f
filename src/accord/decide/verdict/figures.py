"""From a seat's formulas to figures whose inputs code has checked and whose values code has computed."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from accord.decide.replies import FigureReply, InputReply
from accord.decide.results import Figure, Input
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.formulas import Formula, formula, key
from accord.decide.verdict.numbers import Values, numbers_in, values_in
from accord.domain.blocking import names_something

# A value this close is a seat's rounding along the way. Code puts it right, and pays for no second call.
CLOSE = 0.002
_SMALL_COUNT = 12  # up to here, a number may be written as a word, in any language


class Slip(NamedTuple):
    claimed: float
    computed: float


class Worksheet:
    """One reply's figures, worked in order after any that it may build on."""

    def __init__(self, material: Material, earlier: Sequence[Figure] = ()) -> None:
        self.figures = {key(figure.name): figure for figure in earlier}
        self.faults: list[str] = []  # what the seat must be told
        self.slips: list[Slip] = []  # values to replace, wherever the reply states them
        self.wrong = False  # some value was more than a rounding away
        self._material = material
        self._inputs = {
            key(each.name): each for figure in earlier for each in figure.inputs if not each.figure
        }
        self._earlier = set(self.figures)
        self._quoted: set[str] = set()  # the inputs that this reply takes from the material

    def add(self, given: FigureReply) -> None:
        """A figure that cannot be evaluated is left out. One that has an earlier one's name replaces it."""
        own = {key(each.name): self._checked(each, given.name) for each in given.inputs}
        self._inputs |= own
        self._quoted |= {name for name, each in own.items() if each.citation}
        name = key(given.name)
        try:
            parsed = formula(given.formula)
            inputs = self._resolved(parsed, own, name)
            value = parsed.value({key(each.name): each.value for each in inputs})
        except ValueError as error:
            self.faults.append(f"Figure `{given.name}`: {error}.")
            return
        fields = given.model_dump(include={"label", "unit", "formula", "break_even_at"})
        figure = Figure(name=name, value=value, inputs=inputs, **fields)
        if figure.unit == "%" and _gives_percent(parsed, given.formula):
            figure.unit = "percent"
        self._compare(given, figure)
        self._quoted.discard(name)
        if name in self._earlier:
            self._replace(figure)
        else:
            self.figures[name] = figure

    def _checked(self, given: InputReply, figure: str) -> Input:
        assumed = Input(name=key(given.name), value=given.value)
        if not (given.quote and names_something(given.quote)):
            return assumed
        if key(given.name) in self.figures and not _states(given.quote, given.value):
            return assumed  # it stands for that figure
        whose = f"Input `{given.name}` of `{figure}`"
        if not (citation := self._material.cite(given.quote)):
            self.faults.append(
                f"{whose}: its quotation is not in the material. Copy it exactly, or give null."
            )
        elif _states(given.quote, given.value):
            return assumed.model_copy(update={"quote": given.quote, "citation": citation})
        elif any(numbers_in(given.quote)) and given.value not in range(_SMALL_COUNT + 1):
            self.faults.append(
                f"{whose}: its quotation does not state {given.value:.10g}. Use the number that it states, and "
                "derive any other in a formula."
            )
        return assumed

    def _resolved(self, parsed: Formula, own: Mapping[str, Input], itself: str) -> list[Input]:
        inputs = []
        for name in parsed.names:
            # A quoted input keeps its meaning, though another seat has given its name to a figure.
            is_quoted = name in self._quoted and name in self._earlier
            if name in self.figures and not (is_quoted or (name == itself and name in own)):
                if name == itself:
                    raise ValueError("it refers to itself; give each figure a name of its own")
                inputs.append(Input(name=name, value=self.figures[name].value, figure=name))
            elif name in self._inputs:
                inputs.append(self._inputs[name])
        # A number typed into a formula is an input too, and an assumption unless the material states it.
        typed = (each for each in dict.fromkeys(parsed.constants) if not self._needs_no_source(each))
        return [*inputs, *(Input(name=f"{each:.10g}", value=each) for each in typed)]

    def _needs_no_source(self, constant: float) -> bool:
        is_unit = constant in (*range(_SMALL_COUNT + 1), 24, 52, 60, 100, 365, 1000, 1e6)
        return is_unit or self._material.values.hold_exactly(constant)

    def _compare(self, given: FigureReply, figure: Figure) -> None:
        claimed, value = given.value, figure.value
        as_percent = figure.unit == "%" or "irr(" in given.formula.lower()
        if as_percent and abs(claimed / 100 - value) < abs(claimed - value):
            claimed /= 100
        if _is_rounding(claimed, value):
            return
        self.slips.append(Slip(claimed, value))
        if not math.isclose(claimed, value, rel_tol=CLOSE):
            self.wrong = True
            self.faults.append(
                f"Figure `{given.name}`: its formula gives {value:.10g}, not {given.value:.10g}."
            )

    def _replace(self, figure: Figure) -> None:
        """What was built on the old figure is computed again."""
        rest = {name: each for name, each in self.figures.items() if name != figure.name}
        built_on = [each.name for each in rest.values() if figure.name in _sources(each, self.figures)]
        self.figures = {name: each for name, each in rest.items() if name not in built_on}
        self.figures[figure.name] = figure
        for name in built_on:
            try:
                self.figures[name] = recomputed(rest[name], self.figures)
            except (ValueError, KeyError):
                continue


def recomputed(figure: Figure, figures: Mapping[str, Figure]) -> Figure:
    inputs = [
        each.model_copy(update={"value": figures[each.figure].value}) if each.figure else each
        for each in figure.inputs
    ]
    value = formula(figure.formula).value({each.name: each.value for each in inputs})
    return figure.model_copy(update={"inputs": inputs, "value": value, "break_evens": []})


def pooled(sheets: Iterable[Sequence[Figure]]) -> list[Figure]:
    """Several seats' figures as one list. Two that differ and share a name are told apart by a number."""
    pool: dict[str, Figure] = {}
    for sheet in sheets:
        renamed: dict[str, str] = {}
        for figure in sheet:
            name, number = figure.name, 1
            while name in pool and pool[name].value != figure.value:
                name = f"{figure.name}_{(number := number + 1)}"
            renamed[figure.name] = name
            inputs = [
                each.model_copy(update={"figure": renamed.get(each.figure or "")}) for each in figure.inputs
            ]
            if name not in pool:
                pool[name] = figure.model_copy(update={"name": name, "inputs": inputs})
            elif pool[name].break_even_at is None:
                pool[name].break_even_at = figure.break_even_at
    return list(pool.values())


def with_sources(wanted: Iterable[Figure], figures: Sequence[Figure]) -> list[Figure]:
    """These figures and all that they are built on, in the order of `figures`."""
    by_name = {each.name: each for each in figures}
    names = {name for figure in wanted for name in (figure.name, *_sources(figure, by_name))}
    return [each for each in figures if each.name in names]


def stated_in(text: str, figures: Sequence[Figure]) -> list[Figure]:
    numbers = [each for each in numbers_in(text) if not each.is_trivial()]
    return [each for each in figures if any(map(Values([each.value]).hold, numbers))]


def turned_in(text: str, figures: Sequence[Figure]) -> list[Figure]:
    """The figures of which the text states a break-even."""
    numbers = list(numbers_in(text))
    return [
        each for each in figures if any(map(Values(point.at for point in each.break_evens).hold, numbers))
    ]


def known_values(figures: Iterable[Figure]) -> list[float]:
    """What a text may state on the strength of these figures."""
    values = []
    for figure in figures:
        scale = {"%": 100, "percent": 0.01}.get(figure.unit, 1)
        values += [figure.value, figure.value * scale, figure.break_even_at or 0]
        values += [each.value for each in figure.inputs]
        assumed = (each.value for each in figure.inputs if not (each.citation or each.figure))
        values += [share * 100 for share in assumed if abs(share) < 1]  # as in "50/50"
        for each in figure.break_evens:
            values += [
                each.at,
                each.at - each.now,
                *([each.at / each.now, each.at / each.now - 1] if each.now else []),
            ]
    return values


def _sources(figure: Figure, figures: Mapping[str, Figure]) -> set[str]:
    found: set[str] = set()
    waiting = [figure]
    while waiting:
        fresh = {each.figure for each in waiting.pop().inputs if each.figure in figures} - found
        found |= set(filter(None, fresh))
        waiting += [figures[name] for name in fresh if name]
    return found


def _states(quote: str, value: float) -> bool:
    return any(
        _is_rounding(abs(value), each) or math.isclose(abs(value) * 100, each) for each in values_in(quote)
    )


def _is_rounding(claimed: float, exact: float) -> bool:
    """To two digits or more."""
    if math.isclose(claimed, exact, rel_tol=1e-9, abs_tol=1e-9):
        return True
    digits = len(f"{abs(claimed):.9e}".partition("e")[0].replace(".", "").rstrip("0"))
    unit = 10.0 ** (math.floor(math.log10(abs(claimed))) - max(2, digits) + 1) if claimed else 0
    return abs(claimed - exact) <= unit * 0.5000001


def _gives_percent(parsed: Formula, text: str) -> bool:
    """The formula makes its own percentage, where a fraction was asked for."""
    bare = "".join(text.split()).removeprefix("=")
    return 100 in parsed.constants and (bare.endswith("*100") or bare.startswith("100*"))
