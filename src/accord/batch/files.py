"""The documents that a row names in its `files` column."""

import os
from pathlib import Path
from typing import Any

from accord.domain.errors import Refused
from accord.inputs.questions import items_in


def files_in(cell: Any, folder: Path) -> list[Path]:
    """Each path is taken from `folder`, where the table is, or else from the working folder."""
    items = items_in(cell)
    if isinstance(cell, str) and _located(cell.strip(), folder):
        items = [cell.strip()]
    elif len(items) == 1 and not _located(items[0], folder):
        items = [item.strip() for item in items[0].split(",") if item.strip()]
    return [_only(item, _located(item, folder)) for item in items]


def _located(item: str, folder: Path) -> list[Path]:
    """Also as Windows copies a path: in quotes, with backslashes."""
    for spelling in (item, item.strip('"').replace("\\", "/")):
        paths = (base / os.path.expanduser(spelling) for base in (folder, Path()))  # noqa: PTH111 (never raises)
        if found := {os.path.realpath(path): path for path in paths if spelling and os.path.exists(path)}:  # noqa: PTH110
            return [path.absolute() for path in found.values()]
    return []


def _only(item: str, found: list[Path]) -> Path:
    if not found:
        raise Refused(f"There is no file {item[:200]!r} beside the table or in the working folder.")
    if len(found) > 1:
        raise Refused(
            f"There is a {item!r} both beside the table and in the working folder. Give its full path."
        )
    return found[0]
