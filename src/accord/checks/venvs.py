"""Python environments that lie outside the tree, and that a copy needs its own copy of."""

import base64
import contextlib
import hashlib
import os
import shutil
import tomllib
from pathlib import Path

import platformdirs

from accord.checks.retarget import Moves, aliases
from accord.domain.base import Json


def active_venv(root: Path, setup: str, *, poetry: bool) -> Path | None:
    """The active one, if the project is installed in it or something may be installed in it during a run."""
    named = os.environ.get("UV_PROJECT_ENVIRONMENT") or os.environ.get("VIRTUAL_ENV")
    venv = root / (named or Path(shutil.which("python") or "/").parent.parent)
    if not (venv / "pyvenv.cfg").exists() or any(venv.is_relative_to(alias) for alias in aliases(root)):
        return None
    # One that is merely on PATH may be large and have nothing to do with the project.
    if (named and (setup or poetry)) or "pip" in setup:
        return venv
    records = [file.read_bytes() for file in venv.glob("lib/*/site-packages/*.dist-info/direct_url.json")]
    elsewhere = Moves(dict.fromkeys(aliases(root), Path("/copy")))
    return venv if any(elsewhere.in_bytes(r) != r for r in records) else None


def poetry_venv(project: Path) -> Path | None:
    """Poetry names it after a hash of the project's path, so it would not find it from a copy."""
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(project.resolve())).digest()).decode()[:8]
    folder = _poetry_venvs()
    found = sorted(folder.glob(f"*-{digest}-py*"), key=lambda venv: venv.stat().st_mtime)
    chosen = _toml(folder / "envs.toml")
    used = [
        v for v in found if v.name.endswith(f"-py{chosen.get(v.name.rpartition('-py')[0], {}).get('minor')}")
    ]
    return next(reversed(used or found), None)


def _poetry_venvs() -> Path:
    folder = os.environ.get("POETRY_CONFIG_DIR") or platformdirs.user_config_path("pypoetry")
    settings = _toml(Path(folder, "config.toml"))
    cache = (
        os.environ.get("POETRY_CACHE_DIR")
        or settings.get("cache-dir")
        or platformdirs.user_cache_dir("pypoetry")
    )
    named = os.environ.get("POETRY_VIRTUALENVS_PATH") or settings.get("virtualenvs", {}).get("path")
    return Path((named or "{cache-dir}/virtualenvs").replace("{cache-dir}", cache)).expanduser()


def _toml(file: Path) -> Json:
    with contextlib.suppress(OSError, ValueError):
        return tomllib.loads(file.read_text())
    return {}
