"""Asking test runners for per-test results, through the environment, and gathering what they report."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from accord.checks.runners import Case, from_jest, from_junit, from_probe
from accord.inputs.text import as_text

PROBES = Path(__file__).with_name("probes")
MAX_REPORT_BYTES = 32 * 1024 * 1024

_JAVA_REPORTS = ("target/surefire-reports", "target/failsafe-reports", "build/test-results/*")


def place_probes(folder: Path) -> None:
    """Accord's own files may lie where the sandbox hides them."""
    shutil.copytree(PROBES, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "bin/cargo").chmod(0o755)


def keeping_probes(command: str, probes: Path) -> str:
    """A PYTHONPATH that the command sets would take the place of the probes'."""
    quoted = shlex.quote(str(probes))
    return re.sub(r"(?:^|(?<=[\s;&(]))PYTHONPATH=(?=\S)", lambda found: f"{found[0]}{quoted}:", command)


class Listener:
    """Runners are reached through the environment, so a script or a Makefile may start them.

    They write into `folder`, which is new. With `only`, those that can be told to run just those tests.
    """

    def __init__(self, folder: Path, probes: Path, copy: Path, only: Sequence[str]) -> None:
        self._folder, self._probes, self._copy, self._only = folder, probes, copy, only
        (folder / "only").write_text("\n".join(only), encoding="utf-8")
        self._started = (folder / "only").stat().st_mtime_ns

    def environment(self, env: dict[str, str]) -> dict[str, str]:
        pytest = [
            f"--junitxml={self._folder}/junit",
            "-ojunit_family=xunit1",
            "--continue-on-collection-errors",
        ]
        added = {
            "ACCORD_PROBE_REPORTS": str(self._folder),
            "ACCORD_PROBE_ADDOPTS": env.get("PYTEST_ADDOPTS", ""),
        }
        go = "-v -count=1"
        if titles := _titles(self._only):
            added["ACCORD_PROBE_ONLY"] = "|".join(re.sub(r"\W+", ".+", title) for title in titles)
            go += f" -run=^({'|'.join(re.sub(r'[^A-Za-z0-9_].*', '', title) for title in titles)})"
        options = {
            "PYTEST_ADDOPTS": shlex.join(pytest),
            "NODE_OPTIONS": "--require " + json.dumps(f"{self._probes}/probe.cjs", ensure_ascii=False),
            "GOFLAGS": go,
        }
        added |= {name: f"{env.get(name, '')} {value}".strip() for name, value in options.items()}
        if shutil.which("cargo", path=env["PATH"]):
            added["PATH"] = f"{self._probes}/bin{os.pathsep}{env['PATH']}"
        return env | added

    def cases(self, command: str, start: Path, java_folders: Iterable[str]) -> Iterator[Case]:
        yield from (told := list(from_probe(self._read(self._folder / "tests"))))
        # For a pytest that the plugin did not reach. A report that the command asks for takes the place of ours.
        own = [] if told else re.findall(r"""--junit-?xml[= ]["']?([^\s"';&|]+)""", command)
        for report in dict.fromkeys([self._folder / "junit", *(start / name for name in own)]):
            yield from from_junit(self._read(report))
        for folder in java_folders:
            for pattern in _JAVA_REPORTS:
                for report in sorted((self._copy / folder).glob(f"{pattern}/TEST-*.xml")):
                    yield from from_junit(self._read(report))
        for report in sorted(self._folder.glob("*.json")):
            yield from from_jest(self._read(report))

    def files(self) -> list[str]:
        """Those that `node --test` ran, since its results name none."""
        return self._read(self._folder / "files").splitlines()

    def reached(self) -> bool:
        return (self._folder / "reached").exists()

    def _read(self, file: Path) -> str:
        """Only what this command wrote. It could leave a link to a file that it cannot read itself."""
        real = Path(os.path.realpath(file))
        if not (real.is_relative_to(self._folder) or real.is_relative_to(self._copy)):
            return ""
        try:
            if not real.is_file() or real.stat().st_mtime_ns < self._started:
                return ""
            with real.open("rb") as opened:
                return as_text(opened.read(MAX_REPORT_BYTES))
        except OSError:
            return ""


def _titles(names: Sequence[str]) -> list[str]:
    """What a runner that selects by title must match. None if it cannot: a whole file is wanted, or too many are."""
    if any(re.fullmatch(r"[^\s:]+", name) and re.search(r"/|\.[cm]?[jt]sx?$", name) for name in names):
        return []
    titles = [re.sub(r" \[\d+]$", "", name.partition("::")[2] or name) for name in names]
    parts = list(dict.fromkeys(filter(None, (part for title in titles for part in title.split(" > ")))))
    return parts if sum(map(len, parts)) < 20_000 else []
