"""Whether a command may write the files that it was told to, settled before any model is paid."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from accord.domain.errors import Refused
from accord.inputs.sheets import real, require_apart


def check_destinations(given: Mapping[str, object]) -> None:
    """Of a command's paths, those of the options named `--out...` are written, and the rest are read."""
    outputs = [path for name, path in _paths(given) if name.startswith("out")]
    for path in outputs:
        _require_writable(path)
    # A device, such as /dev/stdout, has nothing to lose.
    files = [path for path in outputs if path.is_file() or not path.exists()]
    for n, path in enumerate(files):
        require_apart([path], files[:n])
    require_apart(files, _inputs(given, files))


def _paths(given: Mapping[str, object]) -> Iterator[tuple[str, Path]]:
    for name, value in given.items():
        values = value if isinstance(value, list | tuple) else [value]
        yield from ((name, each) for each in values if isinstance(each, Path))


def _inputs(given: Mapping[str, object], outputs: Sequence[Path]) -> Iterator[Path]:
    yield Path("/dev/stdin")
    for name, typed in _paths(given):
        path = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's raises for "~$draft.docx")
        if name == "files" and any(out.exists() and real(path) in real(out).parents for out in outputs):
            from accord.inputs.readers.folders import walk

            yield from (file for file, skipped in walk(path) if not skipped)
        elif not name.startswith("out"):
            yield path


def _require_writable(path: Path) -> None:
    if path.is_dir():
        raise Refused(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise Refused(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refused(f"Cannot write {path}: permission denied.")
