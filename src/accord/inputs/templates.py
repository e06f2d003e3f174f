"""One question for every row, with `{column}` where the row's own values go."""

import re
from collections.abc import Collection, Iterable, Mapping

from accord.domain.errors import Refused
from accord.inputs.tables import column_key

BLANK = "(blank)"
COLUMNS_NAMED = 20

_PLACEHOLDER = re.compile(r"\{\{([^{}\n]{1,100})\}\}|\{([^{}\n\"]{1,100})\}")


def names_in(texts: Iterable[str]) -> list[str]:
    """The plain names of the columns that the texts may ask for."""
    keys = (column_key(found[1] or found[2]) for text in texts for found in _PLACEHOLDER.finditer(text))
    return list(dict.fromkeys(filter(None, keys)))


class Template:
    """`{{name}}` is the column too if there is one, and otherwise the text `{name}`."""

    def __init__(self, texts: Iterable[str], columns: Mapping[str, str]) -> None:
        """`columns` gives each column's heading as written, which two of them may share."""
        self._columns: dict[str, str] = {}
        for found in (found for text in texts for found in _PLACEHOLDER.finditer(text)):
            name = found[1] or found[2]
            if column := _column_called(name, columns):
                self._columns[name] = column
            elif found[2] and column_key(name):
                raise Refused(
                    f"{found[0]} names no column. The table has: {listing(columns)}. "
                    f"For the braces themselves, write {{{found[0]}}}."
                )

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self._columns.values()))

    def fill(self, text: str, values: Mapping[str, str]) -> str:
        """In one pass, so that braces in a value stay text."""

        def value(found: re.Match[str]) -> str:
            if column := self._columns.get(found[1] or found[2]):
                return values[column] or BLANK
            return found[0][1:-1] if found[1] else found[0]

        return _PLACEHOLDER.sub(value, text)


def listing(names: Collection[str]) -> str:
    more = len(names) - COLUMNS_NAMED
    return ", ".join(name[:60] for name in list(names)[:COLUMNS_NAMED]) + f" and {more:,} more" * (more > 0)


def _column_called(name: str, columns: Mapping[str, str]) -> str | None:
    exact = [column for column, heading in columns.items() if name.strip() in (column, heading.strip())]
    alike = [column for column in columns if column_key(column) == column_key(name) != ""]
    if len(found := exact or alike) > 1:
        raise Refused(f"{{{name}}} could mean any of these columns: {listing(found)}. Rename all but one.")
    return found[0] if found else None
