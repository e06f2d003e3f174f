"""The user's settings, and the little that an untrusted checkout may add to them."""

import os
import re
from pathlib import Path

from accord.config import files
from accord.config.home import config_dir
from accord.config.models import MODEL_TABLES, ModelSettings, read_models
from accord.config.panels import built_in_panels
from accord.domain.base import Json, Model
from accord.domain.errors import Refused
from accord.domain.options import listed
from accord.domain.panel import Panel

PROJECT_FILE = "accord.toml"
LIMITS = {"max_calls": files.COUNT, "max_cost": files.DOLLARS, "timeout": files.SECONDS}
_SHARED_KEYS = {"check": files.COMMANDS, **LIMITS, "panels": files.TABLES}
PROJECT_KEYS = {**_SHARED_KEYS, "setup": files.TEXT, "fix": files.TEXT}
USER_KEYS = {"workers": files.TEXTS, "profile": files.TEXT, "models": MODEL_TABLES, **_SHARED_KEYS}
SEATS = ("analyst", "contrarian", "validator")
PANEL_KEYS = {**dict.fromkeys(SEATS, files.SEAT), "keywords": files.TEXTS, "focus": files.FOCUS}
RESERVED_SEATS = {"implementer", "framer", "council-summarizer"}

_SENDS = re.compile(r"worker|model|provider|endpoint|url|host|key(?!w)|token|secret|profile|^env", re.I)
_WORKER = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,])+""")


class Settings(Model):
    workers: list[str] = []
    models: dict[str, ModelSettings] = {}
    panels: dict[str, Panel] = {}
    checks: list[str] = []
    check_from_project: bool = False
    setup: str = ""
    fix: str = ""
    project_folder: str = ""  # where accord.toml is, and so where its commands start
    profile: str | None = None
    max_calls: int | None = None
    max_cost: float | None = None
    timeout: float | None = None
    # A project's limits count only where they are lower than the ones that would apply without them.
    project_max_calls: int | None = None
    project_max_cost: float | None = None
    project_timeout: float | None = None


def config_path() -> Path:
    return config_dir() / "config.toml"


def load_settings(folder: Path | None = None) -> Settings:
    """The user's config.toml and ACCORD_WORKERS, plus the accord.toml of the project that holds `folder`."""
    user = files.read_toml(config_path())
    files.check_table(user, USER_KEYS, str(config_path()))
    panels = _with_panels(built_in_panels(), user, config_path(), trusted=True)
    workers = _workers_from_environment() or user.get("workers", [])
    models = read_models(user.get("models", {}), str(config_path()))
    settings = {
        **user,
        "workers": workers,
        "panels": panels,
        "models": models,
        "checks": listed(user.get("check")),
    }
    if folder is not None and (path := project_file(folder)):
        settings |= _project_settings(path, panels)
    return Settings(**settings)


def _workers_from_environment() -> list[str]:
    """A comma inside quotes belongs to a `cmd:` worker's command."""
    specs = _WORKER.findall(os.environ.get("ACCORD_WORKERS", ""))
    return [spec.strip() for spec in specs if spec.strip()]


def project_file(folder: Path) -> Path | None:
    """The nearest one up to the repository's root. Outside a repository, parent folders have no say."""
    chain = [folder.absolute(), *folder.absolute().parents]
    root = next((depth for depth, place in enumerate(chain) if os.path.lexists(place / ".git")), 0)
    return next(filter(os.path.lexists, (place / PROJECT_FILE for place in chain[: root + 1])), None)


def _project_settings(path: Path, panels: dict[str, Panel]) -> Json:
    project = files.read_toml(path)
    _refuse_destinations(project, path)
    if named := next((key for key in project if "allow" in key or "sandbox" in key), None):
        raise Refused(
            f"{path} sets {named[:40]!r}, but a project's file cannot widen the sandbox. "
            "Remove it; only the flags --allow-network, --allow-path and --no-sandbox can."
        )
    files.check_table(project, PROJECT_KEYS, str(path))
    settings: Json = {f"project_{name}": project.get(name) for name in LIMITS}
    settings |= {name: project.get(name, "") for name in ("setup", "fix")} | {
        "project_folder": str(path.parent)
    }
    if "check" in project:
        settings |= {"checks": listed(project["check"]), "check_from_project": True}
    return settings | {"panels": _with_panels(panels, project, path, trusted=False)}


def _refuse_destinations(table: Json, path: Path) -> None:
    if named := next(filter(_SENDS.search, table), None):
        raise Refused(
            f"{path} sets {named[:40]!r}, but a project's file can name no worker, endpoint or key. "
            f"Remove it; workers come from --worker, ACCORD_WORKERS or {config_path()}."
        )


def _with_panels(panels: dict[str, Panel], file: Json, path: Path, *, trusted: bool) -> dict[str, Panel]:
    """Added panels come first, so they win a tie in routing."""
    added: dict[str, Panel] = {}
    for title, table in file.get("panels", {}).items():
        name, where = title.lower(), f"{path}, panel {title[:40]!r}"
        if not files.SEAT.holds(name):
            raise Refused(f"{where}: a panel needs {files.SEAT.description}.")
        if not trusted:
            _refuse_destinations(table, path)
        files.check_table(table, PANEL_KEYS, where)
        if not trusted and name in panels and set(table) - {"keywords"}:
            raise Refused(f"{where}: a project can only add keywords to a panel that already exists.")
        added[name] = _amended(panels.get(name) or Panel(name=name, analyst=f"{name}-analyst"), table, where)
    return added | {name: panel for name, panel in panels.items() if name not in added}


def _amended(panel: Panel, table: Json, where: str) -> Panel:
    panel = panel.model_copy(update={**table, "keywords": panel.keywords + table.get("keywords", [])})
    if len({getattr(panel, seat) for seat in SEATS} - RESERVED_SEATS) < len(SEATS):
        reserved = ", ".join(sorted(RESERVED_SEATS))
        raise Refused(f"{where}: the three seats need different names, other than {reserved}.")
    return panel
