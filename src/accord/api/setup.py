"""The verbs `init` and `info`."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import tomlkit

from accord import __version__
from accord.checks.proposal import propose
from accord.config.files import read_toml
from accord.config.home import cache_dir
from accord.config.private import write_private
from accord.config.settings import PROJECT_FILE, config_path, load_settings, project_file
from accord.domain.base import Model
from accord.domain.errors import Refused, StorageError
from accord.domain.options import listed
from accord.domain.panel import Panel
from accord.engine.verbs import blocking
from accord.process.git import find_root
from accord.record.ledger import ledger_path
from accord.record.seal import key_path, public_key, signing_key
from accord.screening.secrets import MASK
from accord.workers.discovery import HOW_TO_GET_ONE, discover
from accord.workers.masking import mask_spec
from accord.workers.specs import KINDS, build_worker

TEMPLATE = """\
# Accord's settings. Flags and ACCORD_WORKERS override them.

# Who fills the seats, strongest first. With none, Accord takes the first one that it finds.
workers = []

# Caps for one run, in place of each protocol's own.
# max_calls = 40
# max_cost = 3.00

# Seconds that one call may take.
# timeout = 300
"""


class Setup(Model):
    kind: Literal["init"] = "init"
    status: Literal["done"] = "done"
    reason: str
    config: str
    workers: list[str]
    public_key: str | None
    project_file: str | None = None  # the accord.toml that is proposed, if the project has none
    proposal: str = ""
    written: bool = False


class Info(Model):
    kind: Literal["info"] = "info"
    status: Literal["done"] = "done"
    version: str
    paths: dict[str, str]
    public_key: str | None  # None before the first run
    workers: list[str]  # those named in settings
    worker_kinds: list[str]
    limits: dict[str, float | None]  # those set by the user; None leaves each protocol's own
    panels: list[Panel]


async def init_async(workers: Sequence[str] | None = None, *, write: bool = False) -> Setup:
    """Make the signing key, and save the given workers, or else the first one found. Other settings are kept.

    In a project without an accord.toml, the result also proposes one, with its checks, setup and formatter.

    Args:
        workers: Who is to fill the seats, strongest first.
        write: Save the proposed accord.toml in the project.
    """
    chosen, how = [_lasting(spec) for spec in listed(workers)], ""
    load_settings()
    saved = read_toml(config_path()).get("workers", [])
    if not chosen and not saved and (found := await discover()):
        chosen, how = [found.spec], f" ({found.how})"
    if chosen or not config_path().exists():
        _save(chosen)
    signing_key()
    names = [mask_spec(spec) for spec in chosen or saved]
    said = (
        f"{'Saved' if chosen else 'Kept'} as workers: {', '.join(names)}{how}." if names else HOW_TO_GET_ONE
    )
    setup = Setup(reason=said, config=str(config_path()), workers=names, public_key=public_key())
    if proposed := _proposed(Path.cwd()):
        file, setup.proposal = proposed
        setup.project_file, setup.written = str(file), write
        if write:
            _create(file, setup.proposal)
    elif write:
        raise Refused(
            f"There is nothing to write: no project with tests and without an {PROJECT_FILE} is here."
        )
    return setup


init = blocking(init_async)


def info() -> Info:
    """The version, the paths and the settings that apply in this folder. Contacts nothing and writes nothing."""
    settings = load_settings(Path.cwd())
    paths = {
        "config": config_path(),
        "ledger": ledger_path(),
        "signing_key": key_path(),
        "cache": cache_dir(),
    }
    return Info(
        version=__version__,
        paths={name: str(path) for name, path in paths.items()},
        public_key=public_key(),
        workers=[mask_spec(spec) for spec in settings.workers],
        worker_kinds=[form for _, form in KINDS.values()],
        limits={name: getattr(settings, name) for name in ("max_calls", "max_cost", "timeout")},
        panels=list(settings.panels.values()),
    )


def _proposed(folder: Path) -> tuple[Path, str] | None:
    root = find_root(folder) if shutil.which("git") else None
    if not root or project_file(folder) or not (proposed := propose(root, folder)):
        return None
    return proposed[0] / PROJECT_FILE, proposed[1]


def _create(file: Path, text: str) -> None:
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(text)
    except OSError as error:
        raise StorageError(f"Cannot write {file}: {error.strerror}.") from error


def _lasting(spec: str) -> str:
    """The spec as it will work from any folder. Only the user can read the file, so it may keep a credential."""
    name = build_worker(spec).info.name
    return spec.strip() if MASK in name else name


def _save(workers: list[str]) -> None:
    path = config_path().resolve()  # a link into the user's dotfiles stays a link
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else TEMPLATE
        document = tomlkit.parse(text)
        document["workers"] = workers
        write_private(path, document.as_string().encode())
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. ACCORD_HOME names another home."
        ) from error
