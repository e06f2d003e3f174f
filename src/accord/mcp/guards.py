"""What a tool's arguments may name. A model writes them, and what it has read may have steered it."""

import os
import re
from pathlib import Path

from accord.config.home import cache_dir
from accord.domain.errors import Refused
from accord.engine.intake import check_text
from accord.screening.secrets import is_secret_file

# No command, address or folder: those come only from the user's own settings.
_WORKER = re.compile(
    r"host|heca|mock|local|oracle|claude|codex|gemini|cursor"
    r"|(claude|codex|gemini|cursor|openai|anthropic|google|openrouter|ollama):(?!.*//)\w[\w.:/+\[\]-]{0,199}"
)


def named_workers(specs: list[str]) -> list[str]:
    if not all(_WORKER.fullmatch(spec.strip()) for spec in specs):
        raise Refused(
            "workers takes claude, codex, gemini or cursor (each with an optional :MODEL), openai:MODEL, "
            "anthropic:MODEL, google:MODEL, openrouter:MODEL, ollama:MODEL, local, oracle, host, heca or mock. "
            "A cmd worker or an endpoint can be named only by the user, in config.toml or ACCORD_WORKERS."
        )
    return specs


def workspace_at(given: str) -> Path:
    check_text("workspace", given)
    named = os.path.expanduser(given)  # noqa: PTH111 (Path's raises for an unknown user)
    folder = Path(os.path.realpath(named))
    if not (named.startswith("/") and os.path.isdir(folder) and folder != folder.parent):  # noqa: PTH112
        raise Refused(
            f"workspace must be the absolute path of the project's folder, and {given[:200]!r} is not."
        )
    if folder.is_relative_to(cache_dir().resolve() / "scratch"):
        raise Refused("That folder is a seat's copy, and a seat starts no run. Answer the brief directly.")
    return folder


def paths_inside(workspace: Path, names: list[str]) -> list[str]:
    """Their real paths. A folder's own links and secret files are left out when it is read."""
    paths = []
    for name in names:
        check_text("file name", name)
        path = Path(os.path.realpath(workspace / name))
        if not (name and path.is_relative_to(workspace)):
            raise Refused(f"{name[:200]!r} is not inside the workspace. Copy it there to use it.")
        if is_secret_file(str(path)):
            raise Refused(f"{name[:200]!r} is a kind of file that holds secrets, so it is not sent.")
        paths.append(str(path))
    return paths
