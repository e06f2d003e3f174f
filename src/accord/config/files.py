"""Reading one settings file. Messages name the key and never its value, which may be a secret."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from accord.domain.base import Json
from accord.domain.errors import Refused

MAX_BYTES = 256 * 1024
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")


class Expected(NamedTuple):
    description: str
    holds: Callable[[Any], object]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.ldexp(1, 53)


TEXT = Expected("text in quotes", _is_text)
TEXTS = Expected('a list such as ["a", "b"]', lambda v: isinstance(v, list) and all(map(_is_text, v)))
COMMANDS = Expected(
    'a command in quotes, or a list such as ["a", "b"]', lambda v: TEXT.holds(v) or (v and TEXTS.holds(v))
)
COUNT = Expected("a whole number from 1, without quotes", lambda v: type(v) is int and _is_amount(v) and v)
DOLLARS = Expected("a number of dollars such as 2.50, without quotes", _is_amount)
SECONDS = Expected("a number of seconds above 0, without quotes", lambda v: _is_amount(v) and v)
SEAT = Expected("a name of letters, digits and hyphens", lambda v: _is_text(v) and NAME.fullmatch(v))
FOCUS = Expected("text of 1 to 1,000 characters", lambda v: _is_text(v) and len(v) <= 1000)
TABLES = Expected(
    "tables, each headed [panels.NAME]",
    lambda v: isinstance(v, dict) and all(isinstance(table, dict) for table in v.values()),
)


def read_toml(path: Path) -> Json:
    """The file's top table, which is empty if there is no file."""
    try:
        if not path.exists():
            return {}
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise Refused(f"{path} must be a regular file of at most {MAX_BYTES // 1024} KiB.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refused(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except ValueError as error:
        hint = "Use plain spaces and straight quotes, and single quotes around text with a backslash."
        raise Refused(f"{path} is not valid TOML: {error}. {hint}") from None
    except RecursionError:
        raise Refused(f"{path} is nested too deeply to be settings.") from None


def check_table(table: Json, known: Mapping[str, Expected], where: str) -> None:
    for key, value in table.items():
        if key not in known:
            raise Refused(f"{where}: unknown setting {key[:40]!r}. {_advice(key, known)}")
        if not known[key].holds(value):
            raise Refused(f"{where}: {key} must be {known[key].description}.")


def _advice(key: str, known: Mapping[str, Expected]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(key.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Known here: {', '.join(known)}. General settings stand above the first [table]."
