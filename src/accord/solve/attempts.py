"""One run's work on the user's project: the baseline, each attempt, and the patch that it leaves."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from accord.domain.base import Json, Model
from accord.domain.patches import Application, Verdict
from accord.engine.asks import Answer
from accord.engine.run import Run
from accord.git.applying import apply_patch
from accord.git.change import Change
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.diffs import without_secrets
from accord.git.patches import MAX_PATCH_BYTES
from accord.git.tree_diffs import Trees, diff_trees
from accord.screening.secrets import redact
from accord.solve import briefs as implementers
from accord.solve import endings
from accord.solve.briefs import Job
from accord.solve.project import Project
from accord.solve.proof import Proof
from accord.solve.results import Baseline, Implemented, Rung, Solution, SolveRequest, Try
from accord.solve.seat import implementer
from accord.solve.verdict.ladder import best, seat_for

ACCOUNT_CHARS = 2000


class _Taken(Model):
    tree: str


@contextmanager
def open_attempts(run: Run, request: SolveRequest, result: Solution) -> Iterator["Attempts"]:
    """The copy goes however the run ends. The snapshot stays if it stops early, for `resume`."""
    project = Project(request.snapshot or run.id, Path(request.root), request.check, request.grants)
    finished = False
    try:
        yield Attempts(run, request, result, project)
        finished = True
    finally:
        project.close(keep_snapshot=bool(request.snapshot) or not finished)


class Attempts:
    def __init__(self, run: Run, request: SolveRequest, result: Solution, project: Project) -> None:
        self.goal = request.goal
        self._run, self._request, self._result, self._project = run, request, result, project
        self._proof = Proof(run, project, request.goal.raw_user_input)
        endings.describe(request, result)

    @property
    def tried(self) -> list[Try]:
        return [*self._request.earlier, *self._result.attempts]

    async def prepare(self) -> str:
        """Take the snapshot and run the baseline. Returns why no patch could be checked, if that is so."""

        def take() -> _Taken:
            if not self._request.snapshot:
                self._project.take_snapshot()
            return _Taken(tree=self._project.snapshot.tree)

        self._result.tree = (await self._run.step("snapshot", _Taken, partial(asyncio.to_thread, take))).tree
        if not (baseline := await self._proof.start(self._request.check_origin)):
            return ""
        failing = list(baseline.tests.failing)
        ran = len(baseline.tests.passed) + len(baseline.tests.failed)
        self._result.baseline = Baseline(
            passed=baseline.green, failing=failing, tests=ran, cached=baseline.cached
        )
        self._result.notes += baseline.notes
        return self._proof.obstacle()

    async def attempt(self, rung: Rung, trigger: str) -> Try:
        """A retry goes on from the last patch. Any other rung starts on a clean tree."""
        earlier = self._result.attempts
        if rung in ("retry", "fresh"):
            self._run.escalate(rung, rung, trigger)
        job = self._job(rung, failures=earlier[-1:] if rung == "retry" else self.tried)
        return await self._implement(job, rung, earlier[-1].patch if rung == "retry" else "", trigger)

    async def repair(self, last: Try, batch: str, trigger: str) -> Try:
        self._run.escalate(f"repair/{last.repair + 1}", "repair", trigger)
        return await self._implement(
            self._job("repair", batch=batch), last.rung, last.patch, trigger, last.repair + 1
        )

    def history(self) -> str:
        return implementers.history(self._job("panel", failures=self.tried))

    def checkouts(self, patch: str) -> ReadOnlyCheckouts:
        return ReadOnlyCheckouts(partial(self._trees, patch), self._project.root.name)

    async def change(self, candidate: Try) -> Change:
        """The patch as a reading seat may see it."""

        def read() -> Change:
            diff = diff_trees(self._trees(candidate.patch))
            return without_secrets(diff, tree=candidate.tree, source="the patch")[0]

        return await self._run.step(f"change/{candidate.tree}", Change, partial(asyncio.to_thread, read))

    async def apply(self) -> Application:
        async def act() -> Application:
            # Not in a thread, where it would go on after Ctrl-C had sealed the run as not applied.
            return apply_patch(self._project.root, self._result.patch or "")

        return await self._run.step("apply", Application, act, "Applying the patch")

    def _trees(self, patch: str) -> Trees:
        return Trees(self._project.store, self._project.snapshot.tree, self._project.tree_of(patch))

    def _job(self, lens: str, failures: list[Try] | None = None, batch: str = "") -> Job:
        return Job(
            self._request, self.goal, lens, self._result.plan, self._proof.baseline, failures or [], batch
        )

    async def _implement(self, job: Job, rung: Rung, start: str, trigger: str, repair: int = 0) -> Try:
        attempts, order = self._result.attempts, self._request.order
        name = order[seat_for("retry" if repair else rung, self.tried, order, thrifty=self._request.thrifty)]
        ask = implementer(job, self._run.workers, name, len(attempts) + 1)
        ask = replace(ask, open=partial(self._project.open, start), collect=self._collect)
        answer = await self._run.ask(ask)
        verdict = _without_patch(answer)
        patch = "" if verdict else answer.work["patch"]
        twin = next((each.check for each in attempts if patch and each.patch == patch), None)
        attempt = Try(
            rung=rung,
            worker=answer.worker.name,
            check=verdict or twin or await self._proof.verdict(ask.round, patch),
            trigger=trigger,
            repair=repair,
            summary=_account(answer),
            tree=answer.work["tree"] if patch else self._result.tree,
            repeated=twin is not None,
            patch=patch,
        )
        attempts.append(attempt)
        endings.stand_on(self._result, best(attempts))
        return attempt

    async def _collect(self) -> Json:
        patch = await self._project.collect()
        return {"patch": patch, "tree": self._project.tree_of(patch or "")}


def _account(answer: Answer[Implemented]) -> str:
    """The worker has read the source, and may quote a credential from it."""
    return redact(answer.reply.summary).strip()[:ACCOUNT_CHARS]


def _without_patch(answer: Answer[Implemented]) -> Verdict | None:
    patch = answer.work["patch"]
    if answer.reply.outcome == "cannot_be_done":
        said = f"The worker says that it cannot be done: {_account(answer) or 'it gives no reason'}"
        return Verdict(outcome="gave_up", reason=f"{said.rstrip('.')}.")
    if patch is None:
        return Verdict(outcome="failed", reason=f"The patch is over the limit of {MAX_PATCH_BYTES >> 20} MB.")
    return None if patch else Verdict(outcome="no_change", reason="The worker changed no file.")
