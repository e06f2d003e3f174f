"""apply and undo: put a run's patch into the working tree, which accepts it, or take it out again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from accord.domain.errors import AccordError, Refused
from accord.domain.grants import Grants
from accord.domain.options import PathLike, listed
from accord.domain.patches import Application
from accord.domain.results import Result
from accord.engine.follow_up import read_as
from accord.engine.verbs import blocking
from accord.git.applying import apply_patch
from accord.git.store import scratch_store
from accord.process.environment import refuse_if_nested
from accord.process.scratch import reap_orphans
from accord.record.ledger import Ledger, record_of
from accord.record.records import Record
from accord.record.rulings import rule_on, rulings_on
from accord.record.served import to_go_on_from
from accord.reports.text import some
from accord.review.fixes import tested_patch
from accord.review.results import ReviewRequest, ReviewResult
from accord.solve import endings
from accord.solve.delivery import Delivery, deliver
from accord.solve.results import NextStep, Solution, SolveRequest
from accord.solve.snapshots import alone_in
from accord.solve.tasks import Start
from accord.solve.verdict.ladder import fit_to_accept

APPLIED, UNDONE = "the patch was applied", "the patch was taken out"
_FIXES = " with the fixes of "


async def apply_async(
    run: str = "last",
    *,
    workspace: PathLike | None = None,
    findings: Sequence[str] | None = None,
    force: bool = False,
) -> Solution:
    """Put the patch of a `solve`, or the tested fixes of a `review`, in the working tree: all of it or none.

    If the tree has changed since the run, the check runs again first. The acceptance is a linked record.

    Args:
        run: An id, a prefix of one, or `last` for this repository's last run.
        workspace: A folder of another checkout. By default, the run's own.
        findings: Of a review, the ids of the findings whose fixes to take. By default, all.
        force: Do not check again, and delete even what git could not bring back.
    """
    refuse_if_nested()
    reap_orphans()
    record = record_of(run)
    result = kept(record, listed(findings))
    if record.kind == "solve" and not fit_to_accept(result.verdict):
        raise Refused(
            f"The patch of run {result.run_id} did not pass its check, so it is not applied. "
            f"`accord apply {result.run_id} --print` shows it."
        )
    root = _root(result, workspace, run)
    if force:
        async with alone_in(root):
            application = apply_patch(root, result.patch or "", merge=True)
    else:
        with scratch_store() as store:
            application = await deliver(_delivery(record.run_id, result, root), store)
    endings.applied(result, application, result.verdict.reason if result.verdict else "")
    if application.merged and not application.rechecked:
        result.notes.append(f"No check has seen your edits to {some(application.merged)} with the patch.")
    if application.already:
        result.notes.append("The tree held this patch already, so no file was changed.")
    elif application.applied:
        fixes = _FIXES + ", ".join(listed(findings)) if findings else ""
        _record(record, result, approve=True, note=f"{APPLIED}{fixes}.")
    endings.name_next_steps(result, listed(findings))
    return result


async def undo_async(run: str = "last", *, workspace: PathLike | None = None) -> Solution:
    """Take an applied patch out of the working tree again: all of it or none. Later edits are kept.

    Args:
        run: An id, a prefix of one, or `last` for this repository's last run.
        workspace: A folder of another checkout. By default, the run's own.
    """
    refuse_if_nested()
    reap_orphans()
    record = record_of(run)
    rulings = _applications(record.run_id)
    findings = rulings[-1].rstrip(".").partition(_FIXES)[2] if rulings else ""
    result = kept(record, findings.split(", ") if findings else [])
    if not is_applied(result):
        raise Refused(f"The patch of run {result.run_id} is not applied, so there is nothing to undo.")
    root = _root(result, workspace, run)
    async with alone_in(root):
        application = apply_patch(root, result.patch or "", merge=True, reverse=True)
    _end_undo(result, application)
    if record.kind == "solve":
        result.next_steps = _along_replies(record, result) or result.next_steps
    if application.applied and not application.already:
        _record(record, result, approve=False, note=f"{UNDONE}.")
    return result


apply = blocking(apply_async)
undo = blocking(undo_async)


def kept(record: Record, findings: Sequence[str] = ()) -> Solution:
    """The result of a run that has a patch. A review's tested fixes are given in the same form."""
    run = record.run_id
    if record.kind not in ("solve", "review"):
        raise Refused(f"Run {run} is a {record.kind}, so it has no patch. `accord log` lists the runs.")
    if record.kind == "solve" and findings:
        raise Refused(f"--finding chooses among a review's fixes, and run {run} is a solve.")
    stored = record.result or {"kind": record.kind, "run_id": run, "resumable": True}
    result = read_as(Solution, stored, record) if record.kind == "solve" else _fixes(record, findings)
    if not result.patch:
        what = "patch" if record.kind == "solve" else "tested fix"
        raise Refused(f"Run {run} has no {what}.{f' Go on with: accord resume {run}' * result.resumable}")
    return result


