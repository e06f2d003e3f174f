"""Putting a patch into the user's working tree, uncommitted. Their index and .git are not touched.

Each file is replaced in one step, and one that already holds the result is passed over, so after a crash it
is safe to apply again.
"""

import contextlib
import hashlib
import os
import shutil
import stat
from pathlib import Path

from accord.domain.patches import Application
from accord.git.copies import holds_file, is_real
from accord.git.edits import Edit, edits_in, shown
from accord.git.store import Store
from accord.process.git import GitError, git, names
from accord.process.scratch import scratch_folder
from accord.screening.encryption import decrypted


def apply_patch(root: Path, patch: str, *, merge: bool = False, reverse: bool = False) -> Application:
    """All of it or none. With `merge`, a file that has changed since may take the patch where it still fits."""
    edits = edits_in(decrypted(patch))
    if reverse:
        edits = [edit._replace(before=edit.after, after=edit.before) for edit in edits]
    try:
        with scratch_folder("apply") as folder:
            root, stage = root.resolve(), _Stage(folder, reverse=reverse)
            application, due = _plan(root, edits, stage, merge)
            if due:
                stage.apply("".join(edit.diff for edit in due))
                _move_in(root, stage.path, due)
            return application
    except OSError as error:
        return _failed(root, error)


def preview(root: Path, patch: str) -> tuple[Application, str]:
    """What merging the patch would come to, and the part of it that the tree lacks. Nothing is changed."""
    try:
        with scratch_folder("apply") as folder:
            application, due = _plan(root.resolve(), edits_in(decrypted(patch)), _Stage(folder), merge=True)
    except OSError as error:
        return _failed(root, error), ""
    return application, "".join(edit.diff for edit in due)


def beyond_recovery(root: Path, patch: str) -> list[str]:
    """The files that the patch deletes and that git could not bring back: untracked ones, and edited ones."""
    edits = edits_in(patch)
    moved = {edit.after for edit in edits if edit.after}
    gone = (edit.path for edit in edits if edit.after == "")
    doomed = [path for path in gone if (blob := _blob_id(root, path)) and blob not in moved]
    holders = {
        path: next(p for p in (root / path).parents if p == root or (p / ".git").exists()) for path in doomed
    }
    kept: set[Path] = set()
    for holder in set(holders.values()):  # a submodule has an index of its own
        tracked = names(git(holder, "ls-files", "-z", "-v"))
        edited = set(names(git(holder, "ls-files", "-z", "--modified")))
        # Any other tag than H means that git has been told not to look at the file.
        kept |= {holder / row[2:] for row in tracked if row[0] == "H" and row[2:] not in edited}
    return [shown(path) for path in doomed if root / path not in kept]


def _failed(root: Path, error: OSError) -> Application:
    return Application(error=f"{shown(str(error.filename or root))}: {error.strerror}")


class _Stage:
    """Where git works on copies of the files, clear of the user's settings and attributes."""

    def __init__(self, folder: Path, *, reverse: bool = False) -> None:
        self._reverse = reverse
        self.path = folder / "tree"
        self.path.mkdir()
        self._env = Store.create(folder / "git").env | {"GIT_WORK_TREE": str(self.path)}

    def take(self, root: Path, edits: list[Edit]) -> None:
        for edit in edits:
            if _blob_id(root, edit.path):
                (self.path / edit.path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(root / edit.path, self.path / edit.path, follow_symlinks=False)

    def apply(self, patch: str, *options: str, backwards: bool = False) -> None:
        way = ["--reverse"] * (backwards != self._reverse)
        git(self.path, "apply", "--whitespace=nowarn", *way, *options, stdin=patch.encode(), env=self._env)

    def fits(self, edit: Edit, *, backwards: bool = False) -> bool:
        with contextlib.suppress(GitError):
            self.apply(edit.diff, "--check", backwards=backwards)
            return True
        return False


def _plan(root: Path, edits: list[Edit], stage: _Stage, merge: bool) -> tuple[Application, list[Edit]]:
    """How it will go, and the edits that are still to be made. Their files are copied to the stage."""
    leaving = {root / edit.path for edit in edits if edit.after == ""}
    now = {edit: _blob_id(root, edit.path) for edit in edits}
    due = [edit for edit in edits if now[edit] != edit.after or edit.before == edit.after]
    changed = [edit for edit in due if now[edit] != edit.before and not (edit.before is None and now[edit])]
    stage.take(root, due)
    there = [edit for edit in changed if merge and edit.after and stage.fits(edit, backwards=True)]
    due, changed = [e for e in due if e not in there], [e for e in changed if e not in there]
    stuck = [edit for edit in changed if not (merge and stage.fits(edit))]
    stuck += filter(stage.fits, there)  # it fits both ways, so nothing says whether it is there already
    stuck += [edit for edit in due if edit.after != "" and _is_blocked(root, root / edit.path, leaving)]
    if stuck:
        return Application(conflicts=sorted({shown(edit.path) for edit in stuck})), []
    return Application(applied=True, merged=[shown(edit.path) for edit in changed], already=not due), due


def _blob_id(root: Path, path: str) -> str:
    """What git would call the file at this path, or "" if there is none."""
    file = root / path
    if not holds_file(root, path):
        return ""
    data = os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()  # noqa: PTH115
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _is_blocked(root: Path, file: Path, leaving: set[Path]) -> bool:
    """Whether a file or link stands where a folder is needed, or a folder of other files where a file is."""
    for parent in reversed(file.parents):
        if root in parent.parents and (parent.is_symlink() or parent.is_file()):
            return parent not in leaving
    inside = file.rglob("*") if file.is_dir() and not file.is_symlink() else ()
    return any(path not in leaving and (path.is_symlink() or not path.is_dir()) for path in inside)


def _move_in(root: Path, stage: Path, edits: list[Edit]) -> None:
    """Everything that can fail for want of space or rights comes before the first change."""
    drafts = {edit: _draft_path(root, edit.path) for edit in edits}
    try:
        for edit, draft in drafts.items():
            draft.unlink(missing_ok=True)
            if edit.after == "":
                draft.touch()
            else:
                _write_draft(stage / edit.path, draft, root / edit.path)
        for edit in (edit for edit in edits if edit.after == ""):
            (root / edit.path).unlink()
            drafts[edit].unlink()
        for edit in (edit for edit in edits if edit.after != ""):
            _replace(drafts[edit], root / edit.path)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()
    for edit in edits:
        _prune(root, (root / edit.path).parent)


def _draft_path(root: Path, path: str) -> Path:
    """In the nearest folder that exists, under a name that a second try after a crash will reuse."""
    folder = next(p for p in (root / path).parents if p.is_dir() and is_real(p))
    name = f".accord-{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"
    for earlier in (parent / name for parent in folder.parents if parent.is_relative_to(root)):
        earlier.unlink(missing_ok=True)
    return folder / name


def _write_draft(made: Path, draft: Path, old: Path) -> None:
    """The user's own permissions stay, but for the right to execute."""
    shutil.copy(made, draft, follow_symlinks=False)
    if not made.is_symlink() and old.is_file() and not old.is_symlink():
        mode = stat.S_IMODE(old.stat().st_mode)
        if (executable := made.stat().st_mode & 0o100) != mode & 0o100:
            mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
        draft.chmod(mode)


def _replace(draft: Path, file: Path) -> None:
    if file.is_dir() and not file.is_symlink():
        shutil.rmtree(file)  # only empty folders are left in it
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(file)


def _prune(root: Path, folder: Path) -> None:
    with contextlib.suppress(OSError):
        while folder not in (root, Path.cwd()):
            folder.rmdir()
            folder = folder.parent
