"""Which files are tests, and which decide how the tests are run."""

import configparser
import json
import posixpath
import re
import shlex
import tomllib
from typing import NamedTuple

_TEST_PATH = re.compile(
    r"(^|/)([Tt]ests?|e2e|test[_-]?data|fixtures|__(tests|snapshots|mocks|fixtures)__|(unit|integration)[_-]?tests?)/"
    r"|(^|/)(tests?[_-][^/]*|tests?\.\w+|conftest\.py|[^/]*[._-](tests?|test-d)\.\w+|[^/]*[a-z]Tests?\.\w+)$"
    r"|(^|/)spec/(?!.*\.py$)|[._-]spec\.(?!py$)\w+$"
    r"|\.(snap|golden|expected|bats|feature)$|(^|/)(expected|golden)[^/.]*(/|\.(txt|out|json|csv)$)"
)
_SETTINGS = re.compile(
    r"(^|/)(\.?pytest\.(ini|toml|py)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize\.py|unittest\.py"
    r"|(jest|vitest|karma|playwright|ava)\.(conf|setup|workspace)[\w.]*|setupTests\.\w+|\.mocharc[\w.]*|\.rspec"
    r"|phpunit\.xml[\w.]*|accord\.toml|\.cargo/config[\w.]*|[^/]*\.pth)$|^(src/)?(_?pytest|unittest)/__\w+__\.py$"
)
_TASK_FILES = {
    "make": r"GNUmakefile|[Mm]akefile|.*\.mk",
    "npm|yarn|pnpm|bun": r"\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml",
    "jest": r"\.babelrc.*|babel\.config\.\w+",
    "just": r"\.?[Jj]ustfile",
    "task": r"Taskfile\.ya?ml",
    "rake": "Rakefile",
    "ctest": r"CMakeLists\.txt",
    "mvn": r"pom\.xml",
    "gradlew?": r"build\.gradle(\.kts)?",
    "tsc": r"tsconfig.*\.json",
    "vitest": r"vite\.config\.\w+",
    **{tool: rf"\.?{tool}(rc|ignore)?(\..*)?" for tool in ("ruff", "mypy", "flake8", "pylint", "eslint")},
}


class Harness(NamedTuple):
    commands: str  # the check, with the recipes, package scripts and shell scripts that it leads to
    scripts: list[str]  # the files among those that judge the code, as opposed to being it

    def uses(self, tool: str) -> bool:
        return bool(re.search(rf"\b({tool})\b", self.commands))

    @property
    def states_what_it_expects(self) -> bool:
        """The check only searches files for text of its own, so no file can hold its expectations."""
        return all(map(_is_plain_search, filter(str.strip, re.split(r"&&|\n", self.commands))))

    def runs_through(self, path: str) -> bool:
        name = posixpath.basename(path)
        drives = any(re.fullmatch(files, name) and self.uses(tool) for tool, files in _TASK_FILES.items())
        # Make skips a recipe once a file has its target's name.
        drives = drives or (self.uses("make") and "." not in name and f"\n{name}:" in self.commands)
        return drives or bool(_SETTINGS.search(path)) or (path in self.scripts and is_shell(path))

    def settings_in(self, path: str, text: str) -> object:
        """The part of a manifest that bears on the check. The rest, such as a version, is source."""
        try:
            return self._settings(posixpath.basename(path), text.lstrip("\ufeff"))
        except (ValueError, AttributeError, configparser.Error):
            return None  # the check itself fails on a manifest that cannot be read

    def _settings(self, name: str, text: str) -> object:
        if name == "package.json":
            package = json.loads(text or "{}")
            scripts = package.get("scripts", {}) if self.uses("npm|yarn|pnpm|bun") else {}
            used = {
                key: run
                for key, run in scripts.items()
                if self.uses(re.escape(re.sub("^p(re|ost)", "", key)))
            }
            return used, [package.get(runner) for runner in ("jest", "mocha", "ava", "c8", "nyc")]
        if name == "pyproject.toml":
            tools = tomllib.loads(text).get("tool", {})
            return {key: part for key, part in tools.items() if self._is_checker(key)}
        if name == "Cargo.toml":
            return re.findall(
                r"(?m)^\s*((?:autotests|(?:doc)?test|harness|exclude|default-members)\s*=.*|\[\[test]])", text
            )
        if name == "setup.cfg":
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            return {key: dict(parser[key]) for key in parser.sections() if self._is_checker(key)}
        return None

    def _is_checker(self, section: str) -> bool:
        tool = section.removeprefix("tool:").partition(":")[0]
        return tool in ("pytest", "coverage", "tox") or (
            tool not in ("uv", "poetry") and self.uses(re.escape(tool))
        )


def _is_plain_search(command: str) -> bool:
    """A `grep` that runs nothing else, and takes no pattern from a file."""
    try:
        program, *words = shlex.split(command)
    except ValueError:
        return False
    from_file = any(re.match(r"--file|-[A-Za-z]*f", word) for word in words)
    return program == "grep" and not from_file and not set(command) & set("|;&<`(")


def is_test_path(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def is_shell(path: str) -> bool:
    return posixpath.splitext(path)[1] in ("", ".sh", ".bash")