def is_applied(result: Solution) -> bool:
    """By the run itself or by `apply`, and not undone since."""
    rulings = _applications(result.run_id or "")
    return rulings[-1].startswith(APPLIED) if rulings else result.applied


def _applications(run: str) -> list[str]:
    with Ledger() as ledger:
        return [each.note for each in rulings_on(ledger, run) if each.note.startswith((APPLIED, UNDONE))]


def _fixes(record: Record, findings: Sequence[str]) -> Solution:
    if not ((record.result and record.result.get("patch")) or findings):
        return Solution(run_id=record.run_id)
    review = read_as(ReviewResult, record.result or {}, record)
    shared = review.model_dump(include=set(Result.model_fields) - {"kind", "notes"})
    task = f"The tested fixes of review {record.run_id}"
    patch = tested_patch(review, findings)
    return Solution(
        **shared, task=task, root=review.root or "", tree=review.tree, patch=patch, sandbox=review.sandbox
    )


def _root(result: Solution, workspace: PathLike | None, run: str) -> Path:
    root = Start.at(workspace or result.root).root
    if not Path.cwd().resolve().is_relative_to(root):
        if run.strip().lower() == "last" and not workspace:
            raise Refused(
                f"The last run was in {root}, and you are not. To change that folder, name the run: {result.run_id}"
            )
        result.notes.append(f"The working tree is {root}.")
    result.root, result.resumable, result.next_command, result.next_calls = str(root), False, None, None
    return root


def _delivery(run_id: str, result: Solution, root: Path) -> Delivery:
    with Ledger() as ledger:
        record = to_go_on_from(ledger, run_id)
    stored = record.start["request"]
    request = (
        read_as(SolveRequest, stored, record)
        if record.kind == "solve"
        else read_as(ReviewRequest, stored, record)
    )
    grants, verdict = request.grants, result.verdict
    for resumed in (event for event in record.events if event.type == "resumed"):
        grants = grants.plus(Grants.model_validate(resumed.data.get("grants", {})))
    return Delivery(
        root=root,
        patch=result.patch or "",
        tree=result.tree,
        branch=result.branch,
        check=request.check,
        grants=grants,
        accepted=True,
        may_fail=[*verdict.still_failing, *verdict.newly_broken] if verdict and not verdict.passed else None,
        may_delete=result.deletes,
    )


def _end_undo(result: Solution, application: Application) -> None:
    result.applied, result.undone, result.conflicts = (
        not application.applied,
        application.applied,
        application.conflicts,
    )
    result.next_steps = []
    if application.already:
        result.end("done", "The tree no longer held the patch, so no file was changed.")
    elif application.applied:
        edits = f" Your later edits to {some(application.merged)} are kept." if application.merged else ""
        result.end("done", f"The patch is out of your working tree.{edits}")
    else:
        why = (
            application.error or f"the patch's lines in {some(application.conflicts)} have been edited since"
        )
        result.end("needs_human", f"Nothing was undone: {why}.")
        result.next_steps = [
            NextStep(
                to="see the patch, and take it out by hand", command=f"accord apply {result.run_id} --print"
            )
        ]


def _along_replies(record: Record, result: Solution) -> list[NextStep]:
    """A reply's patch lies on top of the one that it corrects, so they come out one by one, the latest first."""
    with Ledger() as ledger:
        if result.undone:
            to, others = (
                "take out the earlier patch too, which is still applied",
                list(_earlier(ledger, record)),
            )
        else:
            to, others = (
                "take out a reply's patch first",
                list(_replies(ledger, record)) if result.conflicts else [],
            )
    applied = (each for each in others if each.result and each.result.get("patch") and is_applied(kept(each)))
    return [NextStep(to=to, command=f"accord undo {each.run_id}") for each in islice(applied, 1)]


def _earlier(ledger: Ledger, record: Record) -> Iterator[Record]:
    with suppress(Refused):  # it may have been deleted
        while record.parent:
            yield (record := ledger.record(record.parent))


def _replies(ledger: Ledger, record: Record) -> Iterator[Record]:
    for entry in ledger.entries(100, kind="solve", parent=record.run_id):
        reply = ledger.record(entry.run_id)
        yield from (*_replies(ledger, reply), reply)


def _record(record: Record, result: Solution, *, approve: bool, note: str) -> None:
    try:
        rule_on(record, approve=approve, note=note)
    except AccordError as error:
        result.notes.append(f"This is not on record. {error}")
