"""Running the user's check in a copy, and reducing what it said to a result that is safe to store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from accord.checks.comparison import FIRST_LIMIT
from accord.checks.environment import CheckEnvironment
from accord.checks.listening import Listener
from accord.checks.output import excerpt, machine_trouble, why_not_started, without_colour
from accord.checks.runners import Case, from_output, summarise_cases
from accord.domain.checks import Check, CheckRun, ScriptRun, Tests
from accord.process.running import run_process, scratch_folder
from accord.screening.masking import masked_output, secret_values
from accord.screening.secrets import mask, redact

MAX_OUTPUT = 8 * 1024 * 1024
DETAILED_FAILURES = 30

_SIGNS = (b"Traceback (most", b"AssertionError", b"panicked at", b"--- FAIL")
_FLOOD = 1024 * 1024


@dataclass(frozen=True)
class Site:
    original: Path
    copy: Path
    environment: CheckEnvironment


async def run_check(site: Site, check: Check, limit: float, only: Sequence[str] = ()) -> CheckRun:
    (site.copy / check.folder).mkdir(parents=True, exist_ok=True)
    with site.environment.lending():
        if check.setup and (setup := await _run(site, check, check.setup, max(limit, FIRST_LIMIT), ())).code:
            return CheckRun(
                code=setup.code,
                output=setup.output,
                fault=f"the setup command failed: {setup.output[-1000:]}",
            )
        runs = {command: await _run(site, check, command, limit, only) for command in check.commands}
    run = next((run for run in runs.values() if not run.green), runs[check.command])
    run.codes = {command: each.code for command, each in runs.items()} if check.others else {}
    return run


async def run_script(
    site: Site, check: Check, script: str, stdin: bytes, limit: float, size: int
) -> ScriptRun:
    env, screen = site.environment.environment(check.folder), _Screen(site, check)
    done = await run_process(script, cwd=site.copy / check.folder, env=env, stdin=stdin, timeout=limit)
    stdout, stderr = (screen.text(data.decode(errors="replace"), size) for data in (done.stdout, done.stderr))
    return ScriptRun(
        code=done.code, stdout=stdout, stderr=stderr, seconds=done.seconds, timed_out=done.timed_out
    )


async def _run(site: Site, check: Check, command: str, limit: float, only: Sequence[str]) -> CheckRun:
    start, command, tracebacks = (
        site.copy / check.folder,
        site.environment.moves.in_text(command),
        _Tracebacks(),
    )
    with scratch_folder("check") as folder:
        listener = Listener(folder, site.original, site.copy)
        with listener.listening():
            done = await run_process(
                listener.command(command),
                cwd=start,
                env=listener.environment(site.environment.environment(check.folder), only),
                timeout=limit,
                max_output=MAX_OUTPUT,
                merge_stderr=True,
                watch=tracebacks.watch,
            )
        said = without_colour(done.stdout.decode(errors="replace"))
        leaked, reached = listener.leaks(), listener.reached()
        cases = [*listener.cases(command, start, said), *from_output(said)]
    screen = _Screen(site, check)
    tests, output = screen.tests(cases), screen.text(tracebacks.shortened(said), 12_000)
    return CheckRun(
        code=done.code,
        output=output,
        seconds=round(done.seconds, 3),
        timed_out=done.timed_out,
        tests=tests,
        fault="" if tests else why_not_started(done.code, output),
        trouble="" if done.timed_out else machine_trouble(done.code, output),
        leaked=leaked,
        reached=reached,
        notes=site.environment.notes,
    )


class _Tracebacks:
    """Keeps the first few as they stream past, since most of a flood is dropped."""

    def __init__(self) -> None:
        self._kept: list[bytes] = []
        self._previous, self._wanted = b"", 0

    def watch(self, data: bytes) -> None:
        if self._wanted > 0:
            self._kept[-1] += data[: self._wanted]
            self._wanted -= len(data)
        elif len(self._kept) < 20:
            data = self._previous + data
            if found := [at for sign in _SIGNS if (at := data.find(sign)) >= 0]:
                end = min(found) + 8000
                self._kept.append(data[max(0, min(found) - 2000) : end])
                self._wanted, data = end - len(data), b""
            self._previous = data[-2000:]

    def shortened(self, output: str) -> str:
        """Only whole lines are kept, since a cut can leave half a credential that no rule knows."""
        if len(output) <= _FLOOD:
            return output
        middle = [without_colour(part.decode(errors="replace")) for part in self._kept]
        parts = [f"\n{output[: _FLOOD // 16]}", *middle, f"{output[-_FLOOD // 4 :]}\n"]
        return "\n[...]\n".join(part.partition("\n")[2].rpartition("\n")[0] for part in parts)


class _Screen:
    """Takes out secrets, and the copy's place, which differs from run to run and means nothing to the user."""

    def __init__(self, site: Site, check: Check) -> None:
        self._values = secret_values(site.environment.secret_texts())
        self._copy, self._start, self._allowed = site.copy, site.copy / check.folder, check.allowed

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
        text = without_colour(text).replace(f"{self._start}/", "").replace(f"{self._copy}/", "")
        return mask(text.replace(str(self._start), "."), self._values).encode(errors="replace").decode()
