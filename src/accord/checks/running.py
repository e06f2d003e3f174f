"""Running commands in a copy, inside the sandbox, and reducing what they said to results that are safe to store."""

import asyncio
import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from accord.checks.environment import CheckEnvironment
from accord.checks.listening import Listener, keeping_probes
from accord.checks.output import Tracebacks, excerpt, machine_trouble, why_not_started, without_colour
from accord.checks.runners import Case, from_output, summarise_cases
from accord.checks.sandbox import Sandbox
from accord.domain.checks import Check, CheckRun, ScriptRun, Tests
from accord.domain.errors import Paused
from accord.inputs.text import as_text
from accord.process.running import Finished, run_process
from accord.screening.masking import environment_secrets, masked_output, secret_values
from accord.screening.secrets import mask, redact

MAX_OUTPUT = 8 * 1024 * 1024
OUTPUT_CHARACTERS = 12_000
DETAILED_FAILURES = 30


@dataclass(frozen=True)
class Site:
    """Where commands run: a copy, the sandbox around it, and the check that says in which folder."""

    environment: CheckEnvironment
    sandbox: Sandbox
    check: Check

    @property
    def start(self) -> Path:
        return self.environment.copy / self.check.folder

    async def run_check(self, limit: float, only: Sequence[str]) -> CheckRun:
        runs = {command: await self.run_tests(command, limit, only) for command in self.check.commands}
        return _merged(runs) if len(runs) > 1 else runs[self.check.command]

    async def run_tests(
        self, command: str, limit: float, only: Sequence[str] = (), *, network: bool = False
    ) -> CheckRun:
        """One of the user's commands."""
        folder = Path(tempfile.mkdtemp(prefix="reports-", dir=self.sandbox.home.parent))
        listener = Listener(folder, self.environment.probes, self.environment.copy, only)
        tracebacks, env = Tracebacks(), listener.environment(self._variables(network))
        words = await asyncio.to_thread(self._confined, command, network)
        done = await run_process(
            words,
            cwd=self.environment.copy,
            env=env,
            timeout=limit,
            max_output=MAX_OUTPUT,
            merge_stderr=True,
            watch=tracebacks.watch,
        )
        return await asyncio.to_thread(self._summary, command, done, listener, tracebacks)

    async def run_script(self, script: str, limit: float, size: int, stdin: bytes = b"") -> ScriptRun:
        """Masking misses a secret that a script prints in another form, so a model's script is given none."""
        variables = self._variables(network=False).items()
        env = {name: value for name, value in variables if not environment_secrets({name: value})}
        file = Path(tempfile.mkdtemp(prefix="script-", dir=self.sandbox.home.parent), "script")
        file.write_bytes(os.fsencode(self._moved(script.encode(errors="replace").decode())))
        file.chmod(0o700)
        start = '"$0"' if script.startswith("#!") else '/bin/sh "$0"'
        words = await asyncio.to_thread(self._confined, f"exec {start}", False)
        done = await run_process(
            [*words, file],
            cwd=self.environment.copy,
            env=env,
            stdin=stdin,
            timeout=limit,
            max_output=8 * size + 65536,
        )
        return await asyncio.to_thread(self._script_summary, done, size)

    def _variables(self, network: bool) -> dict[str, str]:
        return self.sandbox.environment(self.environment.variables(self.check.folder), network=network)

    def _moved(self, command: str) -> str:
        return keeping_probes(self.environment.moves.in_text(command), self.environment.probes)

    def _confined(self, command: str, network: bool) -> list[str]:
        """The shell changes folder, since a patch may have removed it."""
        move = f"cd {shlex.quote(str(self.start))} || exit 1; " if self.check.folder else ""
        return self.sandbox.command(move + self._moved(command), network=network)

    def _summary(self, command: str, done: Finished, listener: Listener, tracebacks: Tracebacks) -> CheckRun:
        said, screen = without_colour(as_text(done.stdout)), _Screen(self)
        self._require_start(done)
        cases = [*listener.cases(command, self.start, self.environment.java_folders), *from_output(said)]
        tests, output = screen.tests(cases), screen.text(tracebacks.shortened(said), OUTPUT_CHARACTERS)
        tests.files = self._in_the_copy([*(case.file for case in cases), *listener.files()])
        return CheckRun(
            code=done.code,
            sandbox=self.sandbox.name,
            output=output,
            seconds=round(done.seconds, 3),
            timed_out=done.timed_out,
            tests=tests,
            fault="" if tests else why_not_started(done.code, output),
            trouble="" if done.timed_out else machine_trouble(done.code, output),
            reached=listener.reached(),
            notes=self.environment.notes,
        )

    def _require_start(self, done: Finished) -> None:
        """A sandbox that cannot start must not pass for a command that failed."""
        said = as_text((done.stderr or done.stdout)[:300]).strip()
        suspect = done.code and said.startswith(("bwrap: ", "landlock: ", "sandbox-exec: "))
        if (
            suspect
            and subprocess.run(self.sandbox.command(":", network=False), capture_output=True).returncode
        ):
            raise Paused(f"The sandbox could not start ({said}). Mend that, or resume with --no-sandbox.")

    def _script_summary(self, done: Finished, size: int) -> ScriptRun:
        self._require_start(done)
        screen = _Screen(self)
        streams = [as_text(data) for data in (done.stdout, done.stderr)]
        stdout, stderr = (
            screen.exact(text) if len(text) <= size else screen.text(text, size) for text in streams
        )
        return ScriptRun(
            code=done.code,
            stdout=stdout,
            stderr=stderr,
            seconds=round(done.seconds, 3),
            timed_out=done.timed_out,
            truncated=max(map(len, streams)) > size,
            sandbox=self.sandbox.name,
        )

    def _in_the_copy(self, files: list[str]) -> list[str]:
        paths = {os.path.normpath(self.start / file) for file in set(files) if file}
        paths = set(filter(os.path.isfile, paths))
        top = f"{self.environment.copy}/"
        return sorted(path.removeprefix(top) for path in paths if path.startswith(top))


