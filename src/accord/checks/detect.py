"""The usual checks and formatters of a project, from the files that it has."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from accord.inputs.text import as_text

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
_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


def detect_check(root: Path, start: Path) -> tuple[str, Path] | None:
    """The command and its folder: the nearest one at or above `start` that has a usual check."""
    for folder in (start, *start.parents):
        if folder.is_relative_to(root) and (command := next(Folder(root, folder).tests(), None)):
            return command, folder
    return None


class Folder:
    """One folder of a project. It is only read; nothing in it is run."""

    def __init__(self, root: Path, path: Path) -> None:
        self._path = path
        self._upwards = [place for place in (path, *path.parents) if place.is_relative_to(root)]

    def tests(self) -> Iterator[str]:
        """The likeliest first. A Makefile counts only if nothing else does, since it would run one of the others."""
        found = [*self._node_tests(), *self._compiled_tests(), *self._python_tests()]
        makefile = "\n".join(map(self._text, ("GNUmakefile", "makefile", "Makefile")))
        targets = [name for name in ("test", "check") if re.search(rf"(?m)^{name} *:(?!=)", makefile)]
        yield from found or [f"make {target}" for target in targets[:1]]

    def linters(self) -> Iterator[str]:
        scripts = self._scripts()
        with_tests = re.split(
            r"[\s;&|]+", " ".join(scripts.get(name, "") for name in ("pretest", "test", "posttest"))
        )
        for name in ("lint", "typecheck", "type-check"):
            if name in scripts and name not in with_tests:
                yield f"{self._node_manager()} run {name}"
        if self._uses_ruff():
            yield f"{self._python_runner()}ruff check ."
        if self._has("mypy.ini") or "[tool.mypy]" in self._text("pyproject.toml"):
            named = re.search(
                r"(?m)^(files|packages) *=", self._text("mypy.ini") + self._text("pyproject.toml")
            )
            yield f"{self._python_runner()}mypy{'' if named else ' .'}"

    def formatters(self) -> Iterator[str]:
        scripts = self._scripts()
        writing = (
            name for name in ("format", "fmt", "lint:fix") if "--check" not in scripts.get(name, "--check")
        )
        if script := next(writing, None):
            yield f"{self._node_manager()} run {script}"
        elif '"prettier"' in self._text("package.json"):
            yield "prettier --write ."
        if "[tool.black]" in self._text("pyproject.toml"):
            yield f"{self._python_runner()}black ."
        elif self._uses_ruff():
            yield f"{self._python_runner()}ruff format ."
        yield from ["cargo fmt"] * self._has("Cargo.toml") + ["gofmt -w ."] * self._has("go.mod")

    def setups(self) -> Iterator[str]:
        """What a check needs first and a copy would lack, or hold in a stale form."""
        if self._has("package.json") and not any((up / "node_modules").is_dir() for up in self._upwards):
            if self._node_manager() != "npm":
                yield f"{self._node_manager()} install --frozen-lockfile"
            elif self._has("package-lock.json"):
                yield "npm ci"

    def _node_tests(self) -> Iterator[str]:
        if "no test specified" not in self._scripts().get("test", "no test specified"):
            yield f"{self._node_manager()} test"

    def _compiled_tests(self) -> Iterator[str]:
        if self._has("Cargo.toml"):
            yield "cargo test --no-fail-fast"
        if self._has("go.mod"):
            yield "go test ./..."
        if self._has("pom.xml"):
            yield f"{self._wrapper('mvnw') or 'mvn'} --batch-mode test"
        elif self._has(*_GRADLE_FILES):
            yield f"{self._wrapper('gradlew') or 'gradle'} --no-daemon --continue test"

    def _python_tests(self) -> Iterator[str]:
        if self._path.name in ("tests", "test") and not (self._path / ".git").exists():
            return  # they are run from the folder above
        configured = any(
            self._has(name) and word in self._text(name) for name, word in _PYTEST_SETTINGS.items()
        )
        if "django" in self._text("manage.py").lower() and not configured:
            yield f"{self._python() or 'python3'} manage.py test"
        elif configured or any(any(self._path.glob(pattern)) for pattern in _PYTEST_FILES):
            # `python -m` puts the project on the path, which a bare `pytest` does not.
            yield f"{python} -m pytest -q" if (python := self._python(beside="pytest")) else "pytest -q"

    def _python(self, beside: str = "") -> str | None:
        """The project's own, or else the one on PATH, unless the program `beside` belongs to another."""
        venvs = (up / name / "pyvenv.cfg" for up in self._upwards for name in (".venv", "venv", "env"))
        if self._python_runner() or any(map(Path.exists, venvs)):
            return f"{self._python_runner()}python"
        other = shutil.which(beside) if beside else None
        for name in ("python", "python3"):
            if (found := shutil.which(name)) and (not other or Path(found).parent == Path(other).parent):
                return name
        return None

    def _python_runner(self) -> str:
        tool = self._locking({"uv": "uv.lock", "poetry": "poetry.lock"})
        if not tool and "[tool.poetry]" in self._text("pyproject.toml") and shutil.which("poetry"):
            tool = "poetry"
        return f"{tool} run " if tool else ""

    def _node_manager(self) -> str:
        return self._locking({"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock"}) or "npm"

    def _locking(self, locks: dict[str, str]) -> str | None:
        """The installed tool whose lock file is nearest."""
        used = (tool for up in self._upwards for tool, lock in locks.items() if (up / lock).exists())
        return next(filter(shutil.which, used), None)

    def _wrapper(self, name: str) -> str | None:
        found = (depth for depth, up in enumerate(self._upwards) if (up / name).is_file())
        return next((f"sh {'../' * depth or './'}{name}" for depth in found), None)

    def _uses_ruff(self) -> bool:
        return self._has("ruff.toml", ".ruff.toml") or "[tool.ruff" in self._text("pyproject.toml")

    def _scripts(self) -> dict[str, str]:
        try:
            return {name: str(run) for name, run in json.loads(self._text("package.json"))["scripts"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            return {}

    def _has(self, *names: str) -> bool:
        return any((self._path / name).is_file() for name in names)

    def _text(self, name: str) -> str:
        try:
            return as_text((self._path / name).read_bytes()).lstrip("\ufeff") if self._has(name) else ""
        except OSError:
            return ""
