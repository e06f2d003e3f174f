"""The submitter's side: each task goes to the queue, and its record comes back into the user's ledger."""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import Coroutine
from datetime import timedelta
from functools import lru_cache
from typing import Any, Self

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import ApplicationError, WorkflowAlreadyStartedError
from temporalio.service import RPCError

from accord.batch.backlog.jobs import Job, not_run
from accord.batch.backlog.options import SolveBatchOptions
from accord.batch.backlog.origin import Origin
from accord.batch.backlog.results import BacklogResult
from accord.batch.bulk import SCOPE, Bulk
from accord.domain.errors import AccordError, Paused, Refused, Unfilled
from accord.domain.grants import Grants
from accord.domain.results import Limits, Result
from accord.domain.workers import Usage
from accord.engine.stored import result_of
from accord.fleet.allowances import Allowances
from accord.fleet.connection import QUEUE, connect, require_answer, unreachable
from accord.fleet.mailbox import Mailbox, Overtaken
from accord.fleet.racing import alongside
from accord.fleet.records import adopt
from accord.fleet.repositories import remote_of
from accord.fleet.tasks import Task
from accord.fleet.workflow import LIFETIME, Ending, TaskWorkflow
from accord.record.accounts import calls_in, usages_in
from accord.record.chain import Broken
from accord.record.ledger import ledger_path
from accord.record.records import Record
from accord.solve.project import Project
from accord.solve.results import SolveRequest
from accord.solve.start import KIND
from accord.solve.tasks import Start

SUBMITTED = "submitted"
LEAST_DOLLARS, LEAST_CALLS = 1.0, 2  # that a task is sent with, while the cap has them
WATCH_SECONDS = 5
CANCEL_SECONDS = 5

log = logging.getLogger(__name__)


