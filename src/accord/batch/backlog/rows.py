"""A table's row as a task, whatever its author or their tracker called the columns."""

from dataclasses import dataclass

from accord.domain.errors import Refused
from accord.inputs.issues import is_issue_url
from accord.inputs.tables import Row, column_key

TASK = ("task", "tasks")
ADDRESS = ("issue", "issue_url", "html_url", "url", "link")
TITLE = ("title", "summary", "issue", "prompt")
DETAILS = ("description", "body", "details")
CHECK = ("check", "checks", "check_command", "test_command")
SENT = (*TASK, *ADDRESS, *TITLE, *DETAILS, *CHECK)
COLUMNS = (*SENT, "id")


@dataclass(frozen=True)
class Task:
    text: str  # or an issue's address
    checks: list[str]


def task_in(row: Row) -> Task:
    if fault := row.fault([name for name in row.cells if column_key(name) in SENT]):
        raise Refused(f"Line {row.line} cannot be read: {fault}.")
    cells = {column_key(name): value for name, value in reversed(row.cells.items())}

    def filled(names: tuple[str, ...]) -> list[str]:
        return [text for name in names for text in _texts(cells.get(name), name, row.line)]

    # A tracker's export has both an issue's text and its address. Read from there, it counts as a stranger's words.
    first = (filled(TASK) or list(filter(is_issue_url, filled(ADDRESS))) or filled(TITLE))[:1]
    if not (parts := first if any(map(is_issue_url, first)) else first + filled(DETAILS)[:1]):
        raise Refused(f"Line {row.line} has no task. Put it in a column named `task`.")
    return Task("\n\n".join(parts), filled(CHECK))


def _texts(cell: object, column: str, line: int) -> list[str]:
    items = cell if isinstance(cell, list) and column in CHECK else [cell]
    if any(isinstance(item, list | dict) for item in items):
        raise Refused(f"The {column} on line {line} must be text.")
    # A spreadsheet saves the command `true` as a truth value.
    texts = (str(item).lower() if isinstance(item, bool) else str(item) for item in items if item is not None)
    tidy = (text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip() for text in texts)
    return list(filter(None, tidy))
