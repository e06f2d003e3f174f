"""Running `--check` for a review: on the change and, only if that fails, on the code before it."""

import asyncio
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from accord.checks.comparison import rerun_if_flaky
from accord.checks.workspace import CheckWorkspace
from accord.domain.checks import Check
from accord.domain.errors import Paused
from accord.domain.grants import Grants
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.listing import list_repository
from accord.git.snapshots import Snapshot
from accord.review.reproduce import Reproducer, Site
from accord.review.results import Checked
from accord.review.verdict.own import blame

MOST_NAMES = 50


class LazySite:
    """The one copy in which a review runs code. It is made on first need, and closed with `exits`."""

    def __init__(self, checkouts: ReadOnlyCheckouts, root: Path, grants: Grants, exits: ExitStack) -> None:
        self._checkouts, self._root, self._grants, self._exits = checkouts, root, grants, exits
        self._site: Site | None = None

    async def __call__(self) -> Site:
        if not self._site:
            if not (trees := await self._checkouts.trees()):
                raise Paused(
                    "The files have changed since this review began, so they cannot be run. Start a new one."
                )
            listing = await asyncio.to_thread(list_repository, self._root)
            snapshot = Snapshot(trees.tree, beside=listing.beside_a_commit(self._root), empty=listing.empty)
            workspace = CheckWorkspace(trees.store, self._root, snapshot, self._grants)
            self._site = Site(self._exits.enter_context(closing(workspace)), trees)
        return self._site


async def check_change(
    site: LazySite, runner: Reproducer, checkouts: ReadOnlyCheckouts, check: Check
) -> Checked:
    trees = (await site()).trees
    after = await runner.check(trees.tree, check)
    before = after if after.green else await runner.check(trees.base, check)
    after = await rerun_if_flaky(before, after, partial(runner.check, trees.tree, check, again=True))
    if after.fault and before.fault:
        raise Paused(f"The check could not start: {await checkouts.scrubbed(after.fault)}")
    broken = sorted(after.tests.failing.keys() - before.tests.failing.keys())
    return Checked(
        command=" && ".join(check.commands),
        code=after.code,
        timed_out=after.timed_out,
        passed=after.green,
        passed_before=None if after.green else before.green,
        broken=[await checkouts.scrubbed(name) for name in broken[:MOST_NAMES]],
        blame=None if after.green else blame(before, after),
        output=await checkouts.scrubbed(after.output),
        sandbox=after.sandbox,
    )
