"""The usual check of a project that names none."""

import json
import re
import shutil
from pathlib import Path

_PYTEST_SETTINGS = {
    "pytest.ini": "",
    "conftest.py": "",
    "pyproject.toml": "pytest",
    "setup.cfg": "pytest",
    "tox.ini": "pytest",
}
_PYTEST_FILES = (
    "test_*.py",
    "*_test.py",
    "test*/test_*.py",
    "test*/*_test.py",
    "test*/*/test_*.py",
    "*/tests/test_*.py",
)


def detect_check(root: Path, start: Path) -> tuple[str, Path] | None:
    """The command and its folder: the nearest one at or above `start` that has a usual check."""
    for folder in (start, *start.parents):
        if folder.is_relative_to(root) and (command := _check_in(folder, root)):
            return command, folder
    return None


def _check_in(folder: Path, root: Path) -> str | None:
    if _has_test_script(folder):
        lock = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock"}
        own = (tool for tool, name in lock.items() if (folder / name).exists() and shutil.which(tool))
        return f"{next(own, 'npm')} test"
    if (folder / "Cargo.toml").is_file():
        return "cargo test --no-fail-fast"
    if (folder / "go.mod").is_file():
        return "go test ./..."
    if _has_pytest(folder):
        return _pytest(folder, root)
    makefile = "\n".join(_text(folder / name) for name in ("GNUmakefile", "makefile", "Makefile"))
    targets = (name for name in ("test", "check") if re.search(rf"^{name} *:(?!=)", makefile, re.MULTILINE))
    return next((f"make {target}" for target in targets), None)


def _has_test_script(folder: Path) -> bool:
    try:
        return "no test specified" not in json.loads(_text(folder / "package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError):
        return False


def _has_pytest(folder: Path) -> bool:
    if folder.name in ("tests", "test") and not (folder / ".git").exists():
        return False  # they are run from the folder above
    configured = (
        (folder / name).is_file() and word in _text(folder / name) for name, word in _PYTEST_SETTINGS.items()
    )
    return any(configured) or any(any(folder.glob(pattern)) for pattern in _PYTEST_FILES)


def _pytest(folder: Path, root: Path) -> str:
    """`python -m` puts the project on the path, which a bare `pytest` does not."""
    places = [place for place in (folder, *folder.parents) if place.is_relative_to(root)]
    if shutil.which("uv") and any((place / "uv.lock").exists() for place in places):
        return "uv run python -m pytest -q"
    if any((place / name / "pyvenv.cfg").exists() for place in places for name in (".venv", "venv", "env")):
        return "python -m pytest -q"
    pytest = shutil.which("pytest")
    pythons = [
        name
        for name in ("python", "python3")
        if (found := shutil.which(name)) and (not pytest or Path(found).parent == Path(pytest).parent)
    ]
    return f"{pythons[0]} -m pytest -q" if pythons else "pytest -q"


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
