"""Which commands a run uses: those from flags, or else from settings, or else those that are detected."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from accord.checks.detect import detect_check
from accord.config.settings import PROJECT_FILE, Settings
from accord.domain.checks import Check
from accord.domain.errors import Refused


def choose_check(
    root: Path,
    folder: Path,
    settings: Settings,
    commands: Sequence[str] = (),
    setup: str | None = None,
    fix: str | None = None,
) -> tuple[Check | None, str]:
    """The check, and where its commands came from if not from flags. An empty `setup` or `fix` means none."""
    if not all(command.strip() for command in commands):
        raise Refused("The --check command is empty.")
    project = Path(settings.project_folder).resolve() if settings.project_folder else folder
    origin = ""
    if not commands and (commands := settings.checks):
        origin = f"from {PROJECT_FILE}" if settings.check_from_project else "from your config.toml"
        folder = project if settings.check_from_project else folder
    elif not commands and (found := detect_check(root, folder)):
        commands, folder, origin = [found[0]], found[1], "detected"
    if not commands:
        if setup or fix:
            flag = "--setup" if setup else "--fix"
            raise Refused(f"{flag} prepares for a check, and none was found. Give one with --check.")
        return None, origin
    first, *others = dict.fromkeys(commands)
    check = Check(
        command=first,
        others=others,
        folder="/".join(folder.relative_to(root).parts),
        setup=_from(project, folder, settings.setup) if setup is None else setup,
        setup_online=setup is not None or not settings.setup,
        fix=_from(project, folder, settings.fix) if fix is None else fix,
    )
    return check, origin


def _from(project: Path, folder: Path, command: str) -> str:
    """A command of accord.toml starts beside that file, wherever the check does."""
    elsewhere = command and project != folder
    return f"cd {shlex.quote(os.path.relpath(project, folder))} || exit\n{command}" if elsewhere else command
