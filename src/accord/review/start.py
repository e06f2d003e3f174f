"""Reviewing a change."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from accord import __version__
from accord.domain.checks import Check
from accord.domain.context import Context
from accord.domain.errors import Refused
from accord.domain.events import Event
from accord.domain.goal import BREAKS_NOTHING, Goal
from accord.domain.options import PathLike, RunOptions, listed
from accord.domain.results import PlannedCall
from accord.domain.workers import WorkerInfo
from accord.engine.conventions import conventions
from accord.engine.intake import allowed_kinds, screen_input
from accord.engine.kinds import Kind
from accord.engine.session import Session
from accord.engine.verbs import blocking, verb
from accord.git import changes
from accord.git.change import Change, Origin, version
from accord.git.overlay import Overlay
from accord.git.parts import part_size, split
from accord.git.revisions import line_of
from accord.git.store import Store, scratch_store
from accord.git.tree_diffs import Trees
from accord.process.git import find_root
from accord.process.sandbox import require_sandbox
from accord.record.ledger import ledger_path
from accord.review import history
from accord.review.briefs import review_brief, reviewer_lens, shared, triplet_seats
from accord.review.memory import Memory, recall
from accord.review.options import ReviewOptions
from accord.review.protocol import input_of, protocol
from accord.review.pulls import pull_url, read_pull
from accord.review.results import Line, ReviewRequest, ReviewResult
from accord.review.verdict.own import leaked

SMALLEST_PART, LARGEST_PART = 2_000, 1_000_000_000


@verb(ReviewOptions)
async def review_async(given: ReviewOptions) -> ReviewResult:
    """Review a commit, a range, a pull request, the index, a patch (a path or bytes), or else the working tree."""
    if (given.target is not None) + given.staged + (given.diff is not None) > 1:
        raise Refused("Name one change: a commit or range, --staged, or --diff.")
    if given.part_chars is not None and not SMALLEST_PART <= given.part_chars <= LARGEST_PART:
        raise Refused(f"--part-chars must be at least {SMALLEST_PART:,}, and at most {LARGEST_PART:,}.")
    checks = {f"check {n}" if n > 1 else "check": command for n, command in enumerate(listed(given.check), 1)}
    texts = {
        name: text
        for name, text in {"goal": given.goal, "revision": given.target}.items()
        if text is not None
    }
    texts |= checks
    if empty := [name for name, text in texts.items() if not text.strip()]:
        raise Refused(f"The {empty[0]} is empty.")
    # No project is named: accord.toml belongs to the version under review.
    async with Session(given) as session:
        goal = {"goal": texts.pop("goal", "")}
        goal, context = screen_input(goal, given.files, None, given, fixed=texts, code=True)
        with scratch_store() as store:
            request, trees = await _request(session, given, store, goal["goal"], context)
            file = Path(given.memory) if given.memory else None
            memory = _memory(session, request, file)
            request.recalled = await recall(memory, request, trees, fresh=given.fresh)
            result = await start(session, request, trees)
    if file and result.run_id and not result.resumable:
        history.to_file(file, request, result)
    return result


review = blocking(review_async)


async def start(session: Session, request: ReviewRequest, trees: Trees | None = None) -> ReviewResult:
    def note(event: Event) -> None:
        if event.type == "started":
            history.note_review(session.ledger, request.line, event.run_id)

    if request.reproduce and not session.options.dry_run:
        require_sandbox(request.grants.plus(session.grants))
    result = await session.run(replace(KIND, protocol=partial(protocol, trees=trees)), request, [note])
    if result.dry_run:
        change = request.change
        result.dry_run.material[:0] = _material(request)
        result.not_reviewed, result.findings = change.not_reviewed, [leaked(leak) for leak in change.leaks]
        result.notes += [f"{finding.place}: {finding.problem}" for finding in result.findings]
        result.notes += [f"Not reviewed: {left.file} ({left.reason})." for left in change.not_reviewed]
    return result


async def _request(
    session: Session, given: ReviewOptions, store: Store, goal: str, context: Context
) -> tuple[ReviewRequest, Trees | None]:
    folder, target = Path(given.workspace or ".").resolve(), given.target and given.target.strip()
    read = await asyncio.to_thread(_read, store, folder, target, given.staged, given.diff)
    change, origin, trees, _ = read
    if (given.check or given.reproduce) and not origin:
        flag = "--check" if given.check else "--reproduce"
        raise Refused(f"{flag} needs the patched files, and the change fits no repository here.")
    paths = [file.path for file in change.files]
    quoted = await asyncio.to_thread(conventions, store, trees.base, paths) if trees else ""
    workers = [worker.info for worker in await session.workers()]
    request = ReviewRequest(
        change=change,
        origin=origin,
        goal=_goal(goal, change),
        check=_check(listed(given.check), folder, origin, given) if origin and given.check else None,
        reproduce=bool(given.reproduce or given.check),
        conventions=quoted,
        part_chars=given.part_chars or part_size(workers),
        line=_line(read, target, given.diff is not None),
        context=context,
        allowed=allowed_kinds(given),
    )
    request.line.mock = any(worker.placeholder for worker in workers)
    terms = request.model_dump_json(include={"goal", "check", "reproduce", "conventions", "context"})
    request.terms_digest = version(
        __version__, terms, str(origin is None), *(worker.name for worker in workers)
    )
    return request, trees


def _memory(session: Session, request: ReviewRequest, file: Path | None) -> Memory:
    if session.options.dry_run and not file and not ledger_path().exists():
        return Memory()
    return (
        history.from_file(session.ledger, file, request)
        if file
        else history.from_ledger(session.ledger, request)
    )


def _line(read: changes.Read, target: str | None, is_patch: bool) -> Line:
    base = read.trees.base if read.trees else read.change.tree
    if url := pull_url(target or ""):
        return Line(branch=url, since=url, base=base if read.trees else "")
    if is_patch or not read.origin:
        return Line(root=read.origin.root if read.origin else "", branch=read.change.source, base=base)
    branch, since = line_of(Path(read.origin.root), target or "HEAD")
    return Line(root=read.origin.root, branch=branch, since=since, base=base, head=read.head)


def _read(
    store: Store, folder: Path, target: str | None, staged: bool, diff: PathLike | bytes | None
) -> changes.Read:
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder.")
    repository = Overlay(store, root) if (root := find_root(folder)) else None
    if diff is not None:
        read = changes.read_patch(repository, diff if isinstance(diff, bytes) else Path(diff))
    elif url := pull_url(target or ""):
        read = read_pull(repository, url)
    elif not repository:
        raise Refused(f"{folder} is not in a git repository. Outside one, give a patch with --diff.")
    elif target is not None:
        read = changes.read_commits(repository, target)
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


def _check(commands: list[str], folder: Path, origin: Origin, options: RunOptions) -> Check:
    within = "/".join(folder.relative_to(origin.root).parts)
    return Check(command=commands[0], others=commands[1:], folder=within, allowed=allowed_kinds(options))


def _material(request: ReviewRequest) -> list[str]:
    rest = ["Any other file of the project that a seat opens, without secret files and credentials"]
    return [f"The diff of {file.path}" for file in input_of(request).to_read] + rest * bool(request.origin)


def _forecast(request: ReviewRequest, _workers: list[WorkerInfo]) -> list[PlannedCall]:
    subject = input_of(request)
    return [
        PlannedCall(
            seat=seat.name,
            chars=len(reviewer_lens(seat, request.reproduce))
            + len(shared(subject, part))
            + len(review_brief(subject, seat, part)),
            shared=len(shared(subject, part)),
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
        "findings.id",
        "findings.evidence",
        "findings.state",
        "fixed.id",
        "patch",
    ),
    root=lambda request: request.origin.root if request.origin else None,
    title=lambda request: request.change.purpose.partition("\n")[0] or request.change.source,
    forecast=_forecast,
    max_calls=200,
    max_cost=10.0,
)
