"""The accord.toml that `accord init` proposes for a project."""

from pathlib import Path

import tomlkit

from accord.checks.detect import Folder, detect_check


def propose(root: Path, start: Path) -> tuple[Path, str] | None:
    """The folder that the file belongs in, and its text. None where no tests are found."""
    if not (found := detect_check(root, start)):
        return None
    folder = Folder(root, found[1])
    settings = {
        "check": [*folder.tests(), *folder.linters()],
        "setup": " && ".join(folder.setups()),
        "fix": " && ".join(folder.formatters()),
    }
    return found[1], tomlkit.dumps({name: value for name, value in settings.items() if value})
