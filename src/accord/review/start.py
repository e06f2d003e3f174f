"""Reviewing a change."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from accord.domain.checks import Check
from accord.domain.errors import Refused
from accord.domain.goal import BREAKS_NOTHING, Goal
from accord.domain.options import PathLike, RunOptions
from accord.domain.results import PlannedCall
from accord.engine.intake import allowed_kinds, screen_input
from accord.engine.kinds import Kind
from accord.engine.session import Session
from accord.engine.verbs import blocking, verb
from accord.git import changes
from accord.git.change import Change, Origin
from accord.git.overlay import Overlay
from accord.git.parts import part_size, split
from accord.git.store import Store, scratch_store
from accord.process.git import find_root
from accord.review.briefs import review_brief, reviewer_lens, shared, triplet_seats
from accord.review.options import ReviewOptions
from accord.review.protocol import input_of, protocol
from accord.review.results import ReviewRequest, ReviewResult
from accord.review.verdict.own import leaked

SMALLEST_PART, LARGEST_PART = 2_000, 1_000_000_000


@verb(ReviewOptions)
async def review_async(given: ReviewOptions) -> ReviewResult:
    """Review a commit, a range, the index, a patch (a path or bytes), or else the working tree."""
    if (given.target is not None) + given.staged + (given.diff is not None) > 1:
        raise Refused("Name one change: a commit or range, --staged, or --diff.")
    if given.part_chars is not None and not SMALLEST_PART <= given.part_chars <= LARGEST_PART:
        raise Refused(f"--part-chars must be at least {SMALLEST_PART:,}, and at most {LARGEST_PART:,}.")
    texts = {
        name: text
        for name, text in {"goal": given.goal, "check": given.check, "revision": given.target}.items()
        if text is not None
    }
    if empty := [name for name, text in texts.items() if not text.strip()]:
        raise Refused(f"The {empty[0]} is empty.")
    # No project is named: accord.toml belongs to the version under review.
    async with Session(given) as session:
        goal = {"goal": texts.pop("goal", "")}
        goal, context = screen_input(goal, given.files, None, given, fixed=texts, code=True)
        folder = Path(given.workspace or ".").resolve()
        with scratch_store() as store:
            change, origin, trees = await asyncio.to_thread(
                _read, store, folder, given.target, given.staged, given.diff
            )
            request = ReviewRequest(
                change=change,
                origin=origin,
                goal=_goal(goal["goal"], change),
                check=_check(given.check, folder, origin, given) if given.check else None,
                part_chars=given.part_chars or part_size(worker.info for worker in await session.workers()),
                context=context,
                allowed=allowed_kinds(given),
            )
            result = await session.run(replace(KIND, protocol=partial(protocol, trees=trees)), request)
    if result.dry_run:
        result.dry_run.material[:0] = _material(request)
        result.not_reviewed, result.findings = change.not_reviewed, [leaked(leak) for leak in change.leaks]
        result.notes += [f"{finding.place}: {finding.problem}" for finding in result.findings]
        result.notes += [f"Not reviewed: {left.file} ({left.reason})." for left in change.not_reviewed]
    return result


review = blocking(review_async)


def _read(
    store: Store, folder: Path, target: str | None, staged: bool, diff: PathLike | bytes | None
) -> changes.Read:
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder.")
    repository = Overlay(store, root) if (root := find_root(folder)) else None
    if diff is not None:
        read = changes.read_patch(repository, diff if isinstance(diff, bytes) else Path(diff))
    elif not repository:
        raise Refused(f"{folder} is not in a git repository. Outside one, give a patch with --diff.")
    elif target is not None:
        read = changes.read_commits(repository, target.strip())
    else:
        read = changes.read_index(repository) if staged else changes.read_working_tree(repository)
    if not (read.change.files or read.change.not_reviewed):
        hint = "" if target or diff else " For the last commit: accord review HEAD"
        raise Refused(f"Nothing to review: there is no difference in {read.change.source}.{hint}")
    return read


def _goal(given: str | None, change: Change) -> Goal:
    """A commit message is named by the goal and never put in it, so that it cannot rewrite the terms."""
    implied = (
        "what its author states as its purpose" if change.purpose else "what it evidently sets out to do"
    )
    goal = given or f"The change does {implied}."
    return Goal(raw_user_input=goal, normalized_goal=goal, constraints=[BREAKS_NOTHING])


def _check(command: str, folder: Path, origin: Origin | None, options: RunOptions) -> Check:
    if not origin:
        raise Refused("--check needs the patched files, and the patch fits no repository here.")
    within = "/".join(folder.relative_to(origin.root).parts)
    return Check(command=command, folder=within, allowed=allowed_kinds(options))


def _material(request: ReviewRequest) -> list[str]:
    rest = ["Any other file of the project that a seat opens, without secret files and credentials"]
    return [f"The diff of {file.path}" for file in request.change.files] + rest * bool(request.origin)


def _forecast(request: ReviewRequest, _workers: list[str]) -> list[PlannedCall]:
    subject = input_of(request)
    return [
        PlannedCall(
            seat=seat.name,
            chars=len(reviewer_lens(seat, request.reproduce))
            + len(shared(subject, part))
            + len(review_brief(subject, seat, part)),
            prefer=seat.prefer,
            access="read" if subject.readable else "text",
        )
        for part in split(subject.to_read, request.part_chars)
        for seat in triplet_seats(range(3))
    ]


KIND = Kind(
    name="review",
    request=ReviewRequest,
    result=ReviewResult,
    protocol=protocol,
    rules=2,
    verdict=(
        "exit",
        "tree",
        "reviewed",
        "verdicts.counted",
        "findings.file",
        "findings.line",
        "findings.blocking",
    ),
    root=lambda request: request.origin.root if request.origin else None,
    title=lambda request: request.change.purpose.partition("\n")[0] or request.change.source,
    forecast=_forecast,
    max_calls=200,
    max_cost=10.0,
)
