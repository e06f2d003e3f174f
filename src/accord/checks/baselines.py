"""The check's result on the untouched tree, remembered so that a second run need not wait for it."""

import contextlib
import hashlib
import shutil
import time
from pathlib import Path

from accord import __version__
from accord.config.home import cache_dir
from accord.config.private import write_private
from accord.domain.checks import Check, CheckRun

# A fingerprint cannot see a database or the network.
FRESH_SECONDS = 3600


def baseline_file(tree: str, check: Check, fingerprint: str) -> Path:
    key = hashlib.sha256(f"{__version__} {tree} {check.model_dump_json()} {fingerprint}".encode())
    return cache_dir() / "baselines" / f"{key.hexdigest()}.json"


def forget_baselines() -> None:
    shutil.rmtree(cache_dir() / "baselines", ignore_errors=True)


def cached_baseline(file: Path) -> CheckRun | None:
    for stored in file.parent.glob("*.json"):
        with contextlib.suppress(OSError):
            if time.time() - stored.stat().st_mtime > FRESH_SECONDS:
                stored.unlink()
    try:
        return CheckRun.model_validate_json(file.read_bytes()).model_copy(update={"cached": True})
    except (OSError, ValueError):
        return None


def cache_baseline(file: Path, run: CheckRun) -> None:
    """A failure is not kept: once the user had mended its cause, any patch would look like a fix."""
    if run.green:
        with contextlib.suppress(OSError):
            write_private(file, run.model_dump_json().encode())