class Fleet:
    """A `Runner` for a batch."""

    _client: Client

    def __init__(self, given: SolveBatchOptions, start: Start, bulk: Bulk) -> None:
        self._address, self._queue = given.temporal or "", given.queue or QUEUE
        self._root, self._bulk, self._timeout = start.root, bulk, given.timeout
        self._allowances = Allowances(bulk.job_budget)
        self._repository = self._commit = ""
        self._notes: list[str] = []
        self._signers: set[str] = set()
        self._stop: AccordError | None = None  # after which no task is sent
        # Every check is tried on the same few trees.
        self._patch_to = lru_cache(8)(lambda name, tree: Project(name, start.root, None).patch_to(tree))
        self._watching: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._watching:
            self._watching.cancel()
            await asyncio.gather(self._watching, return_exceptions=True)

    def knows(self, job: Job) -> bool:
        return bool(self._bulk.begun(job.key) or self._submitted(job))

    def expect(self, job: Job) -> None:
        """Only the serving machines know their workers' prices."""
        estimate, known = self._bulk.estimate, self.knows(job)
        estimate.runs, estimate.stored = estimate.runs + 1, estimate.stored + known
        estimate.calls, estimate.cost_usd = estimate.calls + (not known), None

    async def open(self, origin: Origin) -> None:
        if origin.modified or not origin.commit:
            lacking = f"your changes to {', '.join(origin.modified)}" if origin.commit else "your files"
            raise Refused(
                f"Serving machines fetch a commit, so they would not see {lacking}. Commit and push first."
            )
        self._repository, self._commit = remote_of(self._root), origin.commit
        if origin.untracked:
            self._notes.append(
                f"Serving machines did not see untracked files, such as {', '.join(origin.untracked)}."
            )
        if self._bulk.grants != Grants():
            self._notes.append(
                "A task cannot loosen a serving machine's sandbox. Give those flags to `accord serve`."
            )
        self._client = await connect(self._address)
        self._watching = asyncio.create_task(self._watch())

    async def solve(self, job: Job) -> Result:
        """A task that pauses at its share of the cap is sent again with twice as much, while there is more."""
        budget, tasks = self._bulk.job_budget, max(1, self._bulk.estimate.calls)
        calls = max(LEAST_CALLS, budget.max_calls // tasks) if budget.max_calls else KIND.max_calls
        dollars = min(KIND.max_cost, max(LEAST_DOLLARS, (budget.max_cost or 0) / tasks))
        while not ((stored := self._stored(job)) and stored.final):
            async with self._allowances.hold(calls, dollars) as share:
                if not (self._stop or share.max_calls):
                    self._stop = Paused(
                        f"The cap of {budget.max_calls:,} calls for the whole command is spent."
                    )
                from_before = bool(self._submitted(job))
                if self._stop and not from_before:
                    break
                mailbox = Mailbox(self._client, self._submitted(job) or _new_id())
                ending = await self._exchange(mailbox.id, self._solve_there(mailbox, job, share, from_before))
            if from_before and not self._stop:
                continue
            if not (ending and ending.capped):
                break
            if share.max_calls < calls or share.max_cost < dollars:
                self._stop = self._stop or Paused("The next call could pass the cap for the whole command.")
            elif dollars >= KIND.max_cost and calls >= KIND.max_calls:
                break
            calls, dollars = min(2 * calls, max(calls, KIND.max_calls)), min(2 * dollars, KIND.max_cost)
        return self._result(job)

    async def passes(self, request: SolveRequest, tree: str) -> bool:
        if (patch := await asyncio.to_thread(self._patch_to, request.snapshot, tree)) is None:
            raise Paused("Together they are over the limit on a patch's size.")
        where, nothing = (
            {"repository": self._repository, "commit": self._commit},
            Limits(max_calls=0, max_cost=0),
        )
        task = Task.model_validate({**where, "request": request, "limits": nothing, "trial": patch})
        mailbox = Mailbox(self._client, _new_id())
        broken = isinstance(self._stop, Unfilled)  # a spent cap is no reason to stop, since a check is free
        if broken or not (ending := await self._exchange(mailbox.id, self._try_there(mailbox, task))):
            raise Paused("The batch has stopped.")
        return ending.passed

    def report(self, result: BacklogResult) -> None:
        result.notes += [*self._notes, *([str(self._stop)] if self._stop else [])]
        result.signers = sorted(self._signers)

    async def _exchange(self, id: str, work: Coroutine[Any, Any, Ending | None]) -> Ending | None:
        """Do some work on the task with this id. A fault stops the batch, and an interruption cancels the task."""
        assert self._watching
        try:
            return await alongside(work, _failure_of(self._watching))
        except RPCError as error:
            self._stop = unreachable(self._address, error)
        except Overtaken:
            self._stop = Unfilled("Another command is sending the same tasks.")
        except Broken as error:
            self._stop = Unfilled(f"What the Temporal server holds for the task {id} is not whole: {error}.")
        except Unfilled as error:
            self._stop = error
        except asyncio.CancelledError:
            with contextlib.suppress(RPCError, TimeoutError):
                await asyncio.wait_for(self._client.get_workflow_handle(id).cancel(), CANCEL_SECONDS)
            raise
        return None

    async def _try_there(self, mailbox: Mailbox, task: Task) -> Ending | None:
        await mailbox.send(mailbox.record, task.to_json())
        ending = await self._wait_for(mailbox.id, quietly=False)
        await mailbox.discard()
        return ending

    async def _solve_there(self, mailbox: Mailbox, job: Job, share: Limits, quietly: bool) -> Ending | None:
        try:
            return await self._send_and_collect(mailbox, job, share, quietly)
        except Broken:
            self._bulk.ledger.side.remove(SUBMITTED, job.key)  # the next command sends it afresh
            raise

    async def _send_and_collect(
        self, mailbox: Mailbox, job: Job, share: Limits, quietly: bool
    ) -> Ending | None:
        """Send the task, or find it where an earlier command left it; wait for its end; and collect its record."""
        side, before = self._bulk.ledger.side, self._stored(job) or Record([], None)
        if quietly:
            await mailbox.read()
        side.put(SUBMITTED, job.key, mailbox.id)
        if not mailbox.task:
            await mailbox.send(before, self._task(job, before, share).to_json())
        ending = await self._wait_for(mailbox.id, quietly)
        await mailbox.read()
        if (record := mailbox.record).events:
            self._require_as_asked(record, job)
            adopt(self._bulk.ledger, record, str(self._root))
            side.put(SCOPE, job.key, record.run_id)
            self._charge(before, record)
        side.remove(SUBMITTED, job.key)
        await mailbox.discard()
        return ending

    async def _wait_for(self, id: str, quietly: bool) -> Ending | None:
        with contextlib.suppress(WorkflowAlreadyStartedError):
            await self._client.start_workflow(
                TaskWorkflow.run,
                id=id,
                task_queue=self._queue,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                execution_timeout=LIFETIME,
                task_timeout=timedelta(seconds=5),
            )
        try:
            return await self._client.get_workflow_handle_for(TaskWorkflow.run, id).result()
        except WorkflowFailureError as failure:
            cause = getattr(failure.cause, "cause", None) or failure.cause
            if not quietly:  # an earlier command's failure may have been mended since
                said = (
                    cause.message
                    if isinstance(cause, ApplicationError)
                    else f"Temporal ended a task: {cause}."
                )
                self._stop = self._stop or Unfilled(said)
            return None

    def _task(self, job: Job, before: Record, share: Limits) -> Task:
        assert job.request
        limits = Limits(
            max_calls=calls_in(before.events) + share.max_calls,
            max_cost=(_used(before).cost_usd or 0) + share.max_cost,
            timeout=self._timeout,
        )
        return Task(repository=self._repository, commit=self._commit, request=job.request, limits=limits)

    def _require_as_asked(self, record: Record, job: Job) -> None:
        """`accord apply` writes where the record says."""
        assert job.request
        request, root = record.start.get("request", {}), str(self._root)
        roots = {request.get("root"), (record.result or {}).get("root") or root}
        if record.kind != KIND.name or roots != {root} or request.get("goal") != job.request.goal.to_json():
            raise Broken("its record is for another task")

    def _charge(self, before: Record, after: Record) -> None:
        budget, earlier, now = self._bulk.job_budget, _used(before), _used(after)
        budget.calls += calls_in(after.events) - calls_in(before.events)
        budget.charge(Usage(**{name: value - (getattr(earlier, name) or 0) for name, value in now}))
        if any(usage.cost_usd is None for usage in usages_in(after.events)):
            budget.charge(Usage())  # the total is then unknown too

    def _submitted(self, job: Job) -> str | None:
        return self._bulk.ledger.side.get(SUBMITTED, job.key) if ledger_path().exists() else None

    def _stored(self, job: Job) -> Record | None:
        return self._bulk.ledger.record(run_id) if (run_id := self._bulk.begun(job.key)) else None

    def _result(self, job: Job) -> Result:
        stop = self._stop or Paused("It was cancelled.")
        if not (record := self._stored(job)):
            return not_run(stop.status, f"Not {'collected' if self._submitted(job) else 'started'}. {stop}")
        self._signers |= {record.seal.key} if record.seal else set()
        return result_of(record)

    async def _watch(self) -> None:
        """Raises once the server stops answering, which a long poll would wait out for ever."""
        asked = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=self._queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        with contextlib.suppress(RPCError):
            if not (await self._client.workflow_service.describe_task_queue(asked)).pollers:
                log.warning(
                    "No machine serves this queue yet. Start one: accord serve --temporal %s", self._address
                )
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            await require_answer(self._client)


def _new_id() -> str:
    return f"accord-{secrets.token_hex(12)}"


async def _failure_of(task: "asyncio.Task[None]") -> None:
    await asyncio.shield(task)


def _used(record: Record) -> Usage:
    """With the costs that are known."""
    known = (usage.model_copy(update={"cost_usd": usage.cost_usd or 0}) for usage in usages_in(record.events))
    return sum(known, Usage(cost_usd=0))
