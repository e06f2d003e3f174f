"""A seat's copy of the tree, as a model may see and change it."""

import io
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

from accord.inputs.text import LETTER_FOR_BYTE
from accord.process.git import git, names
from accord.screening.secrets import MASK, is_secret_file, redact

MAX_FILE_BYTES = 4 * 1024 * 1024
_BOM = "\ufeff"
_NOT_SOURCE = {"node_modules", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"}
# A byte that is not UTF-8 is shown as Windows-1252 would read it, and that letter is stored as the byte again.
_BYTE_FOR_LETTER = {letter: chr(byte) for byte, letter in LETTER_FOR_BYTE.items()}


class FileRefused(Exception):
    """The message is for the model, so that it can try something else."""


class Files:
    """No path leaves the copy, enters `.git` or reaches a secret or ignored file, by its name or through a link."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        # Listed before the model can act, so that no edit of a .gitignore changes what it may see.
        self._ignored = _outside_the_tree(self.root)

    def locate(self, name: str) -> Path:
        written = self.root / name
        path = Path(os.path.realpath(written))
        # At a loop of links `realpath` gives up, and leaves the rest of the path unresolved.
        if not path.is_relative_to(self.root) or any(step.is_symlink() for step in (path, *path.parents)):
            raise FileRefused("That path is outside the workspace. Give paths relative to its root.")
        for seen in (path.relative_to(self.root), Path(os.path.relpath(written, self.root))):
            if ".git" in map(str.casefold, seen.parts):
                raise FileRefused("The .git folder is not available.")
            if is_secret_file(seen.as_posix()):
                raise FileRefused("That file may hold secrets, so it is not available.")
            if any(map(self._is_ignored, (seen, *seen.parents))):
                raise FileRefused("Git ignores that path, so it is not available.")
        return path

    def _is_ignored(self, relative: Path) -> bool:
        return relative.as_posix().casefold() in self._ignored

    def walk(self, name: str) -> Iterator[str]:
        """The files at or below a path, upper levels first, without dependencies and caches."""
        queue = [self.locate(name)]
        if not queue[0].exists():
            raise FileRefused("There is no such file or folder.")
        for path in queue:
            relative = path.relative_to(self.root).as_posix()
            if self._is_ignored(Path(relative)):
                continue
            if path.is_symlink() or not path.is_dir():
                if not is_secret_file(relative):
                    yield relative
            elif path is queue[0] or not (path.name in _NOT_SOURCE or (path / "pyvenv.cfg").exists()):
                queue += sorted(child for child in path.iterdir() if child.name.casefold() != ".git")

    def read(self, name: str) -> str:
        """With Unix line ends, and without the credentials in it."""
        return redact(self.unredacted(name))

    def unredacted(self, name: str) -> str:
        return _shown(self._raw(name).removeprefix(_BOM))

    def _raw(self, name: str) -> str:
        """Bytes that are not UTF-8 become surrogates, so that they survive an edit."""
        path = self.locate(name)
        if not path.is_file():
            raise FileRefused("There is no such file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FileRefused(f"That file is over the limit of {MAX_FILE_BYTES >> 20} MB.")
        data = path.read_bytes()
        if b"\0" in data:
            raise FileRefused("That file is binary.")
        return data.decode(errors="surrogateescape")

    def replace(self, name: str, old: str, new: str) -> None:
        """Replace the one place that holds `old`, whichever line ends it has."""
        text = self._raw(name)
        pattern = "".join(map(_pattern_for, old.replace("\r\n", "\n")))
        places = re.finditer(pattern, text)
        if not (place := next(places, None)):
            raise FileRefused("`old` is not in that file. Read it again, and copy the text exactly.")
        if next(places, None):
            raise FileRefused("`old` is in that file more than once. Include the lines around it.")
        self._store(name, text, text[: place.start()] + _like(text, new, place[0]) + text[place.end() :])

    def rewrite(self, name: str, new: str) -> None:
        """Create a file, or replace all of one, keeping its line ends, byte-order mark and mode."""
        text = self._raw(name) if self.locate(name).exists() else ""
        mark, body = (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
        self._store(name, text, mark + (_like(body, new.removeprefix(_BOM), body) if text else new))

    def delete(self, name: str) -> None:
        self.locate(name)
        written = self.root / name
        (self.locate(str(written.parent)) / written.name).unlink()  # a link goes, not its target

    def _store(self, name: str, before: str, after: str) -> None:
        if after.count(MASK) > before.count(MASK) and redact(before) != before:
            raise FileRefused(f"{MASK} stands for a value that you cannot see. Edit around it.")
        data = after.encode(errors="surrogateescape")
        path = self.locate(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def _outside_the_tree(root: Path) -> set[str]:
    """A copy's repository holds the project's tree. What lies beside that was copied only for the check to use."""
    if not (root / ".git/index").is_file():
        return set()
    listed = git(
        root, "ls-files", "-z", "--others", "--directory", env={"GIT_DIR": ".git", "GIT_WORK_TREE": "."}
    )
    return {path.rstrip("/").casefold() for path in names(listed)}


def _shown(raw: str) -> str:
    return (
        raw.replace("\r\n", "\n") if raw.isascii() else raw.replace("\r\n", "\n").translate(LETTER_FOR_BYTE)
    )


def _pattern_for(char: str) -> str:
    if char == "\n":
        return r"\r?\n"
    return f"[{char}{_BYTE_FOR_LETTER[char]}]" if char in _BYTE_FOR_LETTER else re.escape(char)


def _like(text: str, new: str, replaced: str) -> str:
    """`new` as the file would hold it. A line that the model left as it was shown keeps its very bytes."""
    originals: dict[str, deque[str]] = defaultdict(deque)
    for line in _lines(replaced):
        originals[_shown(line)].append(line)
    ending = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
    wide = {char for char in set(text) if not char.isascii()}
    legacy = bool(wide) and all(ord(char) in LETTER_FOR_BYTE for char in wide)
    strays = {
        letter: byte for letter, byte in _BYTE_FOR_LETTER.items() if byte in wide and letter not in wide
    }
    as_bytes = str.maketrans(_BYTE_FOR_LETTER if legacy else strays)

    def stored(line: str) -> str:
        if originals.get(line):
            return originals[line].popleft()
        if legacy and (
            foreign := next((c for c in line if not c.isascii() and c not in _BYTE_FOR_LETTER), "")
        ):
            raise FileRefused(f"That file is not UTF-8, and cannot hold {foreign!r}. Write it as an escape.")
        return line.translate(as_bytes).replace("\n", ending)

    return "".join(map(stored, _lines(new.replace("\r\n", "\n"))))


def _lines(text: str) -> list[str]:
    return list(io.StringIO(text, newline="\n"))
