"""A verified patch as one commit on a new branch. The working tree, the index and HEAD are left alone."""

import unicodedata
from pathlib import Path

from accord.process.git import git
from accord.process.scratch import scratch_folder

NAME_CHARS = 40
SUBJECT_CHARS = 72
NO_ONE = {"NAME": "Accord", "EMAIL": "accord@localhost"}


def put_on_branch(root: Path, parent: str, patch: str, title: str, run_id: str) -> str:
    """The branch's name. One that exists is never moved, since the user may have added to it."""
    plain = unicodedata.normalize("NFKD", title.lower()).encode("ascii", "ignore").decode()
    words = "".join(char if char.isalnum() else " " for char in plain)[:NAME_CHARS].split()
    branch = f"accord/{'-'.join([*words, run_id[:6]])}"
    if git(root, "rev-parse", "--verify", "--quiet", f"refs/heads/{branch}", ok=(0, 1)):
        return branch
    with scratch_folder("branch") as folder:
        index = {"GIT_INDEX_FILE": str(folder / "index")}
        git(root, "read-tree", parent, env=index)
        git(root, "apply", "--cached", "--whitespace=nowarn", stdin=patch.encode(), env=index)
        tree = git(root, "write-tree", env=index).decode().strip()
    message = f"{title.strip().splitlines()[0][:SUBJECT_CHARS]}\n\nVerified by Accord, in run {run_id}.\n"
    commit = git(root, "commit-tree", tree, "-p", parent, stdin=message.encode(), env=_identity(root))
    git(root, "update-ref", f"refs/heads/{branch}", commit.decode().strip(), "")
    return branch


def _identity(root: Path) -> dict[str, str]:
    """The user's own, where git knows it."""
    return {
        f"GIT_{role}_{part}": value
        for part, value in NO_ONE.items()
        if not git(root, "config", f"user.{part.lower()}", ok=(0, 1))
        for role in ("AUTHOR", "COMMITTER")
    }
