"""Reading the files, folders and standard input that a user puts before the seats."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from accord.domain.context import Context, Document, Unread
from accord.domain.errors import Refused
from accord.inputs.readers.formats import read_parts
from accord.inputs.readers.parts import Gap, Parts, some
from accord.inputs.text import Unreadable
from accord.screening.secrets import redact

MAX_FILE_BYTES = 50 * 2**20
MAX_CHARACTERS = 4_000_000  # about a million tokens
MAX_FILES = 5000
STDIN = "stdin"


def read_context(paths: Iterable[str | Path] = (), stdin: bytes | str | None = None) -> Context:
    """What is named must be readable, at least in part. What a folder holds need not be, and is listed."""
    reading = _Reading()
    for given in paths:
        if str(given) != "-":
            reading.add_path(_located(given))
        elif not stdin:
            raise Refused("-f - asks for standard input, but nothing came on it.")
    if stdin and stdin.strip():
        reading.add_stdin(stdin)
    return Context(documents=reading.documents, unread=reading.unread)


class _Reading:
    """The context so far, and what is left of its limits."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.unread: list[Unread] = []
        self.read: set[str] = set()
        self.names = {STDIN}
        self.characters = 0

    def add_path(self, path: Path) -> None:
        try:
            if path.is_dir():
                self._add_folder(path)
            else:
                self._add_file(path, self._name(path, path))
        except (OSError, Unreadable) as error:
            raise Refused(f"Cannot read {redact(_printable(str(path)))}: {_why(error)}.") from None

    def add_stdin(self, stdin: bytes | str) -> None:
        try:
            _check_size(len(stdin))
            self._add(STDIN, read_parts(_clean(stdin).encode() if isinstance(stdin, str) else stdin, STDIN))
        except Unreadable as error:
            raise Refused(f"Cannot read standard input: {error}.") from None

    def _add_folder(self, top: Path) -> None:
        from accord.inputs.readers.folders import walk

        reasons = []
        for number, (path, reason) in enumerate(walk(top), 1):
            if number > MAX_FILES:
                raise Unreadable(
                    f"it holds more than the limit of {MAX_FILES:,} files; name those that matter"
                )
            name = self._name(path, top)
            reasons.append(reason or self._try_file(path, name))
            if reasons[-1]:
                self.unread.append(Unread(name=name, reason=reasons[-1]))
        if all(reasons):
            raise Unreadable(f"nothing in it can be read ({some(sorted(set(reasons))) or 'it is empty'})")

    def _try_file(self, path: Path, name: str) -> str:
        try:
            self._add_file(path, name)
        except (OSError, Unreadable) as error:
            return _why(error)
        return ""

    def _add_file(self, path: Path, name: str) -> None:
        if (real := os.path.realpath(path)) not in self.read:
            self._add(name, read_parts(_bytes_of(path), path.name))
            self.read.add(real)
            self.names.add(name)

    def _add(self, name: str, parts: Parts) -> None:
        passages, gaps, size = [], [], self.characters
        for part in parts:
            if isinstance(part, Gap):
                gaps.append(_printable(part.reason))
            elif part.text.strip():
                if (size := size + len(part.text) + len(part.joint)) > MAX_CHARACTERS:
                    limit = f"its limit of {MAX_CHARACTERS:,} characters at {redact(name)}"
                    raise Refused(f"The context passes {limit}. Give the parts that matter.")
                part.text, part.place = _clean(part.text), _printable(part.place)
                passages.append(part)
        if gaps and not passages:
            raise Unreadable(f"it has no readable text: {redact(some(gaps))}")
        if passages:
            passages[0].joint = passages[0].joint.lstrip("\n")
            self.documents.append(Document(name=name, passages=passages))
        self.unread += [Unread(name=name, reason=gap) for gap in (gaps if passages else ["it is empty"])]
        self.characters = size

    def _name(self, path: Path, top: Path) -> str:
        """From the working folder, else from what was named: a home folder's path is no seat's business."""
        full, here = Path(os.path.abspath(path)), Path.cwd()  # noqa: PTH100 (resolve would follow links)
        base = here if full.is_relative_to(here) else Path(os.path.abspath(top)).parent  # noqa: PTH100
        name = _printable(full.relative_to(base).as_posix())
        while name in self.names and base != base.parent:
            base = base.parent
            name = _printable(full.relative_to(base).as_posix())
        return name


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


def _clean(text: str) -> str:
    """One kind of line break, no colour codes, and nothing that a record or a command line could not carry."""
    text = re.sub(r"\x1b\[[\d;]*[mK]", "", re.sub("\r\n?", "\n", text))
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def _printable(name: str) -> str:
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", name)
