"""The verb `doctor`: what would stop a run. Only a model's real reply counts as proof that a worker is ready."""

import asyncio
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from accord.config.home import cache_dir, config_dir, data_dir
from accord.config.settings import Settings, config_path, load_settings
from accord.domain.base import Model
from accord.domain.errors import EXIT_CODES, AccordError, Refused, Status, StorageError
from accord.domain.grants import Grants
from accord.domain.options import listed
from accord.domain.replies import Reply, Text, schema_of
from accord.domain.workers import Call, Usage, WorkerError
from accord.engine.attempt import TIMEOUTS, failure_text
from accord.engine.parsing import parse_reply
from accord.engine.verbs import blocking
from accord.process.environment import refuse_if_nested
from accord.process.running import scratch_folder
from accord.process.sandbox import require_sandbox
from accord.record.ledger import Ledger, ledger_path
from accord.record.seal import public_key
from accord.workers.api.worker import ApiWorker
from accord.workers.base import Worker
from accord.workers.discovery import HOW_TO_GET_ONE, candidates, who_pays
from accord.workers.specs import build_worker

REACH_SECONDS = 20


class Finding(Model):
    name: str
    state: Literal["ok", "ready", "untested", "warning", "failed"]
    detail: str
    usage: Usage | None = None  # of a probe


class Diagnosis(Model):
    kind: Literal["doctor"] = "doctor"
    status: Status
    reason: str
    checks: list[Finding]
    workers: list[Finding]  # those that a run would use
    also_found: list[str] = []

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


class Probe(Reply):
    choice: Text


async def doctor_async(workers: Sequence[str] | None = None, *, probe: bool = False) -> Diagnosis:
    """Examine the settings, the home and the workers.

    Args:
        workers: The specs to examine. By default, those that a run would use.
        probe: Also pay for a short call to each worker, in which an API model must use a tool.
    """
    if probe:
        refuse_if_nested()
    checks = [_checked("settings", _settings), _checked("home", _home), _checked("ledger", _ledger)]
    checks += [_git(), _sandbox()]
    sound = checks[0].state == "ok"
    settings = load_settings() if sound else Settings()
    specs = listed(workers) or settings.workers
    # A broken config may name workers, so none is chosen in their place.
    found = [each.spec async for each in candidates()] if sound and not specs else []
    built = [build_worker(spec) for spec in specs or found[:1]]
    examined = await asyncio.gather(*(_examine(worker, probe, settings.timeout) for worker in built))
    status, reason = _verdict(checks, examined)
    return Diagnosis(status=status, reason=reason, checks=checks, workers=examined, also_found=found[1:])


doctor = blocking(doctor_async)


def _verdict(checks: list[Finding], workers: list[Finding]) -> tuple[Status, str]:
    states = {worker.state for worker in workers}
    if broken := [check.name for check in checks if check.state == "failed"]:
        return "blocked", f"Runs would fail until this is mended: {', '.join(broken)}."
    if not workers:
        return "abstained", HOW_TO_GET_ONE
    if states == {"failed"}:
        return "abstained", "No worker could fill a seat."
    if "failed" in states:
        return "blocked", "Some of the workers would fail."
    if "warning" in states:
        return "blocked", "Some of the workers cannot use tools, which `solve` and `review` need."
    if "untested" in states:
        return (
            "done",
            "No fault found, but no model was called. `accord doctor --probe` makes one short call each.",
        )
    return "done", "Ready: every worker answered."


async def _examine(worker: Worker, probe: bool, timeout: float | None) -> Finding:
    name = worker.info.name
    try:
        await worker.check()
        if probe:
            return await _probe(worker, timeout)
        if isinstance(worker, ApiWorker):
            await asyncio.wait_for(worker.reach(), REACH_SECONDS)
        return Finding(name=name, state="untested", detail=_summary(worker))
    except WorkerError as error:
        return Finding(name=name, state="failed", detail=f"{failure_text(error)}.", usage=error.usage)
    except TimeoutError:
        return Finding(name=name, state="failed", detail="It did not answer in time.")
    finally:
        await worker.close()


async def _probe(worker: Worker, timeout: float | None) -> Finding:
    """An API model gets a read seat, since a server that answers plain text may still reject every tool."""
    used: list[str] = []
    call = Call(
        run_id="doctor",
        key="probe",
        seat="probe",
        lens="Seat: probe\n\nThis is a test of the connection.",
        brief='Reply with the JSON object {"choice": "ok"}.',
        schema=schema_of(Probe),
        access="text",
        timeout=timeout or worker.info.timeout or TIMEOUTS["text"],
        seed=0,
        on_activity=used.append,
    )
    with scratch_folder("probe") as folder:
        if isinstance(worker, ApiWorker):
            (folder / "word.txt").write_text("ok\n")
            brief = 'Read word.txt with your tool. Then reply with the JSON object {"choice": WORD}.'
            call = replace(call, brief=brief, access="read", workspace=folder)
        completion = await asyncio.wait_for(worker.complete(call), call.timeout)
    try:
        parse_reply(completion.text, Probe)
    except ValueError as error:
        raise WorkerError(
            "invalid", f"It answered, but not validly: {error}", usage=completion.usage
        ) from None
    found = Finding(name=worker.info.name, state="ready", detail=_summary(worker), usage=completion.usage)
    if completion.lost_tools:
        found.state = "warning"
        found.detail = "It answers, but its server rejects tools, so it cannot edit files or pass a review."
    elif call.workspace:
        found.detail += " It used a tool." if any(used) else " Its server took the tools, but it called none."
    return found


def _summary(worker: Worker) -> str:
    info = worker.info
    facts = ["no model is consulted" if info.placeholder else who_pays(info)]
    if info.small:
        facts.append("a small model, whose locks are advisory")
    if isinstance(worker, ApiWorker) and worker.price(1, 1) is None:
        facts.append(
            "its list price is unknown, so --max-cost cannot hold it until you set one under [models]"
        )
    return f"{'; '.join(facts)}."


def _checked(name: str, check: Callable[[], object]) -> Finding:
    try:
        return Finding(name=name, state="ok", detail=str(check()))
    except AccordError as error:
        return Finding(name=name, state="failed", detail=str(error))


def _settings() -> str:
    load_settings(Path.cwd())
    return str(config_path()) if config_path().exists() else "the defaults; `accord init` writes a file"


def _home() -> Path:
    for folder in (config_dir(), data_dir(), cache_dir()):
        nearest = next(filter(os.path.exists, (folder, *folder.parents)))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise StorageError(f"Cannot write in {nearest}. ACCORD_HOME names another home.")
    public_key()
    return data_dir()


def _ledger() -> str:
    if not os.path.exists(ledger_path()):  # noqa: PTH110
        return "none yet"
    with Ledger() as ledger:
        ledger.entries(1)
    return str(ledger_path())


def _sandbox() -> Finding:
    try:
        return Finding(name="sandbox", state="ok", detail=require_sandbox(Grants()))
    except Refused as error:
        return Finding(name="sandbox", state="warning", detail=str(error))


def _git() -> Finding:
    if path := shutil.which("git"):
        return Finding(name="git", state="ok", detail=path)
    return Finding(name="git", state="warning", detail="Not found. `solve` and `review` need it.")
