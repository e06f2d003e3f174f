"""Asking test runners for per-test results, through the environment, and gathering what they report."""

import asyncio
import contextlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from accord.checks.runners import Case, from_jest, from_junit, from_probe

PROBES = Path(__file__).with_name("probes")
MAX_REPORT_BYTES = 32 * 1024 * 1024


class Listener:
    """Runners are reached through the environment, so a script or a Makefile may start them."""

    def __init__(self, folder: Path, original: Path, copy: Path) -> None:
        self._folder, self._original, self._copy = folder, original, copy
        self._junit = bytearray()
        self._probes = folder / "probes"
        shutil.copytree(PROBES, self._probes, ignore=shutil.ignore_patterns("__pycache__"))

    def command(self, command: str) -> str:
        """A PYTHONPATH that the command sets would take the place of the probes'."""
        probes = shlex.quote(str(self._probes))
        return re.sub(r"(?:^|(?<=[\s;&(]))PYTHONPATH=(?=\S)", lambda found: f"{found[0]}{probes}:", command)

    def environment(self, env: dict[str, str], only: Sequence[str]) -> dict[str, str]:
        """With `only`, runners that can be told to run just those tests."""
        pytest = [
            f"--junitxml={self._folder}/junit",
            "-ojunit_family=xunit1",
            "--continue-on-collection-errors",
        ]
        places = {"ORIGINAL": self._original, "COPY": self._copy, "REPORTS": self._folder}
        added = {f"ACCORD_PROBE_{name}": str(place) for name, place in places.items()}
        go = "-v"
        if only:
            pytest += ["--last-failed", f"-ocache_dir={self._last_failed(only)}"]
            titles = [name.partition("::")[2] for name in only]
            added["ACCORD_PROBE_ONLY"] = "|".join(re.sub(r"\W", ".", title) for title in titles)
            go += f" -run=^({'|'.join(re.sub(r'[^A-Za-z0-9_].*', '', title) for title in titles)})"
        options = {
            "PYTEST_ADDOPTS": shlex.join(pytest),
            "NODE_OPTIONS": "--require " + json.dumps(f"{self._probes}/probe.cjs", ensure_ascii=False),
            "GOFLAGS": go,
        }
        added |= {name: f"{env.get(name, '')} {value}".strip() for name, value in options.items()}
        added["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self._probes), env.get("PYTHONPATH")]))
        added["ACCORD_PROBE_ADDOPTS"] = env.get("PYTEST_ADDOPTS", "")
        return {name: value for name, value in env.items() if name != "PYTEST_CURRENT_TEST"} | added

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """pytest's report goes to a pipe, so that a second pytest in the same check does not overwrite it."""
        os.mkfifo(self._folder / "junit")
        pipe = os.open(self._folder / "junit", os.O_RDWR | os.O_NONBLOCK)
        loop = asyncio.get_running_loop()
        loop.add_reader(pipe, self._drain, pipe)
        try:
            yield
        finally:
            loop.remove_reader(pipe)
            self._drain(pipe)
            os.close(pipe)

    def cases(self, command: str, start: Path, output: str) -> Iterator[Case]:
        yield from from_junit(self._junit.decode(errors="replace"))
        # A report that the command asks for takes the place of ours. With -q, pytest does not name it.
        own = re.findall(r"""--junit-?xml[= ]["']?([^\s"';&|]+)""", command)
        own += re.findall(r"generated xml file: (/.+?) -+$", output, re.MULTILINE)
        for report in dict.fromkeys(start / name for name in own):
            yield from from_junit(_read(report))
        for report in sorted(self._folder.glob("*.json")):
            yield from from_jest(_read(report))
        yield from from_probe(_read(self._folder / "tests"))

    def leaks(self) -> list[str]:
        return sorted(set(_read(self._folder / "leaks").splitlines()))

    def reached(self) -> bool:
        return (self._folder / "reached").exists()

    def _drain(self, pipe: int) -> None:
        with contextlib.suppress(BlockingIOError):
            for _ in range(64):
                self._junit += os.read(pipe, 65536)[: MAX_REPORT_BYTES - len(self._junit)]

    def _last_failed(self, names: Sequence[str]) -> Path:
        cache = self._folder / "pytest"
        (cache / "v/cache").mkdir(parents=True)
        (cache / "v/cache/lastfailed").write_text(json.dumps(dict.fromkeys(names, True)))
        return cache


def _read(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open("rb") as opened:
        return opened.read(MAX_REPORT_BYTES).decode(errors="replace")
