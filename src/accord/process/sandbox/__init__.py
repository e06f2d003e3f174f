"""Confining model-written code."""

import shutil
from pathlib import Path

from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.domain.options import SandboxOptions, listed

UNCONFINED = "none"


def grants_of(options: object) -> Grants:
    """Those that the options give: none, unless they are `SandboxOptions`."""
    if not isinstance(options, SandboxOptions):
        return Grants()
    paths = [Path(path).expanduser().absolute() for path in listed(options.allow_paths)]
    for path in paths:
        if not path.exists():
            raise Refused(f"--allow-path names {path}, which does not exist.")
    return Grants(network=options.allow_network, paths=list(map(str, paths)), sandbox=options.sandbox)


def require_sandbox(grants: Grants) -> str:
    """The name of what will confine code. Raises `Refused` if nothing can, unless the user has waived it."""
    if not grants.sandbox:
        return UNCONFINED
    if not shutil.which("bwrap"):
        raise Refused("There is no sandbox on this machine. Install bubblewrap, or pass --no-sandbox.")
    return "bubblewrap"
