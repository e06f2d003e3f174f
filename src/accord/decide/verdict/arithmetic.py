"""Checking every number in a reply: its figures, the sums in its sentences, and the rest against the material."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from accord.decide.results import Figure
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.figures import Slip, Worksheet, known_values, stated_in, with_sources
from accord.decide.verdict.formulas import formula, key
from accord.decide.verdict.numbers import Number, Values, numbers_in
from accord.domain.replies import R
from accord.reports.prose import passages_of

# These fields are not the seat's own prose.
_VERBATIM = {
    "figures",
    "quote",
    "document",
    "choice",
    "option",
    "moved_by",
    "flawed_premise",
    "deciding_figure",
    "files_read",
    "searched_for",
}
# With `#` for each number.
_SUM = re.compile(
    r"[(\s]*-?#(?:[\s)€]*[-+*/^x\u00d7·÷\u2212][\s(]*#){1,40}[\s)€]*[=≈]\s*\+?(?P<minus>[-\u2212])?#"
)
_OPERATOR = re.compile(r"[+*/^\u00d7·÷\u2212]|\s[-x]\s")
_CLAUSE_END = re.compile(r"[.,;:=≈|\n]")
_CLAUSE_CHARS = 300
_SIGNS, _MARKS = "+-\u2212", "*_`"
_ROUNDED_TERMS = 0.005  # the terms of a sum in a sentence are often rounded


@dataclass(frozen=True)
class Checked(Generic[R]):
    reply: R  # with the computed value wherever it stated a wrong one
    figures: list[Figure]  # the earlier ones too
    own: list[Figure]  # those that the reply gives or states, with what they are built on
    faults: list[str]  # for the seat to mend
    wrong: bool  # a value was wrong by more than a rounding


def check(reply: R, material: Material, earlier: Sequence[Figure] = ()) -> Checked[R]:
    sheet = Worksheet(material, earlier)
    for figure in getattr(reply, "figures", []):
        sheet.add(figure)
    data = reply.model_dump()
    slips, faults = list(sheet.slips), list(sheet.faults)
    for text in prose(data):
        for words, claimed, computed in _sums(text):
            if computed is not None:
                slips.append(Slip(claimed, computed))
                faults.append(f"“{words}” is wrong: it comes to {computed:.10g}.")
    figures = list(sheet.figures.values())
    if slips:
        reply = type(reply).model_validate(
            _rewritten(data, lambda text: mended(text, slips, figures, material))
        )
    given = {key(each.name) for each in getattr(reply, "figures", [])}
    stated = stated_in("\n".join(prose(reply.model_dump())), figures) if earlier else []
    own = with_sources([*(each for each in figures if each.name in given), *stated], figures)
    return Checked(reply, figures, own, faults, sheet.wrong or len(faults) > len(sheet.faults))


def unchecked_numbers(texts: Iterable[str], material: Material, values: Iterable[float] = ()) -> list[str]:
    """The numbers in these texts that are neither in the material, nor among `values`, nor a right sum's result."""
    texts = list(texts)
    numbers = [
        each for text in texts for each in numbers_in(text) if each.readings() and not each.is_trivial()
    ]
    sums = (claimed for text in texts for _, claimed, computed in _sums(text) if computed is None)
    known = Values([*values, *sums])

    def is_traced(number: Number) -> bool:
        if known.hold(number) or material.values.hold(number):
            return True
        # "In year 3 400 orders" holds two numbers.
        return " " in number.digits and all(map(material.values.hold_exactly, number.parts()))

    return list(dict.fromkeys(each.text for each in numbers if not is_traced(each)))


