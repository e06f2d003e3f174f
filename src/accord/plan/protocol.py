"""plan: [intake] > the thinking panel > one plan, or a stall with options."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from accord.engine.run import Run
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.snapshots import snapshot_tree
from accord.git.store import scratch_store
from accord.git.tree_diffs import Trees
from accord.plan.briefs import Problem
from accord.plan.panel import deliberate, intake
from accord.plan.results import PlanRequest, PlanResult
from accord.plan.verdict import standing


async def protocol(run: Run, request: PlanRequest, result: PlanResult) -> None:
    result.goal = request.goal
    goal = await intake(run, request.goal, request.context)
    with _checkouts(request.root) as checkouts:
        problem = Problem(goal, request.context, bool(checkouts), request.earlier)
        await deliberate(run, problem, checkouts, result, request.positions)
    positions = standing(result.rounds)
    asked = [round for round in result.rounds if round.kind != "earlier"]
    if len({position.tree for round in asked for position in round.positions}) > 1:
        result.notes.append(
            "The project changed while the run was stopped, so the seats read different trees."
        )
    if any(worker.small for worker in run.workers):
        result.notes.append("A small local model took part. Read what it wrote as a sketch, not as advice.")
    if result.plan:
        backers = sum(position.verdict == "propose" for position in positions)
        read = f" {len(standing(asked))} read it after your reply, and the rest back the earlier draft."
        partly = len(standing(asked)) < len(positions)
        result.end(
            "done", f"Plan agreed by {'all' if backers == 6 else f'{backers} of'} six seats.{read * partly}"
        )
    else:
        result.end("needs_human", f"No plan was agreed: {result.stall}.")


@contextmanager
def _checkouts(root: str | None) -> Iterator[ReadOnlyCheckouts | None]:
    """Outside a repository the folder may be a whole home, so the seats get only the files that were named."""
    if root is None:
        yield None
        return

    def working_tree() -> Trees:
        store = stores.enter_context(scratch_store())
        tree = snapshot_tree(store, Path(root)).tree
        return Trees(store, tree, tree)

    with ExitStack() as stores, ReadOnlyCheckouts(working_tree, Path(root).name) as checkouts:
        yield checkouts
