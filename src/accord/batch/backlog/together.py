"""Which verified patches conflict, and which fail a check once they are combined. Both are found by trying."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from accord.batch.backlog.jobs import Runner
from accord.batch.backlog.results import BacklogResult, TaskResult
from accord.batch.bulk import fingerprint
from accord.domain.checks import Check
from accord.engine.run import together
from accord.git.edits import edits_in
from accord.process.git import GitError
from accord.solve.results import SolveRequest
from accord.solve.snapshots import store_named, stored_snapshot

MOST_CONFLICTS = 10  # that are looked for, for one patch
MOST_GROUPS = 5  # of patches that fail together, for one check; each costs several runs of it

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Patch:
    row: TaskResult
    request: SolveRequest
    check: Check
    read: Callable[[], str]  # from the ledger, each time


Passes = Callable[[Sequence[Patch]], Awaitable[bool]]


class Combiner:
    def __init__(self, snapshot: str, runner: Runner, at_once: int) -> None:
        self._store, self._base = store_named(snapshot), stored_snapshot(snapshot).tree
        self._runner, self._turn = runner, asyncio.Semaphore(at_once)
        self._trees: dict[tuple[str, Patch], str | None] = {}

    async def examine(self, patches: list[Patch], result: BacklogResult) -> None:
        """Fill in each row's `conflicts_with` and `fails_with`, and the lines that pass together."""
        kept = await self._without_conflicts(patches)
        if len(kept) < 2:
            return
        log.info("Checking %d verified patches together.", len(kept))
        for _ in range(MOST_GROUPS):
            checks = {patch.check.model_dump_json(): patch.check for patch in kept}
            groups = [
                group for group in await together(*(self._clash(c, kept) for c in checks.values())) if group
            ]
            if not groups:
                result.pass_together = [patch.row.line for patch in kept]
                return
            for group in groups:
                _link(group, lambda row: row.fails_with)
                if len(group) == 1:
                    result.notes.append(
                        f"The patch of line {group[0].row.line} failed its check when run again."
                    )
            kept = [patch for patch in kept if all(patch is not group[-1] for group in groups)]
        result.notes.append("More patches may fail together: the search stopped after five rounds.")

    async def _without_conflicts(self, patches: list[Patch]) -> list[Patch]:
        """Those that apply on top of each other, in the table's order."""
        tree, kept = self._base, []
        for patch in patches:
            patch.row.files = [edit.path for edit in edits_in(patch.read())]
        for patch in patches:
            if merged := await self._onto(tree, patch):
                tree = merged
                kept.append(patch)
            else:
                await self._find_conflicts(patch, patches)
        return kept

    async def _find_conflicts(self, patch: Patch, patches: list[Patch]) -> None:
        # A file in one patch may be a folder in another.
        places = {str(place) for file in patch.row.files for place in (Path(file), *Path(file).parents)}
        for other in patches:
            near = any(
                file in places or not set(patch.row.files).isdisjoint(map(str, Path(file).parents))
                for file in other.row.files
            )
            if near and other is not patch and not await self._tree_of([other, patch]):
                _link([other, patch], lambda row: row.conflicts_with)
            if len(patch.row.conflicts_with) >= MOST_CONFLICTS:
                return

    async def _clash(self, check: Check, patches: list[Patch]) -> list[Patch]:
        """A smallest group that fails this check, in the table's order, or none if all pass together."""
        owners = [patch for patch in patches if patch.check == check]

        async def passes(group: Sequence[Patch]) -> bool:
            return await self._passes(owners[0], sorted(group, key=lambda patch: patch.row.line))

        if await passes(patches):
            return []
        # Without a patch that was verified by it, a check may fail just as it did at the start.
        group = await smallest_failing(
            owners[:1], [patch for patch in patches if patch is not owners[0]], passes
        )
        if set(group[1:]) & set(owners) and not await passes(group[1:]):
            group = group[1:]
        return sorted(group, key=lambda patch: patch.row.line)

    async def _passes(self, owner: Patch, patches: list[Patch]) -> bool:
        """Remembered beside the snapshot, so that the same command does not wait for it again."""
        if not (tree := await self._tree_of(patches)):
            return False
        file = self._store.folder / f"together-{fingerprint(tree, owner.check.to_json())}"
        if not (file.exists() and file.read_text()):
            async with self._turn:
                file.write_text("passed" if await self._runner.passes(owner.request, tree) else "failed")
        return file.read_text() == "passed"

    async def _tree_of(self, patches: Sequence[Patch]) -> str | None:
        tree: str | None = self._base
        for patch in patches:
            tree = tree and await self._onto(tree, patch)
        return tree

    async def _onto(self, tree: str, patch: Patch) -> str | None:
        if (tree, patch) not in self._trees:
            self._trees[tree, patch] = await asyncio.to_thread(self._merged, tree, patch.read())
        return self._trees[tree, patch]

    def _merged(self, tree: str, patch: str) -> str | None:
        """A three-way merge, as git would make of two branches. None if they conflict."""
        with self._store.spare_index() as index:
            self._store.git("read-tree", tree, index=index)
            try:
                self._store.git(
                    "apply", "--cached", "--3way", "--whitespace=nowarn", stdin=patch.encode(), index=index
                )
            except GitError:
                return None
            return self._store.git("write-tree", index=index).decode().strip()


async def smallest_failing(needed: list[Patch], rest: list[Patch], passes: Passes) -> list[Patch]:
    """`needed`, and as few of `rest` as fail with it. All of them together must fail."""
    while rest and await passes(needed):
        passing, failing = 0, len(rest)  # lengths of the start of `rest`
        while failing - passing > 1:
            middle = (passing + failing) // 2
            passing, failing = (
                (middle, failing) if await passes([*needed, *rest[:middle]]) else (passing, middle)
            )
        needed, rest = [*needed, rest[failing - 1]], rest[: failing - 1]
    return needed


def _link(group: Sequence[Patch], lines_of: Callable[[TaskResult], list[int]]) -> None:
    for patch in group:
        others = {other.row.line for other in group if other is not patch}
        lines_of(patch.row)[:] = sorted({*lines_of(patch.row), *others})
