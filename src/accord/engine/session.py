"""The ledger, key and workers that one run, or many at once, draw on."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self, cast

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from accord.config.profiles import NO_PROFILE, choose_profile, load_profile
from accord.config.project import current_project
from accord.config.settings import load_settings
from accord.domain.base import Json
from accord.domain.errors import NoWorker, Refused, StorageError
from accord.domain.events import Listener
from accord.domain.options import RunOptions, listed
from accord.domain.profile import Profile, ProfileKind
from accord.domain.results import Limits
from accord.engine.attempt import RunContext, failure_text
from accord.engine.forecast import dry_run
from accord.engine.kinds import Kind, Q, S
from accord.engine.latency import LatencyStats
from accord.engine.lifecycle import run_and_seal
from accord.engine.stored import current_kind, result_of
from accord.engine.worker_pool import WorkerPool
from accord.process.environment import refuse_if_nested
from accord.process.sandbox import grants_of
from accord.process.scratch import reap_orphans
from accord.record.journal import Journal
from accord.record.ledger import Ledger
from accord.record.records import Record
from accord.record.seal import signing_key
from accord.workers.base import Worker
from accord.workers.specs import build_worker, preload


class Session:
    """Building one only reads settings, so input can be screened before anything is stored or contacted.

    `project` is the folder whose accord.toml may be read.
    """

    def __init__(self, options: RunOptions, project: Path | None = None) -> None:
        refuse_if_nested()
        self.options = options
        self.grants = grants_of(options)
        self.settings = load_settings(project)
        self.specs = ["mock"] if options.mock else listed(options.workers) or self.settings.workers
        if not options.dry_run:
            preload(self.specs)
        self.listeners: list[Listener] = [listener] if (listener := options.on_event) else []
        self._found = ""
        self._workers: list[Worker] = []
        self._pool: WorkerPool | None = None
        self._starting = asyncio.Lock()
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        reap_orphans()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    @cached_property
    def ledger(self) -> Ledger:
        return self._exits.enter_context(Ledger())

    @cached_property
    def _key(self) -> Ed25519PrivateKey:
        return signing_key()

    async def workers(self) -> list[Worker]:
        """Those in `specs`, or else in a named profile, or else the first one that is found."""
        if not self._workers:
            built = map(build_worker, self.specs or self._profile_specs() or [await self._discover()])
            self._workers = list({worker.info.name: worker for worker in built}.values())
            for worker in self._workers:
                self._exits.push_async_callback(worker.close)
        return self._workers

    async def pool(self) -> WorkerPool:
        async with self._starting:
            if self._pool is None:
                pool = WorkerPool(await self.workers(), LatencyStats(self.ledger.side))
                self._exits.callback(_keep_latency, pool.latency)
                await pool.check()
                self._pool = pool
        return self._pool

    async def profile(self, kind: ProfileKind) -> Profile | None:
        name = self.options.profile or self.settings.profile
        return choose_profile(kind, name, [worker.info for worker in await self.workers()])

    def limits(self, kind: Kind[Q, S]) -> Limits:
        """The run's caps: a flag, else the user's setting, else the default. A project can only lower the last two."""
        defaults: Json = {"max_calls": kind.max_calls, "max_cost": kind.max_cost, "timeout": None}
        for name, default in defaults.items():
            own, project = getattr(self.settings, name), getattr(self.settings, f"project_{name}")
            standing = [cap for cap in (default if own is None else own, project) if cap is not None]
            defaults[name] = min(standing, default=None)
        return self._with_flags(Limits(**defaults))

    async def run(self, kind: Kind[Q, S], request: Q, listeners: Sequence[Listener] = ()) -> S:
        limits, request.grants = self.limits(kind), request.grants.plus(self.grants)
        if self.options.dry_run:
            return dry_run(kind, request, await self.workers(), limits)
        pool, key = await self.pool(), self._key
        start = {
            "rules": kind.rules,
            "request": request.to_json(),
            "found": self._found,
            **_terms(pool, limits),
        }
        project = kind.root(request) or current_project()
        journal = Journal.begin(self.ledger, kind.name, kind.title(request), start, project)
        try:
            journal.follow([*self.listeners, *listeners])
            return await run_and_seal(kind, self._context(journal, pool, limits), key)
        finally:
            self._release(journal.run_id)

    async def resume(self, kind: Kind[Q, S], run_id: str, listeners: Sequence[Listener] = ()) -> S:
        """Go on with this session's workers, under the run's own caps unless flags raise them."""
        self.ledger.claim(run_id)
        try:
            record = self.ledger.record(run_id)
            if record.final:
                return cast(S, result_of(record))
            _require_same_rules(record)
            pool, key = await self.pool(), self._key
            limits = self._with_flags(Limits.model_validate(last_terms(record)["limits"]))
            journal = Journal(record.events, self.ledger, [*self.listeners, *listeners])
            journal.reopen(_terms(pool, limits) | {"grants": self.grants.to_json()})
            return await run_and_seal(kind, self._context(journal, pool, limits), key)
        finally:
            self._release(run_id)

    def _context(self, journal: Journal, pool: WorkerPool, limits: Limits) -> RunContext:
        return RunContext.of(journal, pool, limits)

    def _release(self, run_id: str) -> None:
        with suppress(StorageError):  # if the disk is at fault, the first error has said so
            self.ledger.release(run_id)

    def _with_flags(self, limits: Limits) -> Limits:
        given = {name: getattr(self.options, name) for name in Limits.model_fields}
        return limits.model_copy(update={name: value for name, value in given.items() if value is not None})

    def _profile_specs(self) -> list[str]:
        """Naming a profile chooses the workers that the user named when it was learned."""
        name = self.options.profile or self.settings.profile
        profile = load_profile(name) if name and name != NO_PROFILE else None
        return profile.workers if profile and not profile.recorded else []

    async def _discover(self) -> str:
        from accord.workers.discovery import HOW_TO_GET_ONE, discover

        if not (found := await discover()):
            raise NoWorker(HOW_TO_GET_ONE)
        self._found = found.how
        return found.spec


def last_terms(record: Record) -> Json:
    """The workers and limits that a run last had."""
    return next(event.data for event in reversed(record.events) if event.type in ("started", "resumed"))


def _require_same_rules(record: Record) -> None:
    """Replies that were given under other rules could only be sealed into a record that does not verify."""
    if not current_kind(record):
        run, release = record.run_id, record.start["accord"]
        raise Refused(
            f"Run {run} was paused by Accord {release}, whose rules for {record.kind} differ from this release's, so "
            f"nothing was sent. Resume it with that release, or start it again from its stored input: "
            f"accord resume {run} --restart"
        )


def _terms(pool: WorkerPool, limits: Limits) -> Json:
    return {
        "workers": [worker.info.to_json() for worker in pool.workers],
        "unable": {worker.info.name: failure_text(error) for worker, error in pool.out.items()},
        "limits": limits.to_json(),
    }


def _keep_latency(latency: LatencyStats) -> None:
    with suppress(StorageError):  # a hint for later runs is not worth failing this one
        latency.save()
