"""One run's work on the user's project: the baseline, each attempt, and the patch that it leaves."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from accord.domain.base import Json, Model
from accord.domain.checks import Check
from accord.domain.errors import NeedsNetwork, Refused
from accord.domain.patches import Application, Verdict
from accord.engine.asks import Answer
from accord.engine.conventions import conventions
from accord.engine.run import Run
from accord.git.applying import beyond_recovery
from accord.git.change import Change
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.diffs import change_for_seats
from accord.git.edits import edits_in
from accord.git.patches import MAX_PATCH_BYTES, patch_between
from accord.git.tree_diffs import Trees, diff_trees
from accord.review.reproduce import Reproducer, Site
from accord.screening.secrets import redact
from accord.solve import briefs as implementers
from accord.solve import endings
from accord.solve.briefs import Job
from accord.solve.continuing import Placed, place
from accord.solve.delivery import Delivery, branch_of, deliver
from accord.solve.project import Project
from accord.solve.proof import Proof
from accord.solve.results import Baseline, Implemented, Rung, Solution, SolveRequest, Try
from accord.solve.seat import implementer
from accord.solve.verdict.ladder import best, seat_for

ACCOUNT_CHARS = 2000


class _Taken(Model):
    tree: str
    branch: str = ""
    conventions: str = ""
    placed: Placed = Placed()


class _Finished(Model):
    """A worker's patch once lock files are up to date and the fix command has run."""

    tree: str = ""
    patch: str | None = None  # only if that changed it
    change: str | None = None  # only if the working tree holds a part of it already
    packages: list[str] = []
    failure: str = ""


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
        self.goal, self.plan_notes, self.project = request.goal, request.plan_notes, project
        self._run, self._request, self._result = run, request, result
        self._proof, self._taken = Proof(run, project, request), _Taken(tree="")
        endings.fill_from_request(request, result)

    @property
    def tried(self) -> list[Try]:
        return [*self._request.earlier, *self._result.attempts]

    @property
    def conventions(self) -> str:
        return self._taken.conventions

    async def prepare(self) -> str:
        """Take the snapshot and run the baseline. Returns why no patch could be checked, if that is so."""
        result = self._result
        self._taken = await self._run.step("snapshot", _Taken, partial(asyncio.to_thread, self._take))
        result.tree, result.branch, self.project.rewind = (
            self._taken.tree,
            self._taken.branch,
            self._taken.placed.rewind,
        )
        if not (baseline := await self._proof.start()):
            return ""
        ran = len(baseline.tests.passed) + len(baseline.tests.failed)
        failing = list(baseline.tests.failing)
        result.baseline = Baseline(passed=baseline.green, failing=failing, tests=ran, cached=baseline.cached)
        result.sandbox = baseline.sandbox or None
        result.notes += baseline.notes
        return baseline.obstacle

    async def attempt(self, rung: Rung, trigger: str) -> Try:
        """A retry goes on from the last patch. Any other rung starts from the code as the run found it."""
        earlier = self._result.attempts
        if rung in ("retry", "fresh"):
            self._run.escalate(rung, rung, trigger)
        lens = "reply" if self._request.replies_to and not self.tried else rung
        job = self._job(lens, failures=earlier[-1:] if rung == "retry" else self.tried)
        start = (earlier[-1].patch if rung == "retry" else "") or self._taken.placed.start
        return await self._climb(job, rung, start, trigger)

    async def repair(self, last: Try, batch: str, trigger: str) -> Try:
        self._run.escalate(f"repair/{last.repair + 1}", "repair", trigger)
        return await self._climb(
            self._job("repair", batch=batch), last.rung, last.patch, trigger, last.repair + 1
        )

    async def solve_blind(self, first: Try, earlier: Try | None) -> Try:
        """A second solution, by another worker if there is one. With `earlier`, it is that solution's retry."""
        name = next((each for each in self._request.order if each != first.worker), self._request.order[0])
        job = self._job("retry", failures=[earlier]) if earlier else self._job("solo")
        return await self._implement(
            job, name, "second", 2 if earlier else 1, earlier.patch if earlier else ""
        )

    def history(self) -> str:
        return implementers.history(self._job("panel", failures=self.tried))

    def checkouts(self, patch: str) -> ReadOnlyCheckouts:
        return ReadOnlyCheckouts(partial(self._trees, patch), self.project.root.name)

    def reproducer(self, candidate: Try, checkouts: ReadOnlyCheckouts) -> Reproducer | None:
        """Without a check, nothing says that this project's code can run here."""

        async def site() -> Site:
            trees = await asyncio.to_thread(self._trees, candidate.patch)
            return Site(self.project.workspace, trees)

        check = self._request.check
        return Reproducer(self._run, site, check, checkouts.scrubbed) if check else None

    async def change(self, candidate: Try) -> Change:
        """The patch as a reading seat may see it."""

        def read() -> Change:
            diff = diff_trees(self._trees(candidate.patch))
            return change_for_seats(diff, tree=candidate.tree, source="the patch")[0]

        return await self._run.step(f"change/{candidate.tree}", Change, partial(asyncio.to_thread, read))

    async def deliver(self) -> Application:
        """Apply the patch that the result stands on, unless it is to be kept."""
        request, result = self._request, self._result
        if not request.apply:
            await self.note_deletes()
            return Application(deletes=result.deletes)
        delivery = Delivery(
            root=self.project.root,
            patch=result.patch or "",
            tree=result.tree,
            branch=result.branch,
            check=request.check,
            grants=request.grants,
        )

        def say(label: str) -> None:
            self._run.note("began", "apply/again", {"label": label})

        act = partial(deliver, delivery, self.project.store, say)
        return await self._run.step("apply", Application, act, "Applying the patch")

    async def note_deletes(self) -> None:
        """A person who is to accept the patch must know what it would delete for good."""
        patch = self._result.patch or ""

        def look() -> Application:
            return Application(deletes=beyond_recovery(self.project.root, patch))

        if any(edit.after == "" for edit in edits_in(patch)):
            found = await self._run.step("deletes", Application, partial(asyncio.to_thread, look))
            self._result.deletes = found.deletes

    def _take(self) -> _Taken:
        project, earlier = self.project, self._request.replies_to
        if not self._request.snapshot:
            project.take_snapshot()
        tree = project.snapshot.tree
        return _Taken(
            tree=tree,
            branch=branch_of(project.root),
            conventions=conventions(project.store, tree),
            placed=place(project.store, tree, earlier) if earlier else Placed(),
        )

    def _trees(self, patch: str) -> Trees:
        return Trees(self.project.store, self.project.base, self.project.tree_of(patch))

    def _job(self, lens: str, failures: list[Try] | None = None, batch: str = "") -> Job:
        return Job(
            request=self._request,
            goal=self.goal,
            lens=lens,
            plan=self._result.plan,
            baseline=self._proof.baseline,
            failures=failures or [],
            batch=batch,
            conventions=self.conventions,
            plan_notes=self.plan_notes,
            unplaced=self._taken.placed.unplaced,
        )

    async def _climb(self, job: Job, rung: Rung, start: str, trigger: str, repair: int = 0) -> Try:
        attempts, order = self._result.attempts, self._request.order
        name = order[seat_for("retry" if repair else rung, self.tried, order, thrifty=self._request.thrifty)]
        attempt = await self._implement(job, name, "implement", len(attempts) + 1, start)
        attempt.rung, attempt.trigger, attempt.repair = rung, trigger, repair
        attempts.append(attempt)
        endings.stand_on(self._result, best(attempts))
        return attempt

    async def _implement(self, job: Job, worker: str, stage: str, number: int, start: str) -> Try:
        ask = implementer(job, self._run.workers, worker, number, stage)
        answer = await self._run.ask(
            replace(
                ask,
                open=partial(self.project.open, start),
                collect=self._collect,
                shell=self._shell,
                reach=lambda: self.project.workspace.reach(),
                env=lambda: self.project.workspace.worker_env(),
            )
        )
        name = str(number) if stage == "implement" else f"{stage}-{number}"
        made = None if answer.reply.outcome == "cannot_be_done" else answer.work["patch"]
        patch, finished = made or "", _Finished(tree=self._result.tree)
        if patch or (made is not None and self.project.rewind):
            act = partial(self._finish, patch, fix=answer.reply.outcome == "done")
            check = self._request.check
            label = f"Running `{check.fix}`" if check and check.fix else ""
            finished = await self._run.step(f"patch/{name}", _Finished, act, label)
        patch = patch if finished.patch is None else finished.patch
        change = patch if finished.change is None or stage != "implement" else finished.change
        unrelated = answer.reply.remaining_failures_are_unrelated
        verdict = _without_a_check(answer, change, finished.failure)
        twin = None if verdict else self._twin(patch, unrelated=unrelated)
        return Try(
            rung="solo",
            worker=answer.worker.name,
            check=verdict or twin or await self._proof.verdict(name, patch, unrelated=unrelated),
            summary=_account(answer),
            tree=finished.tree,
            repeated=twin is not None,
            packages=finished.packages,
            patch=patch,
            change=change,
        )

    def _twin(self, patch: str, *, unrelated: bool) -> Verdict | None:
        """The verdict on the same patch, unless the worker now says something of it that could change that."""
        same = (
            each.check
            for each in self._result.attempts
            if each.patch == patch and each.check.passed is not None
        )
        return next((each for each in same if each.passed or not unrelated), None)

    async def _collect(self) -> Json:
        return {"patch": await self.project.collect()}

    async def _shell(self, command: str) -> str:
        try:
            return await self.project.workspace.shell(command, self._request.check)
        except Refused:  # a run with no check may start without a sandbox
            return "No command can run here, since there is no sandbox."

    async def _finish(self, patch: str, *, fix: bool) -> _Finished:
        project, request = self.project, self._request
        finished = _Finished(tree=await asyncio.to_thread(project.tree_of, patch))
        if fix:
            check = request.check or Check(command="", folder=request.folder, allowed=request.allowed)
            fixed = await project.workspace.fix(finished.tree, check)
            if fixed.needs_network:
                raise NeedsNetwork(fixed.needs_network)
            finished.packages, finished.failure = fixed.packages, fixed.failure
            if fixed.tree != finished.tree:
                finished.tree, finished.patch = (
                    fixed.tree,
                    await asyncio.to_thread(project.patch_to, fixed.tree) or "",
                )
        if project.rewind:
            between = partial(patch_between, project.store, project.snapshot.tree, finished.tree)
            finished.change = await asyncio.to_thread(between) or ""
        return finished


def _account(answer: Answer[Implemented]) -> str:
    """The worker has read the source, and may quote a credential from it."""
    return redact(answer.reply.summary).strip()[:ACCOUNT_CHARS]


def _without_a_check(answer: Answer[Implemented], change: str, failure: str) -> Verdict | None:
    said = _account(answer)
    if answer.reply.outcome == "cannot_be_done":
        reason = f"The worker says that it cannot be done: {said or 'it gives no reason'}"
        return Verdict(outcome="gave_up", reason=f"{reason.rstrip('.')}.")
    if answer.reply.outcome == "question" and said:
        return Verdict(outcome="asked", reason=f"The worker asks: {said}")
    if answer.work["patch"] is None:
        return Verdict(outcome="failed", reason=f"The patch is over the limit of {MAX_PATCH_BYTES >> 20} MB.")
    if failure:
        return Verdict(
            outcome="failed", reason="The fix command or the lock file's update failed.", output=failure
        )
    return None if change else Verdict(outcome="no_change", reason="The worker changed no file.")
