"""Placing an earlier run's patch on the tree as it is now, so that a reply can go on from it."""

from typing import NamedTuple

from accord.git.patches import patch_between
from accord.git.store import Store
from accord.process.git import GitError
from accord.screening.encryption import decrypted
from accord.solve.results import Earlier


class Placed(NamedTuple):
    rewind: str = ""  # takes the earlier patch out of the tree, if it is there
    start: str = ""  # the earlier patch, against the tree that is left
    unplaced: str = ""  # the earlier patch, if it is neither in the tree nor fits it


def place(store: Store, now: str, earlier: Earlier) -> Placed:
    """The reply is judged together with that patch, so the failures that the patch fixed still count for it."""
    if not earlier.whole or (
        earlier.applied and earlier.accepted_tests and _moved(store, now, earlier.whole, "-R")
    ):
        return Placed()
    forward = [_moved(store, now, patch) for patch in dict.fromkeys([earlier.patch, earlier.whole])]
    for tree in filter(None, [now, *forward] if earlier.applied else [*forward, now]):
        if base := _moved(store, tree, earlier.whole, "-R"):
            return Placed(patch_between(store, now, base) or "", patch_between(store, base, tree) or "")
    # A patch that was applied, and that the user has edited since, is part of the code by now.
    return Placed(unplaced="" if earlier.applied else earlier.patch)


def _moved(store: Store, tree: str, patch: str, *options: str) -> str | None:
    try:
        return store.patched(tree, decrypted(patch).encode(), *options)
    except GitError:
        return None
