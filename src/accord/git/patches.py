"""The difference between two stored trees, as text that a record can hold."""

import re

from accord.git.edits import clear_of_credentials
from accord.git.store import Store
from accord.process.git import failure, start_git

MAX_PATCH_BYTES = 20 * 1024 * 1024

_OPTIONS = ("diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames")


def patch_between(store: Store, base: str, tree: str) -> str | None:
    """None if it is over the limit. A file that is not UTF-8 is given in git's binary form, which is ASCII."""
    sections = _sections(store, base, tree)
    if sections and not all(map(_is_utf8, sections)):
        plain = _sections(store, base, tree, "-c", "diff.default.binary=true", "-c", "core.quotePath=true")
        sections = plain and [a if _is_utf8(a) else b for a, b in zip(sections, plain, strict=True)]
    return None if sections is None else "".join(clear_of_credentials(each.decode()) for each in sections)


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
        raise failure(err)
    return re.split(rb"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data and b"\0" not in data
