"""A seat's copy of the tree, as a model may see and change it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from accord.screening.secrets import MASK, is_secret_file, redact

MAX_FILE_BYTES = 4 * 1024 * 1024
_BOM = "\ufeff"
_NOT_SOURCE = {"node_modules", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"}


class FileRefused(Exception):
    """The message is for the model, so that it can try something else."""


class Files:
    """No path leaves the copy, enters `.git` or reaches a secret file, by its name or through a link."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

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
        return path

    def walk(self, name: str) -> Iterator[str]:
        """The files at or below a path, upper levels first, without dependencies and caches."""
        queue = [self.locate(name)]
        if not queue[0].exists():
            raise FileRefused("There is no such file or folder.")
        for path in queue:
            relative = path.relative_to(self.root).as_posix()
            if path.is_symlink() or not path.is_dir():
                if not is_secret_file(relative):
                    yield relative
            elif path is queue[0] or not (path.name in _NOT_SOURCE or (path / "pyvenv.cfg").exists()):
                queue += sorted(child for child in path.iterdir() if child.name.casefold() != ".git")

    def read(self, name: str) -> str:
        """With Unix line ends, and without the credentials in it."""
        return redact(self.raw(name).removeprefix(_BOM).replace("\r\n", "\n"))

    def raw(self, name: str) -> str:
        """Bytes that are not UTF-8 become surrogates, so that they survive an edit elsewhere in the file."""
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
        text = self.raw(name)
        pattern = r"\r?\n".join(map(re.escape, old.replace("\r\n", "\n").split("\n")))
        places = re.finditer(pattern, text)
        if not (place := next(places, None)):
            raise FileRefused("`old` is not in that file. Read it again, and copy the text exactly.")
        if next(places, None):
            raise FileRefused("`old` is in that file more than once. Include the lines around it.")
        self._store(name, text, text[: place.start()] + _like(text, new) + text[place.end() :])

    def rewrite(self, name: str, new: str) -> None:
        """Create a file, or replace all of one, keeping its line ends, byte-order mark and mode."""
        text = self.raw(name) if self.locate(name).exists() else ""
        mark = _BOM if text.startswith(_BOM) else ""
        self._store(name, text, mark + (_like(text, new.removeprefix(_BOM)) if text else new))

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


def _like(text: str, new: str) -> str:
    """`new`, with the line ends that most of `text` has."""
    new = new.replace("\r\n", "\n")
    return new.replace("\n", "\r\n") if text.count("\r\n") * 2 > text.count("\n") else new
