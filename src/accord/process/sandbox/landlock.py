"""Confinement by Landlock, which needs no program and no privilege. It can only list what is allowed."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from accord.process.sandbox.policy import Access, Policy

_LAUNCHER = Path(__file__).with_name("landlock_launcher.py")
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")


def command(policy: Policy, *, network: bool, namespaces: bool) -> list[str]:
    """Without namespaces there is no private loopback, so to close the network is to refuse all TCP."""
    rules: dict[Path, Access] = {Path("/"): "read", Path("/dev"): "none", **dict(policy.changes())}
    rules |= dict.fromkeys((Path("/dev", name) for name in _DEVICES), "write")
    hidden = {path for path, access in rules.items() if access == "none"}
    above_hidden = {parent for path in hidden for parent in path.parents}
    allowed = [
        f"{access}:{part}"
        for path, access in rules.items()
        if access != "none"
        for part in _around(path, hidden, above_hidden)
    ]
    modes = ["namespaces" if namespaces else "plain", "online" if network else "offline"]
    return [sys.executable, "-I", "-S", str(_LAUNCHER), *modes, *allowed, "--"]


def _around(path: Path, hidden: set[Path], above_hidden: set[Path]) -> Iterator[Path]:
    """The largest parts of a folder that hold nothing hidden. A link is judged by where it leads."""
    if path not in above_hidden:
        yield path
        return
    with contextlib.suppress(OSError), os.scandir(path) as entries:
        for entry in entries:
            if not entry.is_symlink() and (child := path / entry.name) not in hidden:
                yield from _around(child, hidden, above_hidden)
