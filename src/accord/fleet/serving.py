"""A serving machine: it takes tasks from the queue, and solves them with its own workers, keys and sandbox."""

import asyncio
import contextlib
import logging
import socket
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from accord.batch.backlog.jobs import check_passes
from accord.batch.backlog.options import LOCAL_JOBS
from accord.domain.errors import AccordError, Refused
from accord.domain.options import RunOptions, SandboxOptions, listed
from accord.domain.results import Limits
from accord.engine.attempt import RunContext
from accord.engine.flight import no_worker
from accord.engine.run import Run
from accord.engine.session import Session
from accord.engine.worker_pool import WorkerPool
from accord.fleet.connection import QUEUE, connect
from accord.fleet.mailbox import Mailbox, Overtaken
from accord.fleet.mirror import Mirror, MirroredRun
from accord.fleet.options import ServeOptions
from accord.fleet.racing import alongside
from accord.fleet.records import ServingLedger, adopt
from accord.fleet.repositories import same_repository, snapshot_at
from accord.fleet.tasks import Task, require_inside
from accord.fleet.workflow import HEARTBEAT, SOLVE, Ending, TaskWorkflow
from accord.process.sandbox import require_sandbox
from accord.record.chain import Broken
from accord.record.journal import Journal
from accord.record.seal import public_key, signing_key
from accord.reports.text import one_line
from accord.solve.project import Project
from accord.solve.results import Solution, SolveRequest
from accord.solve.start import KIND, seat_workers
from accord.workers.masking import detail

TRIES = 2  # after the first, for a task that a machine cannot do, since the next machine may be able to
LAST_WORDS_SECONDS = 5

log = logging.getLogger(__name__)


async def serve_until_stopped(given: ServeOptions) -> None:
    async with TaskSession(given) as session:
        confined_by, pool = require_sandbox(session.grants), await session.pool()
        if len(pool.out) == len(pool.workers):
            raise no_worker("any seat", pool.out)
        names = [worker.info.name for worker in pool.workers]
    client, queue, jobs = await connect(given.temporal), given.queue or QUEUE, given.jobs or LOCAL_JOBS
    worker = Worker(
        client,
        task_queue=queue,
        workflows=[TaskWorkflow],
        activities=[Machine(given, client).solve],
        max_concurrent_activities=jobs,
        max_heartbeat_throttle_interval=HEARTBEAT,
        # Nothing waits for one particular machine, which may be dead, and work is spread by the queue alone.
        max_cached_workflows=0,
        disable_eager_activity_execution=True,
    )
    signing_key()
    async with worker:
        log.info(
            "Serving the queue %s, %d at once, with %s. Sandbox: %s.",
            queue,
            jobs,
            ", ".join(names),
            confined_by,
        )
        log.info("Records are sealed with the key %s", public_key())
        await asyncio.Future()


@dataclass(frozen=True, kw_only=True)
class _Options(RunOptions, SandboxOptions):
    pass


class TaskSession(Session):
    """One for each task, so that a worker which was out of quota yesterday is tried again."""

    def __init__(self, given: ServeOptions) -> None:
        shared = {field.name for field in fields(_Options)} & vars(given).keys()
        super().__init__(_Options(**{name: getattr(given, name) for name in shared}))
        self.grants.secrets = False
        self._running: RunContext | None = None

    @cached_property
    def ledger(self) -> ServingLedger:
        return self._exits.enter_context(ServingLedger())

    def lower_caps(self, asked: Limits) -> None:
        own = self.limits(KIND)
        self.options = replace(
            self.options,
            max_calls=min(own.max_calls, asked.max_calls),
            max_cost=min(own.max_cost, asked.max_cost),
            timeout=own.timeout or asked.timeout,
        )

    @property
    def capped(self) -> bool:
        return bool(self._running and self._running.budget.stop)

    def _context(self, journal: Journal, pool: WorkerPool, limits: Limits) -> RunContext:
        self._running = super()._context(journal, pool, limits)
        return self._running


