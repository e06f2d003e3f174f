"""What confined code may touch, in terms that every back end can enforce."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Access = Literal["none", "read", "write"]

_MOST_LINKS = 40


@dataclass
class Policy:
    """The rule for the nearest folder above a path decides. A path under no rule can be read.

    Attributes:
        temporary: The private temporary folder. A back end with mounts also shows it as /tmp.
        rules: Access by real path.
        links: The symbolic links that lead to what is allowed, since they may lie in a hidden folder.
        layers: For a cache, the folder that takes its changes, where the back end has overlays.
    """

    temporary: Path
    rules: dict[Path, Access] = field(default_factory=dict)
    links: dict[Path, str] = field(default_factory=dict)
    layers: dict[Path, Path] = field(default_factory=dict)

    def set(self, path: Path, access: Access) -> None:
        self.rules[Path(os.path.realpath(path))] = access
        self.follow(path)

    def follow(self, path: Path) -> None:
        self.links.update(links_on(path))

    def access(self, real: Path) -> Access:
        return next((self.rules[place] for place in (real, *real.parents) if place in self.rules), "read")

    def changes(self) -> Iterator[tuple[Path, Access]]:
        """The rules for paths that exist and that differ from the folder above, outermost first."""
        for path, access in sorted(self.rules.items()):
            if (access != self.access(path.parent) or path in self.layers) and os.path.lexists(path):
                yield path, access


def links_on(path: Path) -> Iterator[tuple[Path, str]]:
    """Each link that the system follows to reach this path, with its target."""
    here, ahead, followed = "/", list(path.parts[1:]), 0
    while ahead and followed < _MOST_LINKS:
        step = os.path.normpath(f"{here.rstrip('/')}/{ahead.pop(0)}")
        try:
            target = os.readlink(step)  # noqa: PTH115 (a Path would tidy the target)
        except OSError:
            here = step
            continue
        yield Path(step), target
        here, ahead, followed = (
            "/" if target.startswith("/") else here,
            target.split("/") + ahead,
            followed + 1,
        )


def only_allowed(rules: Mapping[Path, Access]) -> dict[Path, Access]:
    """The same rules with no "none", for a sandbox that can only allow. They must start at the root."""
    hidden = {path for path, access in rules.items() if access == "none"}
    above_hidden = {parent for path in hidden for parent in path.parents}
    return {
        part: access
        for path, access in sorted(rules.items())
        if access != "none"
        for part in _around(path, hidden, above_hidden)
    }


def _around(path: Path, hidden: set[Path], above_hidden: set[Path]) -> Iterator[Path]:
    """The largest parts of a folder that hold nothing hidden. A link is judged by where it leads."""
    if path not in above_hidden:
        yield path
        return
    with contextlib.suppress(OSError), os.scandir(path) as entries:
        for entry in entries:
            if not entry.is_symlink() and (child := path / entry.name) not in hidden:
                yield from _around(child, hidden, above_hidden)