def prose(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        parts = (
            [part for name, part in value.items() if name not in _VERBATIM]
            if isinstance(value, dict)
            else value
        )
        for part in parts:
            yield from prose(part)


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {
            name: part if name in _VERBATIM else _rewritten(part, rewrite) for name, part in value.items()
        }
    if isinstance(value, list):
        return [_rewritten(part, rewrite) for part in value]
    return rewrite(value) if isinstance(value, str) else value


def mended(text: str, slips: Sequence[Slip], figures: Sequence[Figure], material: Material) -> str:
    """With the computed value for each claimed one, unless that number has some other source."""
    right = Values([*known_values(figures), *(slip.computed for slip in slips)])
    for number in reversed(list(numbers_in(text))):
        slip = next((s for s in slips if any(each.rounds(s.claimed) for each in number.readings())), None)
        lead = text[max(0, number.start - 8) : number.start]
        is_result = lead.rstrip(f" {_SIGNS}{_MARKS}").endswith(("=", "≈"))
        has_source = number.is_trivial() or right.hold(number) or material.values.hold(number)
        if slip and (is_result or not has_source):
            before = text[: number.start]
            if (slip.claimed < 0) != (slip.computed < 0):
                bare = before.rstrip(_SIGNS + _MARKS)
                marks = "".join(char for char in before[len(bare) :] if char in _MARKS)
                before = bare + marks + "-" * (slip.computed < 0)
            text = before + number.restated(slip.computed) + text[number.end :]
    return text


def _sums(text: str) -> Iterator[tuple[str, float, float | None]]:
    """Each whole sum that a text writes out, its stated result, and the right result if that differs."""
    if "=" in text or "≈" in text:
        # Taken apart first, since the dash of a list's next item is no minus.
        for passage in passages_of(text):
            yield from _sums_in_passage(passage)


def _sums_in_passage(text: str) -> Iterator[tuple[str, float, float | None]]:
    numbers = list(numbers_in(text))
    edges = [0, *(edge for each in numbers for edge in (each.start, each.end)), len(text)]
    between = (text[start:end].replace("#", " ") for start, end in zip(edges[::2], edges[1::2], strict=True))
    outline = re.sub(" +", " ", "#".join(between))
    places = [at for at, char in enumerate(outline) if char == "#"]
    for found in _SUM.finditer(outline):
        before = _CLAUSE_END.split(outline[max(0, found.start() - _CLAUSE_CHARS) : found.start()])[-1]
        after = outline[found.end() : found.end() + _CLAUSE_CHARS]
        first = bisect_left(places, found.start())
        *terms, result = numbers[first : first + found[0].count("#")]
        # With an operator on either side it is part of a longer sum, whose other terms are words.
        is_whole = not (
            _OPERATOR.search(before + " ") or _OPERATOR.match(after.lstrip(" )")) or after[:3] == " - "
        )
        if is_whole and all(each.readings() for each in (*terms, result)):
            left = re.split("[=≈]", found[0])[0]
            sign = -1 if found["minus"] else 1
            if values := list(_readings_of_sum(left, terms)):
                holds = any(_gives(value * sign, result, terms) for value in values)
                claimed = sign * result.readings()[0].value
                yield text[terms[0].start : result.end], claimed, None if holds else values[0]


def _readings_of_sum(left: str, terms: Sequence[Number]) -> Iterator[float]:
    """Its value if a point marks decimals, and if a comma does."""
    if re.search(r"[-+\u2212][\s(]*#[\s)]*$", left) and terms[-1].scale == 0.01 and terms[0].scale != 0.01:
        return  # "100 + 8%" is a way of speaking
    if left.strip() == "#-#":
        return  # a range, such as of years
    # A sum in brackets brings its opening one along.
    left = left.replace("(", "", max(0, left.count("(") - left.count(")")))
    for point in ".,":
        values = (each.readings()[-1 if point in each.digits else 0].value for each in terms)
        try:
            yield formula(left.replace("#", "{!r}").format(*values)).value({})
        except ValueError:
            continue


def _gives(value: float, result: Number, terms: Sequence[Number]) -> bool:
    """A unit may be written on one side only: "1.2 + 0.3 = $1.5M"."""
    candidates = {
        value * scale for scale in (1, result.scale, *(1 / each.scale for each in terms if each.scale > 1))
    }
    return any(
        each >= 0 and (reading.rounds(each) or math.isclose(reading.value, each, rel_tol=_ROUNDED_TERMS))
        for reading in result.readings()
        for each in candidates
    )
