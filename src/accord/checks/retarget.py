"""Making what points at the user's tree point at the copy instead."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

# Where installers write absolute paths: editable installs, launchers and their records.
POINTERS = re.compile(
    r"(\.pth|\.egg-link|/direct_url\.json|/pyvenv\.cfg|/\.modules\.yaml"
    r"|/_+(editable_[^/]*|[^/]*_editable[^/]*)\.py|/site-packages/_[^/]*\.py|/\.?bin/[^/]+)$"
)
MAX_REWRITTEN = 1024 * 1024

_SHEBANG_WITH_SPACE = b"#!/bin/sh\n'''exec' \"%s\" \"$0\" \"$@\"\n' '''"


class Moves:
    """Folders of the user's, each with the folder that stands in for it."""

    def __init__(self, moves: Mapping[Path, Path]) -> None:
        self._to: dict[bytes, bytes] = {}
        for old, new in moves.items():
            self._to[b"file://" + quote(os.fsencode(old)).encode()] = (
                b"file://" + quote(os.fsencode(new)).encode()
            )
            # A stand-in may lie inside what it stands for, when Accord's home is in the project.
            self._to |= {os.fsencode(old): os.fsencode(new), os.fsencode(new): os.fsencode(new)}
        either = b"|".join(map(re.escape, sorted(self._to, key=len, reverse=True)))
        self._pattern = re.compile(rb"(?<![\w./-])(?:%s)(?![\w.-])" % either)

    def in_bytes(self, data: bytes) -> bytes:
        return self._pattern.sub(lambda found: self._to[found[0]], data)

    def in_text(self, text: str) -> str:
        return os.fsdecode(self.in_bytes(os.fsencode(text)))

    def in_file(self, data: bytes) -> bytes:
        if b"\0" in data or not any(old in data for old in self._to):
            return data
        first, newline, rest = self.in_bytes(data).partition(b"\n")
        if first.startswith(b"#!") and b" " in first and re.search(rb"/python[\d.]*$", first):
            first = _SHEBANG_WITH_SPACE % first[2:]  # as pip writes it, since the kernel splits at a space
        return first + newline + rest

    def link(self, link: Path, root: Path) -> str:
        """Where the copy of a link below `root` should point."""
        target = str(link.readlink())
        whole = os.path.normpath(link.parent / target)
        if not target.startswith("/") and Path(whole).is_relative_to(root):
            return target
        for path in (whole, str(Path(whole).parent.resolve() / Path(whole).name)):
            if (moved := self.in_text(path)) != path:
                return moved
        return whole


def aliases(root: Path) -> list[Path]:
    """`root`, and its name by way of the link through which the user's shell reached it."""
    logical = Path(os.environ.get("PWD") or root)
    return [root, *(path for path in (logical, *logical.parents) if path != root and path.resolve() == root)]
