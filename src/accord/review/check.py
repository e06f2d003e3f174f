"""Running `--check` for a review: on the change and, only if that fails, on the code before it."""

import asyncio
from contextlib import closing
from pathlib import Path

from accord.checks.comparison import compare
from accord.checks.workspace import CheckWorkspace
from accord.domain.checks import Check
from accord.domain.errors import Paused
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.listing import list_repository
from accord.git.snapshots import Snapshot
from accord.reports.text import some
from accord.review.results import Checked

MOST_NAMES = 50


async def check_change(checkouts: ReadOnlyCheckouts, root: Path, check: Check) -> Checked:
    if not (trees := await checkouts.trees()):
        raise Paused(
            "The files have changed since this review began, so its check cannot run. Start a new one."
        )
    listing = await asyncio.to_thread(list_repository, root)
    snapshot = Snapshot(trees.tree, beside=listing.beside_a_commit(root), empty=listing.empty)
    with closing(CheckWorkspace(trees.store, root, snapshot)) as workspace:
        after = await workspace.check(trees.tree, check)
        before = after if after.green else await workspace.check(trees.base, check)
        if compare(before, after).newly_broken and not after.timed_out:  # it may only be flaky
            after = await workspace.check(trees.tree, check)
    if after.fault and before.fault:
        raise Paused(f"The check could not start: {await checkouts.scrubbed(after.fault)}")
    if after.leaked:
        raise Paused(f"The check loads {some(after.leaked)} from your working tree, not from the change.")
    broken = sorted(after.tests.failing.keys() - before.tests.failing.keys())
    return Checked(
        command=check.command,
        code=after.code,
        timed_out=after.timed_out,
        passed=after.green,
        passed_before=None if after.green else before.green,
        broken=[await checkouts.scrubbed(name) for name in broken[:MOST_NAMES]],
        output=await checkouts.scrubbed(after.output),
    )
