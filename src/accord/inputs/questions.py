"""A table's row as a question, whatever its author called the columns."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from accord.domain.errors import Refused
from accord.inputs.tables import Row, column_key

QUESTION = ("question", "topic", "prompt", "questions")
OPTIONS = ("options", "choices")
GOLD = ("gold", "answer", "label", "expected", "correct", "correct_answer", "expected_answer", "target")
COLUMNS = (*QUESTION, *OPTIONS, *GOLD, "context", "files", "panel", "id")
TOTALS = ("total", "totals", "subtotal", "grand_total", "sum", "average")
MAX_ROWS = 100_000

_ONE_OPTION = re.compile(r"(?:option|choice)_?(?:[a-l]|\d\d?)|option(?:_\d+)?")
# A comma that parts two items: not one inside brackets, or inside a number such as 1,000 or 1,00,000.
_COMMA = r"(?:(?<!\d),|,(?!\d{3}(?!\d)|\d\d,\d{3}))(?![^()]{0,200}\))"


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str]
    context: str
    panel: str | None
    gold: str | None
    files: Any = None  # the cell, since only the disk can tell whether a comma in it is part of a name
    values: dict[str, str] = field(default_factory=dict)  # of the columns that placeholders name


def columns_used(names: Iterable[str], *, asked: bool = False) -> dict[str, str]:
    """Of a row's columns, those that are sent without being named, with what each holds.

    With `asked`, the command gave the question, so no column does.
    """
    names = list(names)
    keys = {column_key(name): name for name in reversed(names)}
    roles = [OPTIONS, ("context",), ("files",), ("panel",)] + [QUESTION] * (not asked)
    used = {keys[key]: role[0] for role in roles if (key := next((key for key in role if key in keys), None))}
    return used | {name: "option" for name in names if _ONE_OPTION.fullmatch(column_key(name))}


def question_in(row: Row, asked: str = "", named: Sequence[str] = ()) -> Question:
    """`asked` is the question for every row, if there is one, and `named` the columns of its placeholders."""
    used = columns_used((name for name, value in row.cells.items() if value is not None), asked=bool(asked))
    if fault := row.fault({*used, *named}):
        raise Refused(f"Line {row.line} cannot be read: {fault}.")
    cells = row.cells | row.shown
    held = {role: cells[name] for name, role in used.items() if cells[name] != [] and _text(cells[name])}
    if isinstance(text := asked or held.get("question"), list | dict):
        raise Refused(f"The question on line {row.line} must be text.")
    if text is None:
        raise Refused(f"Line {row.line} has no question.")
    values = {name: _text(cells.get(name)) for name in named}
    if (blank := [name for name in named if not values[name]]) and _is_no_case(row, len(blank) / len(named)):
        raise Refused(
            f"Line {row.line} has nothing in {', '.join(blank)}, and does not read as a row of data."
        )
    separate = [cells[name] for name, role in used.items() if role == "option"]
    by_key = {column_key(name): _text(value) for name, value in reversed(row.cells.items())}
    return Question(
        text=_text(text),
        options=_filled(_options_in(held["options"], row.line) if "options" in held else separate),
        context=_text(held.get("context")),
        panel=_text(held.get("panel")) or None,
        gold=next(filter(None, map(by_key.get, GOLD)), None),
        files=held.get("files"),
        values=values,
    )


def _is_no_case(row: Row, blank: float) -> bool:
    """A line of totals or units, or a nearly empty one. `blank` is the share of the named columns that it lacks."""
    first = _text(next(iter(row.cells.values()), ""))
    label = next(filter(None, map(_text, row.cells.values())), "")
    return blank > 0.5 or (blank == 0.5 and not first) or column_key(label) in TOTALS


def items_in(cell: Any) -> list[str]:
    """A JSON list, or text parted by the first of these that it holds: a line break, a bar, a semicolon."""
    if isinstance(cell, list):
        return _filled(cell)
    text = _text(cell)
    try:
        if isinstance(items := json.loads(text), list):
            return _filled(items)
    except (ValueError, RecursionError):
        pass
    if re.fullmatch(r"\['.*'\]", text, re.DOTALL):  # a list as pandas writes it
        return re.split(r"',\s*'", text[2:-2])
    return _filled(text.split(next((mark for mark in "\n|;" if mark in text), "|")))


def _options_in(cell: Any, line: int) -> list[str]:
    if len(items := items_in(cell)) != 1 or isinstance(cell, list):
        return items
    (text,) = items
    by_comma = re.split(f"{_COMMA} ", text)
    if " / " in text:
        unsure = len(by_comma) > 1 or bool(re.search(rf"(?<!\d){_COMMA}", text))
        parts = text.split(" / ")
    else:
        parts = by_comma if len(by_comma) > 1 else re.split(_COMMA, text)
        unsure = len(parts) == 1 and "," in text
    if unsure:
        raise Refused(f"The options on line {line} can be read in two ways. Put | between them.")
    return parts


def _filled(values: Iterable[Any]) -> list[str]:
    return list(filter(None, map(_text, values)))


def _text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()
