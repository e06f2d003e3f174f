"""Reading the change that a user names: the working tree, the index, a commit, a range or a patch."""

import codecs
import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from accord.domain.errors import Refused
from accord.git.change import Change, NotReviewed, Origin
from accord.git.diffs import MAX_DIFF_BYTES, change_for_seats, not_text, readable
from accord.git.names import shown
from accord.git.overlay import Overlay
from accord.git.revisions import commit_named, messages, resolve
from accord.git.store import Store
from accord.git.tree_diffs import Trees, diff_trees, text_in
from accord.inputs.text import Unreadable, decode
from accord.process.git import GitError, names


class Read(NamedTuple):
    change: Change
    origin: Origin | None = None
    trees: Trees | None = None
    head: str | None = None  # the last commit of the change, if it is made of commits


def change_between(trees: Trees, source: str, purpose: str = "") -> Change:
    return change_for_seats(diff_trees(trees), tree=trees.tree, source=source, purpose=purpose)[0]


def read_commits(repository: Overlay, target: str, purpose: str = "") -> Read:
    span = resolve(repository.root, target)
    base, tree = repository.commit(span.base), repository.commit(span.head)
    origin = Origin(root=shown(str(repository.root)), kind="commit", base=base, tree=tree)
    source = f"{target} ({span.base[:10] if span.base else 'nothing'} to {span.head[:10]})"
    return _read(repository, origin, source, purpose or messages(repository.root, span))._replace(
        head=span.head
    )


def read_index(repository: Overlay) -> Read:
    base = repository.commit(commit_named(repository.root, "HEAD"))
    origin = Origin(root=shown(str(repository.root)), kind="index", base=base, tree=repository.index(base))
    return _read(repository, origin, "the staged changes")


def read_working_tree(repository: Overlay) -> Read:
    origin, left = _on_disk(repository)
    read = _read(repository, origin, "the working tree against HEAD")
    read.change.not_reviewed += left + _newly_ignored(repository, read.change)
    _hold_back_sealed(repository, read.change)
    return read


def read_patch(
    repository: Overlay | None,
    patch: Path | bytes,
    name: str = "",
    purpose: str = "",
    base: str | None = None,
) -> Read:
    """Seats get files to read only if the patch fits the commit `base`, or else the working tree."""
    from accord.git.patch_files import parse_patch, stated_purpose

    name = name or (shown(str(patch)) if isinstance(patch, Path) else "standard input")
    text, origin = _patch_text(patch, name), None
    source, purpose = f"the patch in {name}", purpose or readable(stated_purpose(text))
    if repository:
        origin = _at_commit(repository, base) if base else _on_disk(repository)[0]
        origin.kind, origin.patch = "patch", shown(str(patch.resolve())) if isinstance(patch, Path) else None
    diff, tidied = parse_patch(
        text, name, _paths(repository.store, origin.tree) if repository and origin else ()
    )
    named = {file.path for file in diff.files} | {left.file for left in diff.unread}
    if repository and origin and (trees := _fitted(repository.store, origin.tree, tidied)):
        change = change_between(trees, source, purpose)
        if named == {file.path for file in change.files} | {left.file for left in change.not_reviewed}:
            return Read(change, origin, trees)
    digest = hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
    return Read(change_for_seats(diff, tree=digest, source=source, purpose=purpose)[0])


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
            trees = _fitted_again(store, found, Path(origin.patch)) if origin.patch else None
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
        NotReviewed(file=path, reason="a rule that this change adds to .gitignore hides it", harmless=True)
        for path in hidden
    ]


def _hold_back_sealed(repository: Overlay, change: Change) -> None:
    """A filter may store ciphertext or a pointer. To read that is not to read the file."""
    on_disk = {shown(path): repository.root / path for path in repository.filtered}
    for file in [file for file in change.files if file.path in on_disk]:
        added = [row.text.strip() for hunk in file.hunks for row in file.rows(hunk) if row.sign == "+"]
        plain = text_in(on_disk[file.path].read_bytes()) if added and on_disk[file.path].is_file() else ""
        if added and set(added).isdisjoint(map(str.strip, (plain or "").split("\n"))):
            change.files.remove(file)
            change.not_reviewed.append(not_text(file, "a git filter stores it in another form"))


def _at_commit(repository: Overlay, commit: str) -> Origin:
    tree = repository.commit(commit)
    return Origin(root=shown(str(repository.root)), kind="commit", base=tree, tree=tree)


def _paths(store: Store, tree: str) -> set[str]:
    return set(names(store.git("ls-tree", "-r", "-z", "--name-only", tree)))


def _on_disk(repository: Overlay) -> tuple[Origin, list[NotReviewed]]:
    base = repository.commit(commit_named(repository.root, "HEAD"))
    paths, left = repository.changed_files()
    tree, encoded = repository.files(base, paths), [quote(os.fsencode(path)) for path in paths]
    return Origin(root=shown(str(repository.root)), kind="files", base=base, tree=tree, paths=encoded), left


def _fitted(store: Store, tree: str, text: str) -> Trees | None:
    patch = text.encode(errors="surrogateescape")
    options = () if "\n " in text else ("--unidiff-zero",)
    # Backwards first: a patch that only adds lines often applies a second time.
    with suppress(GitError):
        if not options or "\n+" in text.replace("\n+++ ", ""):  # with no line to match, it would fit any file
            return Trees(store, store.patched(tree, patch, "--reverse", *options), tree)
    with suppress(GitError):
        return Trees(store, tree, store.patched(tree, patch, *options))
    return None


def _fitted_again(store: Store, tree: str, file: Path) -> Trees | None:
    from accord.git.patch_files import parse_patch

    return _fitted(store, tree, parse_patch(_patch_text(file, ""), "", _paths(store, tree)).text)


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
        # Git writes each file's own bytes, in whatever encoding. Only a shell or an editor makes it UTF-16.
        wide = patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return tidy(decode(patch) if wide else patch.decode("utf-8-sig", "surrogateescape"))
    except (OSError, Unreadable) as error:
        raise Refused(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from error