def _merged(runs: dict[str, CheckRun]) -> CheckRun:
    """The output is that of the commands that failed, or else of all."""
    failed = {command: run for command, run in runs.items() if not run.green}
    first, told = next(iter((failed or runs).values())), failed or runs
    return first.model_copy(
        update={
            "code": next((run.code for run in runs.values() if run.code), 0),
            "codes": {command: run.code for command, run in runs.items()},
            "output": "\n\n".join(
                f"$ {command}\n{excerpt(run.output, OUTPUT_CHARACTERS // len(told))}"
                for command, run in told.items()
            ),
            "seconds": round(sum(run.seconds for run in runs.values()), 3),
            "timed_out": any(run.timed_out for run in runs.values()),
            "tests": _together([run.tests for run in runs.values()]),
            "fault": next((run.fault for run in runs.values() if run.fault), ""),
            "trouble": next((run.trouble for run in runs.values() if run.trouble), ""),
            "reached": any(run.reached for run in runs.values()),
        }
    )


def _together(results: list[Tests]) -> Tests:
    cases: list[Case] = []
    for tests in results:
        cases += [
            *(Case(name, "passed") for name in tests.passed),
            *(Case(n, "skipped") for n in tests.skipped),
        ]
        cases += [Case(name, "failed", detail) for name, detail in tests.failed.items()]
        cases += [Case(name, "unloaded", detail) for name, detail in tests.unloaded.items()]
    merged = summarise_cases(cases)
    merged.files = sorted({file for tests in results for file in tests.files})
    return merged


class _Screen:
    """Takes out secrets, and the copy's place, which differs from run to run and means nothing to the user."""

    def __init__(self, site: Site) -> None:
        self._values = secret_values(site.environment.secret_texts()) | environment_secrets(os.environ)
        self._allowed = site.check.allowed
        self._places = {
            f"{site.start}/": "",
            f"{site.environment.copy}/": "",
            str(site.start): ".",
            f"{site.environment.copy.parent}/": "../" * (len(Path(site.check.folder).parts) + 1),
            str(site.sandbox.home): "~",
        }

    def exact(self, text: str) -> str:
        return masked_output(self._masked(text), self._allowed)

    def text(self, text: str, size: int) -> str:
        # Screened while still wide, so that no credential is cut in half first.
        wide = excerpt(self._masked(text), size * 8, widest=size * 2)
        return excerpt(masked_output(wide, self._allowed), size)

    def tests(self, cases: list[Case]) -> Tests:
        names = redact(self._masked("\n".join(" ".join(case.name.split())[:500] for case in cases)))
        failures = [at for at, case in enumerate(cases) if case.detail][:DETAILED_FAILURES]
        details = {at: self.text(cases[at].detail, 2500) for at in failures}
        return summarise_cases(
            Case(name, case.state, details.get(at, ""))
            for at, (name, case) in enumerate(zip(names.split("\n"), cases, strict=False))
        )

    def _masked(self, text: str) -> str:
        text = without_colour(text)
        for place, name in self._places.items():
            text = text.replace(place, name)
        return mask(text, self._values).encode(errors="replace").decode()