class Machine:
    def __init__(self, given: ServeOptions, client: Client) -> None:
        self._given, self._client = given, client
        # A path names something on this machine, which only a trial on one machine, or its owner, can mean.
        on_one_machine = urlsplit(f"//{given.temporal}").hostname in ("localhost", "127.0.0.1", "::1")
        self._local_paths = on_one_machine or bool(given.repositories)

    @activity.defn(name=SOLVE)
    async def solve(self) -> Ending:
        info, beating = activity.info(), asyncio.create_task(_beat())
        try:
            return await self._take(Mailbox(self._client, str(info.workflow_id)))
        except Overtaken:
            raise ApplicationError("Another machine has taken the task over.") from None
        except (AccordError, Broken) as error:
            words = f"The serving machine {socket.gethostname()} could not do the task. {error}"
            log.warning("%s", one_line(words))
            raise ApplicationError(words, non_retryable=info.attempt >= TRIES) from None
        except Exception as error:
            log.exception("A task failed unexpectedly.")
            words = (
                f"The serving machine {socket.gethostname()} failed ({type(error).__name__}). See its output."
            )
            raise ApplicationError(words, non_retryable=info.attempt >= TRIES) from None
        finally:
            beating.cancel()

    async def _take(self, mailbox: Mailbox) -> Ending:
        await mailbox.read()
        task = Task.read(mailbox.task)
        if mailbox.record.events and mailbox.record.final:
            return Ending()
        allowed = listed(self._given.repositories)
        if allowed and not any(same_repository(task.repository, each) for each in allowed):
            raise Refused(
                f"{detail(task.repository)} is not among the repositories that it serves (--repository)."
            )
        require_inside(task.request)
        place = await snapshot_at(
            task.repository, task.commit, task.request.snapshot, local_paths=self._local_paths
        )
        async with TaskSession(self._given) as session:
            if task.trial is not None and task.request.check:
                return await _try_out(_placed(self._confined(task.request, session), place), task.trial)
            session.lower_caps(task.limits)
            if held := mailbox.record.events:
                adopt(session.ledger, mailbox.record, None)
                session.ledger.store_ending()
                held = session.ledger.record(mailbox.record.run_id).events
            mirror = Mirror(mailbox, held)
            try:
                result = await alongside(self._run(session, task.request, place, mirror), mirror.keep_up())
            except asyncio.CancelledError:
                with contextlib.suppress(TimeoutError, Overtaken):
                    await asyncio.wait_for(_send_sealed(session, mirror), LAST_WORDS_SECONDS)
                raise
            await _send_sealed(session, mirror)
            log.info("Run %s: %s. %s", result.run_id, result.status, one_line(result.reason))
            return Ending(capped=result.resumable and session.capped)

    async def _run(
        self, session: Session, request: SolveRequest, place: tuple[str, Path], mirror: Mirror
    ) -> Solution:
        async def protocol(run: Run, stored: SolveRequest, result: Solution) -> None:
            """The record keeps the submitter's folder, so that `accord apply` works there."""
            require_inside(stored)
            here = _placed(self._confined(stored, session), place)
            try:
                await KIND.protocol(MirroredRun(run, mirror), here, result)
            finally:
                result.root = stored.root

        kind = replace(KIND, protocol=protocol)
        if run_id := mirror.run_id:
            log.info("Going on with run %s.", run_id)
            return await session.resume(kind, run_id, [mirror.hear])
        await seat_workers(session, request := self._confined(request, session))
        log.info("Starting: %s", one_line(KIND.title(request))[:100])
        return await session.run(kind, request, [mirror.hear])

    def _confined(self, request: SolveRequest, session: Session) -> SolveRequest:
        """With this machine's grants alone. A setup command gets the network only if this machine named it."""
        own, check = self._given.setup, request.check
        check = check and check.model_copy(update={"setup": own or check.setup, "setup_online": bool(own)})
        return request.model_copy(update={"grants": session.grants, "check": check, "apply": False})


def _placed(request: SolveRequest, place: tuple[str, Path]) -> SolveRequest:
    return request.model_copy(update={"snapshot": place[0], "root": str(place[1])})


async def _try_out(request: SolveRequest, patch: str) -> Ending:
    tree = await asyncio.to_thread(Project(request.snapshot, Path(request.root), None).tree_of, patch)
    return Ending(passed=await check_passes(request, tree))


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(HEARTBEAT.total_seconds())


async def _send_sealed(session: TaskSession, mirror: Mirror) -> None:
    if mirror.run_id:
        await mirror.flush(session.ledger.ending and session.ledger.ending[-1])
        session.ledger.store_ending()
