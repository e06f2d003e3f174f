"""The diff between two stored trees. A store reads no attributes and no settings, so nothing can shape it."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, NamedTuple, cast

from accord.domain.errors import Refused
from accord.git.change import FileChange, version
from accord.git.diffs import (
    BINARY,
    MAX_DIFF_BYTES,
    MAX_FILE_BYTES,
    TOO_LARGE,
    Diff,
    hunks_of,
    mode_remark,
    not_text,
)
from accord.git.names import shown
from accord.git.store import Store
from accord.git.unified import parse_diff, parse_hunks
from accord.inputs.text import as_text
from accord.process.git import GitError, git_error, names, start_git

SUBMODULE = "160000"
_SHAPE = ("--unified=8", "--ignore-cr-at-eol", "--no-ext-diff", "--no-textconv", "--full-index")
_WHICH = ("-r", "--find-renames", "--ignore-submodules=none")


@dataclass(frozen=True)
class Trees:
    store: Store
    base: str
    tree: str


class _Entry(NamedTuple):
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    letter: str
    old_path: str
    path: str


def diff_trees(trees: Trees) -> Diff:
    # Sections are matched to files by their blobs, since a name in a patch's header can be ambiguous.
    sections = {section.blobs: section for section in parse_diff(_patch(trees))}
    diff = Diff([])
    for entry in _entries(trees):
        file, absent = _file(entry), "0" * len(entry.new_blob)
        # A file that became a link is shown as one deleted and one added.
        pairs = [(entry.old_blob, entry.new_blob)]
        if entry.letter == "T":
            pairs = [(entry.old_blob, absent), (absent, entry.new_blob)]
        found = [sections[pair] for pair in pairs if pair in sections]
        try:
            if any(section.binary for section in found):
                file.hunks = hunks_of(parse_hunks(_as_text_diff(trees.store, entry)), file)
            else:
                file.hunks = hunks_of((hunk for section in found for hunk in section.hunks), file)
        except _NotText as reason:
            diff.unread.append(not_text(file, str(reason)))
            continue
        if not file.hunks and entry.old_blob != entry.new_blob and file.status in ("modified", "renamed"):
            file.remark = ", ".join(filter(None, (file.remark, "only line endings or the encoding differ")))
        diff.files.append(file)
    return diff


def text_in(data: bytes) -> str | None:
    """None for a binary file. Git also calls UTF-16 binary, and source with one NUL, which would dodge review."""
    nuls = 0 if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else data.count(0)
    return (
        as_text(data)
        if not nuls or nuls * 20 < len(data) == len(data.decode(errors="ignore").encode())
        else None
    )


def read_blobs(store: Store, blobs: Sequence[str]) -> Iterator[bytes]:
    """From one git process, which reads ahead while the caller works."""
    with TemporaryFile(dir=store.folder) as wanted:
        wanted.write("".join(f"{blob}\n" for blob in blobs).encode())
        wanted.seek(0)
        command = ("cat-file", "--batch=%(objectsize)", "--buffer")
        with start_git(store.folder, *command, env=store.env, stdin=wanted) as process:
            out = cast(IO[bytes], process.stdout)
            for _ in blobs:
                if not (size := out.readline().strip()).isdigit():
                    raise GitError("git failed: a file of the tree is missing from the repository.")
                yield out.read(int(size) + 1)[:-1]


def write_blob(store: Store, text: str) -> str:
    return store.git("hash-object", "-w", "--stdin", stdin=text.encode()).decode().strip()


class _NotText(Exception):
    """The message is the reason."""


def _patch(trees: Trees) -> str:
    limit = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}")
    command = (*limit, "diff-tree", "-p", *_WHICH, *_SHAPE, trees.base, trees.tree)
    with start_git(trees.store.folder, *command, env=trees.store.env) as process:
        patch = cast(IO[bytes], process.stdout).read(MAX_DIFF_BYTES + 1)
        if len(patch) > MAX_DIFF_BYTES:
            process.kill()
            raise Refused(
                f"The diff is over {MAX_DIFF_BYTES // 10**6} MB. Review it a few commits at a time."
            )
        _, errors = process.communicate()
    if b"unable to read" in errors:
        raise Refused(
            "This is a partial clone that lacks files of the change. `git diff` on it will fetch them."
        )
    if process.returncode:
        raise git_error(errors)
    return patch.decode(errors="surrogateescape")


def _entries(trees: Trees) -> Iterator[_Entry]:
    fields = iter(names(trees.store.git("diff-tree", "--raw", "-z", *_WHICH, trees.base, trees.tree)))
    for head in fields:
        old_mode, new_mode, old_blob, new_blob, status = head[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        yield _Entry(old_mode, new_mode, old_blob, new_blob, status[0], shown(old_path), shown(path))


def _file(entry: _Entry) -> FileChange:
    old_mode, new_mode = (mode if int(mode) else None for mode in (entry.old_mode, entry.new_mode))
    file = FileChange(path=entry.path, remark=mode_remark(old_mode, new_mode))
    file.version = version(*entry)
    if entry.letter == "R":
        file.status, file.old_path = "renamed", entry.old_path
    elif entry.letter in "AD":
        file.status = "added" if entry.letter == "A" else "deleted"
    return file


def _as_text_diff(store: Store, entry: _Entry) -> str:
    blobs = []
    for blob, mode in ((entry.old_blob, entry.old_mode), (entry.new_blob, entry.new_mode)):
        stored = int(mode) and mode != SUBMODULE
        if stored and int(store.git("cat-file", "-s", blob)) > MAX_FILE_BYTES:
            raise _NotText(TOO_LARGE)
        if (text := text_in(store.git("cat-file", "blob", blob)) if stored else "") is None:
            raise _NotText(BINARY)
        blobs.append(write_blob(store, text))
    return store.git("diff", "--text", *_SHAPE, *blobs).decode()
