"""Confining model-written code: choosing a back end that works on this machine, and wrapping a command in it."""

import functools
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.domain.options import SandboxOptions, listed
from accord.process.sandbox import bubblewrap, landlock, seatbelt
from accord.process.sandbox.policy import Policy
from accord.process.scratch import scratch_folder

UNCONFINED = "none"
CHOICE = "ACCORD_SANDBOX"
BACK_ENDS = (
    ("sandbox-exec",) if sys.platform == "darwin" else ("bubblewrap", "landlock+namespaces", "landlock")
)


@dataclass(frozen=True)
class BackEnd:
    name: str
    program: str = ""
    overlays: bool = False  # whether it can show a cache as writable and keep the changes elsewhere

    def command(self, policy: Policy, *, network: bool) -> list[str]:
        """The words to put before a command, whose program is given by its full path."""
        if self.name == UNCONFINED:
            return []
        if self.name == "bubblewrap":
            return bubblewrap.command(self.program, policy, network=network)
        if self.name == "sandbox-exec":
            return seatbelt.command(policy, network=network)
        return landlock.command(policy, network=network, namespaces=self.name != "landlock")


def grants_of(options: object) -> Grants:
    """Those that the options give: none, unless they are `SandboxOptions`."""
    if not isinstance(options, SandboxOptions):
        return Grants()
    typed = [os.fspath(path) for path in listed(options.allow_paths)]
    if not all(map(str.strip, typed)):  # an unset shell variable would otherwise grant the working folder
        raise Refused("--allow-path is empty. Name a file or folder.")
    paths = [Path(os.path.expanduser(path)).absolute() for path in typed]  # noqa: PTH111 (Path's can raise)
    for path in paths:
        if not path.exists():
            raise Refused(f"--allow-path names {path}, which does not exist.")
    return Grants(network=options.allow_network, paths=list(map(str, paths)), sandbox=options.sandbox)


def require_sandbox(grants: Grants) -> str:
    """The name of what will confine code. Raises `Refused` if nothing can, unless the user has waived it."""
    return back_end(grants).name


def has_own_loopback(name: str) -> bool:
    """Whether two commands can listen on one port at once, as long as neither is given the network."""
    return name in ("bubblewrap", "landlock+namespaces")


def back_end(grants: Grants) -> BackEnd:
    if not grants.sandbox:
        return BackEnd(UNCONFINED)
    if (chosen := os.environ.get(CHOICE)) and chosen not in BACK_ENDS:
        raise Refused(f"{CHOICE} must be one of: {', '.join(BACK_ENDS)}.")
    faults = []
    for name in [chosen] if chosen else BACK_ENDS:
        found = _tried(BackEnd(name, shutil.which("bwrap") or ""))
        if isinstance(found, BackEnd):
            return found
        faults.append(f"{name}: {found}")
    raise Refused(
        f"No sandbox works on this machine ({'; '.join(faults)}). On Linux, install bubblewrap. "
        "Or pass --no-sandbox, to run model-written code with all of your own access."
    )


@functools.cache
def _tried(back_end: BackEnd) -> BackEnd | str:
    """The back end with what it can do, or why it does not work. Only running it tells."""
    if back_end.name == "bubblewrap" and not back_end.program:
        return "not installed"
    with scratch_folder("probe") as folder:
        if back_end.name == "bubblewrap":
            for part in ("cache", "files", "work"):
                (folder / part).mkdir()
            if not _fault(
                back_end, Policy(folder, {folder / "cache": "read"}, layers={folder / "cache": folder})
            ):
                return replace(back_end, overlays=True)
        return _fault(back_end, Policy(folder)) or back_end


def _fault(back_end: BackEnd, policy: Policy) -> str:
    command = [*back_end.command(policy, network=False), "/bin/sh", "-c", ":"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)[-200:]
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return (said or f"exit code {done.returncode}") if done.returncode else ""
