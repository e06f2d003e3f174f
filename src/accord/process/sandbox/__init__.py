"""Confining model-written code."""

import shutil

from accord.domain.errors import Refused
from accord.domain.grants import Grants

UNCONFINED = "none"


def require_sandbox(grants: Grants) -> str:
    """The name of what will confine code. Raises `Refused` if nothing can, unless the user has waived it."""
    if not grants.sandbox:
        return UNCONFINED
    if not shutil.which("bwrap"):
        raise Refused("There is no sandbox on this machine. Install bubblewrap, or pass --no-sandbox.")
    return "bubblewrap"
