"""Putting a patch in the working tree without a surprise: the tree that it lands on is one that was checked."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from accord.checks.comparison import compare, rerun_if_flaky
from accord.checks.workspace import CheckWorkspace
from accord.domain.checks import Check
from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.domain.patches import Application
from accord.git.applying import apply_patch, beyond_recovery, preview
from accord.git.edits import shown
from accord.git.snapshots import Snapshot, snapshot_tree
from accord.git.store import Store
from accord.process.git import git
from accord.process.sandbox import require_sandbox
from accord.solve.snapshots import alone_in
from accord.solve.verdict.green import failure_of

_KEEPS_CHANGING = "your files changed again while the check ran"


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """A patch, and what it was checked on.

    Attributes:
        tree: The hash of the tree that the patch was made against.
        accepted: A person has accepted it, so it may be merged into edited files even with no check to run.
        may_fail: If the patch was accepted with a failing check, the tests that failed. Otherwise all must pass.
        may_delete: Files that git could not bring back, and that the person was told of.
    """

    root: Path
    patch: str
    tree: str
    branch: str = ""
    check: Check | None = None
    grants: Grants = field(default_factory=Grants)
    accepted: bool = False
    may_fail: Collection[str] | None = None
    may_delete: Collection[str] = ()


async def deliver(
    delivery: Delivery, store: Store, say: Callable[[str], None] = lambda _: None
) -> Application:
    """One patch at a time goes into a tree. `store` takes the snapshots, and `say` is told of a slow step."""
    root, patch, check = delivery.root, delivery.patch, delivery.check
    async with alone_in(root):
        if deletes := [path for path in beyond_recovery(root, patch) if path not in delivery.may_delete]:
            return Application(deletes=deletes)
        if not check:
            return apply_patch(root, patch, merge=delivery.accepted)
        now, branch = await asyncio.to_thread(lambda: (snapshot_tree(store, root), branch_of(root)))
        moved = branch if delivery.branch and branch != delivery.branch else ""
        if now.tree == delivery.tree and not moved:
            # Not in a thread, where it would go on after Ctrl-C had sealed the run as not applied.
            return apply_patch(root, patch)
        foreseen, due = await asyncio.to_thread(preview, root, patch)
        if not due:
            return foreseen
        say("Your tree has changed, so the check runs again on it as it now is")
        if failure := await _failure(delivery, check, store, now, due):
            return Application(rechecked=True, failure=failure, branch=moved)
        if (await asyncio.to_thread(snapshot_tree, store, root)).tree != now.tree:
            return Application(rechecked=True, error=_KEEPS_CHANGING)
        return apply_patch(root, patch, merge=True).model_copy(update={"rechecked": True, "branch": moved})


def branch_of(root: Path) -> str:
    name = git(root, "symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1)).strip()
    return shown(name.decode(errors="surrogateescape")) or "a detached HEAD"


async def _failure(delivery: Delivery, check: Check, store: Store, now: Snapshot, due: str) -> str:
    """What the check says against the patch on the tree as it now is, if anything."""
    try:
        require_sandbox(delivery.grants)
    except Refused:
        return "It cannot run here, since there is no sandbox."
    patched = await asyncio.to_thread(store.patched, now.tree, due.encode())
    workspace = CheckWorkspace(store, delivery.root, now, delivery.grants, setup=check.setup)
    with closing(workspace):
        if (after := await workspace.check(patched, check)).green:
            return ""
        before = await workspace.check(now.tree, check)
        after = await rerun_if_flaky(before, after, lambda: workspace.check(patched, check))
    broken = compare(before, after).newly_broken
    known = delivery.may_fail is not None and after.tests.failing.keys() <= set(delivery.may_fail)
    if after.green or (known and not (set(broken) - set(delivery.may_fail or ()) or after.fault)):
        return ""
    return after.fault or failure_of(after, broken).strip() or f"It exited with {after.code}."
