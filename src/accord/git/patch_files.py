"""Reading a patch file, as git, diff, a mail program or an editor saved it."""

import email.policy
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from accord.domain.errors import Refused
from accord.git.change import FileChange, NotReviewed, version
from accord.git.diffs import BINARY, Diff, hunks_of, mode_remark, not_text
from accord.git.names import shown
from accord.git.unified import Damaged, Section, parse_diff

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PADDED_HEADER = re.compile(
    r"^((?:diff --git|index|(?:new|old|deleted) (?:file )?mode|--- a/|\+\+\+ b/).*\S) +$", re.M
)
# What git and diff write in place of a file's changes.
_ONLY_NAMED = re.compile(
    r"^(?:Only in (.+): (.+)|Submodule (.+) \w+\.\.\.?\w+.*|Binary files .+ and (.+) differ|\* Unmerged path (.+))$",
    re.M,
)


class Patch(NamedTuple):
    diff: Diff
    text: str  # as `git apply` takes it


def tidy(text: str) -> str:
    """Undo what a terminal or an editor does to a patch, and git's --line-prefix."""
    text = _COLOUR.sub("", text)
    if "\n" not in text or re.search(r"^\+\+\+ .*\r$", text, re.MULTILINE):
        text = re.sub(r"\r\n" if "\n" in text else r"\r", "\n", text)
    margin, found, _ = text.partition("\n")[0].partition("diff --git ")
    if margin and found:
        text = "\n".join(line.removeprefix(margin) for line in text.split("\n"))
    text = _PADDED_HEADER.sub(r"\1", text)
    return text if text.endswith("\n") else text + "\n"


def parse_patch(text: str, name: str, known: Container[str] = ()) -> Patch:
    """`known` holds the project's paths, which settle a prefix that the patch alone does not."""
    sections = _sections(text, name)
    prefix = next(filter(None, (_prefix(each, known) for each in sections)), "")
    paths = [each.new_name.removeprefix(prefix) if prefix else each.path for each in sections]
    files: dict[str, FileChange] = {}
    binary = []
    for section, path in zip(sections, paths, strict=True):
        file = _file(section, shown(path))
        if section.binary:
            binary.append(not_text(file, BINARY))
        elif file.status == "modified" and not (file.hunks or file.remark):
            raise Refused(f"{name} is a damaged patch: it names a file and shows no change to it.")
        elif (
            first := files.setdefault(file.path, file)
        ) is not file:  # a series can change a file many times
            first.hunks, first.version = first.hunks + file.hunks, version(first.version, file.version)
    whole = "".join(section.rewritten(path) for section, path in zip(sections, paths, strict=True))
    return Patch(Diff(list(files.values()), [*binary, *_only_named(text, sections)]), whole)


def stated_purpose(text: str) -> str:
    """The subject and message of a mailed patch, or whatever stands before the first file."""
    preamble = re.split(r"^(?:diff |--- |---$|Index: )", text, maxsplit=1, flags=re.MULTILINE)[0]
    if not preamble.startswith("From "):
        return re.sub(r"^(commit |Author: |Date: |```).*", "", preamble, flags=re.MULTILINE).strip()
    subject = email.message_from_string(preamble, policy=email.policy.default).get("Subject", "")
    body = preamble.partition("\n\n")[2]
    return f"{re.sub(r'^.PATCH[^]]*] ', '', subject)}\n\n{body}".strip()


def _sections(text: str, name: str) -> list[Section]:
    if re.search(r"^diff --(cc|combined) ", text, re.MULTILINE):
        raise Refused(f"{name} is the combined diff of a merge. Review the merge commit itself.")
    try:
        sections = parse_diff(text)
    except Damaged as error:
        raise Refused(f"{name} is a damaged patch: {error}.") from None
    if not sections:
        raise Refused(f"{name} is not a unified diff. Make one with `git diff` or `diff -u`.")
    return sections


def _prefix(section: Section, known: Container[str]) -> str:
    """What stands before the longest end of both names that the project has, if `Section.path` is no file of it."""
    old, new = section.old_name, section.new_name
    if section.path in known or section.source or section.added or section.deleted or old.startswith("a/"):
        return ""
    return next((new[:at] for at in range(1, len(new)) if new[at:] in known and old.endswith(new[at:])), "")


def _file(section: Section, path: str) -> FileChange:
    file = FileChange(path=path, remark=mode_remark(*section.modes), version=version(path, section.text))
    if "copy from" in section.facts:
        copied = f"a copy of {shown(section.source or '')}"
        file.status, file.remark = "added", ", ".join(filter(None, (copied, file.remark)))
    elif section.source:
        file.status, file.old_path = "renamed", shown(section.source)
    elif section.added or section.deleted:
        file.status = "added" if section.added else "deleted"
    file.hunks = hunks_of(section.hunks, file)
    return file


def _only_named(text: str, sections: list[Section]) -> Iterator[NotReviewed]:
    inside = {section.body for section in sections if section.binary}
    for found in _ONLY_NAMED.finditer(text):
        if f"{found[0]}\n" not in inside:
            path = shown("/".join(filter(None, found.groups())))
            yield not_text(FileChange(path=path), "the patch names it without its content")
