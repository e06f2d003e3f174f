"""The difference between two stored trees, as text that a record can hold."""

import re

from accord.git.edits import Edit, clear_of_credentials, edits_in
from accord.git.store import Store
from accord.git.tree_diffs import read_blobs
from accord.git.unified import parse_diff
from accord.inputs.text import as_text
from accord.process.git import git_error, start_git
from accord.screening.encryption import encrypted, encrypted_binary
from accord.screening.secrets import find_credentials

MAX_PATCH_BYTES = 20 * 1024 * 1024

_OPTIONS = ("diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames")


def patch_between(store: Store, base: str, tree: str) -> str | None:
    """None if it is over the limit. A file that is not UTF-8 is given in git's binary form, which is ASCII.

    Pass it through `decrypted` before git applies it.
    """
    sections = _sections(store, base, tree)
    if sections and not all(map(_is_utf8, sections)):
        plain = _sections(store, base, tree, "-c", "diff.default.binary=true", "-c", "core.quotePath=true")
        sections = plain and [a if _is_utf8(a) else b for a, b in zip(sections, plain, strict=True)]
    if sections is None:
        return None
    edits = edits_in("".join(clear_of_credentials(each.decode()) for each in sections))
    blobs = list(dict.fromkeys(blob for edit in edits for blob in _blobs_of(edit)))
    secrets = dict(zip(blobs, map(_credentials_in, read_blobs(store, blobs)), strict=False))
    return "".join(
        _protected(edit, [each for blob in _blobs_of(edit) for each in secrets[blob]]) for edit in edits
    )


def _blobs_of(edit: Edit) -> list[str]:
    """A submodule's commit is not in the store."""
    is_submodule = " 160000\n" in edit.diff.partition("\n@@")[0] + "\n"
    return [] if is_submodule else [blob for blob in (edit.before, edit.after) if blob]


def _credentials_in(data: bytes) -> list[str]:
    """Of the whole file, since a hunk may begin below the line that says what a value is."""
    text = as_text(data)
    return [] if "\0" in text else [text[found.start : found.end] for found in find_credentials(text)]


def _protected(edit: Edit, credentials: list[str]) -> str:
    """Git needs the lines that change and the one after them, so a credential there is encrypted."""
    pieces = []
    for section in parse_diff(edit.diff):
        if section.binary:
            body = encrypted_binary(section.body) if credentials else section.body
        else:
            # A hunk's heading is some line above it, cut short, and git does not need it.
            body = re.sub(r"(?m)^(@@ [^@]+@@).*", r"\1", section.body) if credentials else section.body
            body = encrypted(body, credentials)
        pieces += [section.text.removesuffix(section.body), body]
    return "".join(pieces)


def _sections(store: Store, base: str, tree: str, *settings: str) -> list[bytes] | None:
    with start_git(
        store.folder, "-c", "core.compression=6", *settings, *_OPTIONS, base, tree, env=store.env
    ) as job:
        patch = job.stdout.read(MAX_PATCH_BYTES + 1) if job.stdout else b""
        if len(patch) > MAX_PATCH_BYTES:
            job.kill()
            return None
        _, err = job.communicate()
    if job.returncode:
        raise git_error(err)
    return re.split(rb"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data and b"\0" not in data
