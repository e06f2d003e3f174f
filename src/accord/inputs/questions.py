"""A table's row as a question, whatever its author called the columns."""

import json
import re
from dataclasses import dataclass
from typing import Any

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.inputs.tables import Row, column_key

QUESTION = ("question", "topic", "prompt", "questions")
OPTIONS = ("options", "choices")
GOLD = ("gold", "answer", "label", "expected", "correct", "correct_answer", "expected_answer", "target")
COLUMNS = (*QUESTION, *OPTIONS, *GOLD, "context", "panel", "id")
MAX_ROWS = 100_000

_ONE_OPTION = re.compile(r"(?:option|choice)_?(?:[a-l]|\d\d?)|option(?:_\d+)?")
_SEPARATORS = ("\n", "|", ";", ", ", ",", " / ")


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str]
    context: str
    panel: str | None
    gold: str | None


def question_in(row: Row) -> Question:
    if row.problem:
        raise Refused(f"Line {row.line} cannot be read: {row.problem}.")
    cells = {column_key(name): value for name, value in reversed(row.cells.items())}
    if (text := _first(cells, QUESTION)) is None:
        raise Refused(f"Line {row.line} has no question.")
    if isinstance(text, list | dict):
        raise Refused(f"The question on line {row.line} must be text.")
    separate = [value for name, value in row.cells.items() if _ONE_OPTION.fullmatch(column_key(name))]
    listed = _first(cells, OPTIONS)
    return Question(
        text=_text(text),
        options=[option for option in map(_text, separate if listed is None else _split(listed)) if option],
        context=_text(cells.get("context")),
        panel=_text(cells.get("panel")) or None,
        gold=_text(_first(cells, GOLD)) or None,
    )


def _first(cells: Json, names: tuple[str, ...]) -> Any:
    return next((cells[name] for name in names if cells.get(name) != [] and _text(cells.get(name))), None)


def _split(cell: Any) -> list[Any]:
    """A JSON list, or options parted by the first of the separators that the cell holds."""
    if isinstance(cell, list):
        return cell
    text = _text(cell)
    try:
        if isinstance(items := json.loads(text), list):
            return items
    except (ValueError, RecursionError):
        pass
    if re.fullmatch(r"\['.*'\]", text, re.DOTALL):  # a list as pandas writes it
        return re.split(r"',\s*'", text[2:-2])
    return text.split(next((mark for mark in _SEPARATORS if mark in text), "|"))


def _text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()
