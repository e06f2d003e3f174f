"""Asking GitHub through the user's own `gh`, so that Accord never holds their token."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from accord.domain.errors import Refused

PATIENCE = 120


def gh(*args: str, folder: Path | None = None) -> bytes:
    """What `gh` printed. Raises `Refused`, in its words, if it is missing or fails."""
    env = {**os.environ, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
    env.pop("GH_FORCE_TTY", None)
    try:
        done = subprocess.run(
            ["gh", *args],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
        )
    except FileNotFoundError:
        raise Refused(
            "Reading from GitHub needs its `gh` command. Install it, then run `gh auth login`."
        ) from None
    except subprocess.TimeoutExpired:
        raise Refused(f"gh gave no answer within {PATIENCE} s.") from None
    if done.returncode:
        raise Refused(
            f"gh failed: {done.stderr.decode(errors='replace').strip()[:1000] or 'it gave no reason'}"
        )
    return done.stdout


def gh_json(*args: str, folder: Path | None = None) -> Any:
    """The same, parsed."""
    try:
        return json.loads(gh(*args, folder=folder))
    except ValueError:
        raise Refused("gh printed something other than JSON. Check that it is GitHub's own CLI.") from None
