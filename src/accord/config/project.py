"""Which repository a folder belongs to, found without starting git."""

import os
from pathlib import Path


def current_project() -> str:
    """The top of the working tree that holds the current folder, or "" outside any."""
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return ""
    top = next((folder for folder in (here, *here.parents) if os.path.lexists(folder / ".git")), "")
    return str(top).encode(errors="replace").decode()
