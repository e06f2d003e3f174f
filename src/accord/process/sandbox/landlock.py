"""Confinement by Landlock, which needs no program and no privilege. It can only list what is allowed."""

import sys
from pathlib import Path

from accord.process.sandbox.policy import Access, Policy, only_allowed

_LAUNCHER = Path(__file__).with_name("landlock_launcher.py")
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")


def command(policy: Policy, *, network: bool, namespaces: bool) -> list[str]:
    """Without namespaces there is no private loopback, so to close the network is to refuse all TCP."""
    rules: dict[Path, Access] = {Path("/"): "read", Path("/dev"): "none", **dict(policy.changes())}
    rules |= dict.fromkeys((Path("/dev", name) for name in _DEVICES), "write")
    allowed = [f"{access}:{path}" for path, access in only_allowed(rules).items()]
    modes = ["namespaces" if namespaces else "plain", "online" if network else "offline"]
    return [sys.executable, "-I", "-S", str(_LAUNCHER), *modes, *allowed, "--"]
