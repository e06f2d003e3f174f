"""Reading the change that a user names: the working tree, the index, a commit, a range or a patch."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from accord.domain.errors import Refused
from accord.git.change import Change, NotReviewed, Origin
from accord.git.diffs import MAX_DIFF_BYTES, without_secrets
from accord.git.edits import shown
from accord.git.overlay import Overlay
from accord.git.revisions import commit_named, messages, resolve
from accord.git.store import Store
from accord.git.tree_diffs import Trees, diff_trees
from accord.inputs.text import Unreadable, decode
from accord.process.git import GitError


class Read(NamedTuple):
    change: Change
    origin: Origin | None = None
    trees: Trees | None = None


def change_between(trees: Trees, source: str, purpose: str = "") -> Change:
    return without_secrets(diff_trees(trees), tree=trees.tree, source=source, purpose=purpose)[0]


def read_commits(repository: Overlay, target: str) -> Read:
    span = resolve(repository.root, target)
    base, tree = repository.commit(span.base), repository.commit(span.head)
    origin = Origin(root=shown(str(repository.root)), kind="commit", base=base, tree=tree)
    source = f"{target} ({span.base[:10] if span.base else 'nothing'} to {span.head[:10]})"
    return _read(repository, origin, source, messages(repository.root, span))


def read_index(repository: Overlay) -> Read:
    base = repository.commit(commit_named(repository.root, "HEAD"))
    origin = Origin(root=shown(str(repository.root)), kind="index", base=base, tree=repository.index(base))
    return _read(repository, origin, "the staged changes")


def read_working_tree(repository: Overlay) -> Read:
    origin, left = _on_disk(repository)
    read = _read(repository, origin, "the working tree against HEAD")
    read.change.not_reviewed += left + _newly_ignored(repository, read.change)
    return read


def read_patch(repository: Overlay | None, patch: Path | bytes) -> Read:
    """Seats get files to read only if the patch fits the working tree, or is in it already."""
    from accord.git.patch_files import parse_patch, stated_purpose

    name = shown(str(patch)) if isinstance(patch, Path) else "standard input"
    text = _patch_text(patch, name)
    source, purpose, diff = f"the patch in {name}", stated_purpose(text), parse_patch(text, name)
    named = {file.path for file in diff.files} | {left.file for left in diff.unread}
    if repository:
        origin = _on_disk(repository)[0]
        origin.kind, origin.patch = "patch", shown(str(patch.resolve())) if isinstance(patch, Path) else None
        if trees := _fitted(repository.store, origin.tree, text):
            change = change_between(trees, source, purpose)
            if named == {file.path for file in change.files} | {left.file for left in change.not_reviewed}:
                return Read(change, origin, trees)
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Read(without_secrets(diff, tree=digest, source=source, purpose=purpose)[0])


def find_again(store: Store, origin: Origin, tree: str) -> Trees | None:
    """The trees of a change that was read earlier, or None if they can no longer be made as they were."""
    with suppress(Refused, OSError):
        repository = Overlay(store, Path(origin.root))
        if origin.kind == "commit":
            found = repository.commit(origin.tree)
        elif origin.kind == "index":
            found = repository.index(origin.base)
        else:
            found = repository.files(origin.base, [os.fsdecode(unquote_to_bytes(p)) for p in origin.paths])
        trees: Trees | None = Trees(store, origin.base, found)
        if origin.kind == "patch":
            trees = _fitted(store, found, _patch_text(Path(origin.patch), "")) if origin.patch else None
        if trees and trees.tree == tree:
            return trees
    return None


def _read(repository: Overlay, origin: Origin, source: str, purpose: str = "") -> Read:
    trees = Trees(repository.store, origin.base, origin.tree)
    return Read(change_between(trees, source, purpose), origin, trees)


def _newly_ignored(repository: Overlay, change: Change) -> list[NotReviewed]:
    """They may be private, so they are not read; but a change may not hide a file in silence."""
    lists = [file for file in change.files if Path(file.path).name == ".gitignore"]
    added = {
        (file.path, row.line) for file in lists for h in file.hunks for row in file.rows(h) if row.sign == "+"
    }
    hidden = repository.ignored_by(added) if added else []
    return [
        NotReviewed(file=path, reason="a rule that this change adds to .gitignore hides it")
        for path in hidden
    ]


def _on_disk(repository: Overlay) -> tuple[Origin, list[NotReviewed]]:
    base = repository.commit(commit_named(repository.root, "HEAD"))
    paths, left = repository.changed_files()
    tree, encoded = repository.files(base, paths), [quote(os.fsencode(path)) for path in paths]
    return Origin(root=shown(str(repository.root)), kind="files", base=base, tree=tree, paths=encoded), left


def _fitted(store: Store, tree: str, patch: str) -> Trees | None:
    # Backwards first: a patch that only adds lines often applies a second time.
    with suppress(GitError), store.spare_index() as index:
        store.git("read-tree", tree, index=index)
        store.git("apply", "--cached", "--reverse", "--whitespace=nowarn", stdin=patch.encode(), index=index)
        return Trees(store, store.git("write-tree", index=index).decode().strip(), tree)
    with suppress(GitError):
        return Trees(store, tree, store.patched(tree, patch.encode()))
    return None


def _patch_text(patch: Path | bytes, name: str) -> str:
    from accord.git.patch_files import tidy

    try:
        if isinstance(patch, Path):
            with patch.open("rb") as file:
                patch = file.read(MAX_DIFF_BYTES + 1)
        if len(patch) > MAX_DIFF_BYTES:
            raise Unreadable(f"it is over {MAX_DIFF_BYTES // 10**6} MB")
        if not patch.strip():
            raise Unreadable("it is empty")
        return tidy(decode(patch))
    except (OSError, Unreadable) as error:
        raise Refused(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from error
