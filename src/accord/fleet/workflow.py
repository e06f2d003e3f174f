"""One task as a Temporal workflow. Temporal queues it, notices a dead machine, retries it and cancels it."""

from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

SOLVE = "accord.solve"
HEARTBEAT = timedelta(seconds=2)
GIVEN_UP_AFTER = timedelta(seconds=10)  # without a heartbeat
LIFETIME = timedelta(days=30)
MOST_TAKEOVERS = 50  # so that a task which brings its machine down does not do so for ever


@dataclass
class Ending:
    capped: bool = False  # it paused at a cap on calls or cost
    passed: bool = False  # for a trial


@workflow.defn(name="accord.task", sandboxed=False)
class TaskWorkflow:
    """It takes nothing, so that any two releases can share it. The task is in the mailbox of the same id."""

    @workflow.run
    async def run(self) -> Ending:
        try:
            return await _solve(attempts=1, priority=Priority())
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise
        # A plain retry would go to the back of the queue, behind the whole backlog.
        return await _solve(attempts=MOST_TAKEOVERS, priority=Priority(priority_key=1))


async def _solve(attempts: int, priority: Priority) -> Ending:
    ending: Ending = await workflow.execute_activity(
        SOLVE,
        result_type=Ending,
        start_to_close_timeout=LIFETIME,
        heartbeat_timeout=GIVEN_UP_AFTER,
        retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=2), maximum_attempts=attempts),
        cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        priority=priority,
    )
    return ending
