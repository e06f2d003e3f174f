"""The state of the project that every task of a batch starts from. It is kept, so that the same command goes on."""

import secrets
from collections.abc import Collection
from datetime import date
from pathlib import Path

from accord.domain.base import Model
from accord.inputs.sheets import real
from accord.process.git import git, names


class Origin(Model):
    snapshot: str  # its name, which also tells this batch from any other
    day: str
    commit: str  # HEAD, or "" before the first commit
    modified: list[str]  # a few tracked files that differed from the commit
    untracked: list[str]  # and a few that it lacks
    remote: bool  # whether serving machines do the work


def origin_of(root: Path, tables: Collection[Path], *, remote: bool) -> Origin:
    """The project as it is now. The batch's own tables do not count as changes to it."""
    status = names(git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
    own = set(map(real, tables))
    changed = [(entry[:2], entry[3:]) for entry in status if root / entry[3:] not in own]
    return Origin(
        snapshot=f"batch{secrets.token_hex(8)}",
        day=date.today().isoformat(),
        commit=head_of(root),
        modified=[ascii(path) for state, path in changed if state != "??"][:3],
        untracked=[ascii(path) for state, path in changed if state == "??"][:3],
        remote=remote,
    )


def head_of(root: Path) -> str:
    return git(root, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)).decode().strip()
