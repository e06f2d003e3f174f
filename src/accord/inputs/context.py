"""Reading the files, folders and standard input that a user puts before the seats."""

import os
import re
import stat
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from accord.domain.context import Context, Unread
from accord.domain.errors import Refused
from accord.inputs.documents import Read, clean, printable, read_file
from accord.inputs.readers.folders import walk
from accord.inputs.readers.pdf.reader import stop_readers
from accord.inputs.readers.wording import first_places
from accord.inputs.text import Unreadable
from accord.screening.secrets import redact

MAX_FILE_BYTES = 50 * 2**20
MAX_FILES = 5000
PDFS_AT_ONCE = min(os.cpu_count() or 1, 6)
STDIN = "stdin"


class _File(NamedTuple):
    path: Path
    name: str
    skipped: str | None = None  # the reason


def read_context(
    paths: Iterable[str | Path] = (), stdin: bytes | str | None = None, *, code: bool = False
) -> Context:
    """What is named must be readable, at least in part. What a folder holds need not be, and is listed.

    `code` says that the task is about source code, in which an HTML file's markup is what matters.
    """
    paths = list(paths)
    if "-" in map(str, paths) and not stdin:
        raise Refused("-f - asks for standard input, but nothing came on it.")
    try:
        read = _read_files(_listed([_located(given) for given in paths if str(given) != "-"]), code)
        if stdin and stdin.strip():
            read.add(_read_stdin(stdin), STDIN)
    finally:
        stop_readers()
    return Context(documents=read.documents, unread=read.unread)


def _listed(paths: list[Path]) -> dict[Path, list[_File]]:
    """The files of each path that was given. A file has one name, however it is reached."""
    known: dict[str, _File] = {}
    names, listed = {STDIN}, dict[Path, list[_File]]()
    for given in dict.fromkeys(paths):
        listed[given] = []
        for path, skipped in _found(given):
            if (key := f"skipped {path}" if skipped else os.path.realpath(path)) not in known:
                known[key] = _File(path, _name(path, given, names), skipped)
                names.add(known[key].name)
            listed[given].append(known[key])
    return listed


def _found(given: Path) -> list[tuple[Path, str | None]]:
    if not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        return [(given, None)]
    found = list(islice(walk(given), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise _refusal(given, f"it holds more than the limit of {MAX_FILES:,} files; name those that matter")
    return found


def _read_files(listed: dict[Path, list[_File]], code: bool) -> Read:
    total = Read()
    reasons: dict[_File, str] = {}  # empty for a file that was read
    with closing(_outcomes(list(dict.fromkeys(chain(*listed.values()))), code)) as outcomes:
        for given, files in listed.items():
            for file in (each for each in files if each not in reasons):
                outcome = next(outcomes)
                reasons[file] = ""
                if isinstance(outcome, str):
                    reasons[file], outcome = outcome, Read(unread=[Unread(name=file.name, reason=outcome)])
                total.add(outcome, file.name)
            if all(why := {reasons[file] for file in files}):
                said = first_places(sorted(why)) or "it is empty"
                raise _refusal(given, f"nothing in it can be read ({said})" if os.path.isdir(given) else said)  # noqa: PTH112
    return total


def _outcomes(files: list[_File], code: bool) -> Generator[Read | str, None, None]:
    """In order. PDFs are read by other processes, so the next few are started early."""
    pdfs = (file for file in files if file.path.suffix.lower() == ".pdf")
    started: dict[_File, Future[Read | str]] = {}
    pool = ThreadPoolExecutor(PDFS_AT_ONCE)
    try:
        for file in files:
            started |= {
                each: pool.submit(_outcome, each, code)
                for each in islice(pdfs, 2 * PDFS_AT_ONCE - len(started))
            }
            yield started.pop(file).result() if file in started else _outcome(file, code)
    finally:
        pool.shutdown(cancel_futures=True)


def _outcome(file: _File, code: bool) -> Read | str:
    """What the file holds, or why it was not read."""
    try:
        return file.skipped or read_file(file.name, _bytes_of(file.path), code=code)
    except (OSError, Unreadable) as error:
        return _why(error)


def _read_stdin(stdin: bytes | str) -> Read:
    try:
        _check_size(len(stdin))
        return read_file(STDIN, clean(stdin).encode() if isinstance(stdin, str) else stdin)
    except Unreadable as error:
        raise Refused(f"Cannot read standard input: {error}.") from None


def _name(path: Path, top: Path, taken: set[str]) -> str:
    """From the working folder, else from what was named: a home folder's path is no seat's business."""
    full, here = Path(os.path.abspath(path)), Path.cwd()  # noqa: PTH100 (resolve would follow links)
    base = here if full.is_relative_to(here) else Path(os.path.abspath(top)).parent  # noqa: PTH100
    name = printable(full.relative_to(base).as_posix())
    while name in taken and base != base.parent:
        base = base.parent
        name = printable(full.relative_to(base).as_posix())
    return name


def _refusal(given: Path, reason: str) -> Refused:
    return Refused(f"Cannot read {redact(printable(str(given)))}: {reason}.")


def _located(given: str | Path) -> Path:
    if not str(given) or "\0" in str(given):
        raise Refused("A context file needs a path.")
    return Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises for "~$draft.docx")


def _bytes_of(path: Path) -> bytes:
    """A shell's `<(command)` is the only pipe that is read: any other could wait for ever."""
    found = path.stat()
    substituted = stat.S_ISFIFO(found.st_mode) and re.fullmatch(r"/(?:dev|proc/self)/fd/\d\d+", str(path))
    if not (stat.S_ISREG(found.st_mode) or substituted):
        raise Unreadable("it is a pipe, socket or device, not a file")
    _check_size(found.st_size)
    with path.open("rb") as file:
        data = file.read() if found.st_size else file.read(MAX_FILE_BYTES + 1)
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")


def _why(error: OSError | Unreadable) -> str:
    return str(error.strerror).lower() if isinstance(error, OSError) else str(error)
