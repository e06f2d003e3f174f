"""Reading a patch file, as git, diff, a mail program or an editor saved it."""

import codecs
import email.policy
import re

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from accord.domain.errors import Refused
from accord.git.change import FileChange, Hunk, NotReviewed
from accord.git.diffs import BINARY, Diff, mode_remark

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# After a hunk, any line of a diff that is not the next file's header or a mail's signature.
_STRAY = re.compile(r"[-+ ](?!-- |- ?$|--$)")
_PADDED_HEADER = re.compile(
    r"^((?:diff --git|index|(?:new|old|deleted) (?:file )?mode|--- a/|\+\+\+ b/).*\S) +$", re.M
)


def tidy(text: str) -> str:
    """Undo what a terminal or an editor does to a patch."""
    text = _COLOUR.sub("", text)
    if "\n" not in text or re.search(r"^\+\+\+ .*\r$", text, re.MULTILINE):
        text = re.sub(r"\r\n" if "\n" in text else r"\r", "\n", text)
    text = _PADDED_HEADER.sub(r"\1", text)
    return text if text.endswith("\n") else text + "\n"


def parse_patch(text: str, name: str) -> Diff:
    if re.search(r"^diff --(cc|combined) ", text, re.MULTILINE):
        raise Refused(f"{name} is the combined diff of a merge. Review the merge commit itself.")
    try:
        patch = PatchSet(text)
    except UnidiffParseError as error:
        # The rest of the library's message quotes the patch, which has not been screened.
        raise Refused(f"{name} is a damaged patch: {str(error).partition(':')[0].lower()}.") from None
    if not patch:
        raise Refused(f"{name} is not a unified diff. Make one with `git diff` or `diff -u`.")
    _require_whole_hunks(patch, text.split("\n"), name)
    files: dict[str, FileChange] = {}
    for file in (_file(entry) for entry in patch if not entry.is_binary_file):
        # A series of commits can change one file several times.
        if (first := files.setdefault(file.path, file)) is not file:
            first.hunks += file.hunks
    binary = [NotReviewed(file=_file(entry).path, reason=BINARY) for entry in patch if entry.is_binary_file]
    lone = re.findall(r"^Only in (.+): (.+)$", text, re.MULTILINE)
    absent = [NotReviewed(file="/".join(at), reason="the patch names it without its content") for at in lone]
    return Diff(list(files.values()), binary + absent)


def stated_purpose(text: str) -> str:
    """The subject and message of a mailed patch, or whatever stands before the first file."""
    preamble = re.split(r"^(?:diff |--- |---$|Index: )", text, maxsplit=1, flags=re.MULTILINE)[0]
    if not preamble.startswith("From "):
        return re.sub(r"^(commit |Author: |Date: |```).*", "", preamble, flags=re.MULTILINE).strip()
    subject = email.message_from_string(preamble, policy=email.policy.default).get("Subject", "")
    body = preamble.partition("\n\n")[2]
    return f"{re.sub(r'^.PATCH[^]]*] ', '', subject)}\n\n{body}".strip()


def _require_whole_hunks(patch: PatchSet, lines: list[str], name: str) -> None:
    """The library passes over what it does not recognise, which would cut a change in silence."""
    hunks = [hunk for file in patch for hunk in file]
    for end in (max((row.diff_line_no or 0 for row in hunk), default=0) for hunk in hunks):
        following = next((lines[n] for n in range(end, len(lines)) if lines[n].strip()), "")
        if end and _STRAY.match(following):
            raise Refused(
                f"{name} is a damaged patch: the hunk that ends at line {end} is longer than it says."
            )
    if sum(line.startswith("@@") for line in lines) > len(hunks):
        raise Refused(f"{name} is a damaged patch: an @@ line lacks its line numbers.")
    for file in (_file(entry) for entry in patch if not entry and not entry.is_binary_file):
        if file.status == "modified" and not file.remark:
            raise Refused(f"{name} is a damaged patch: it names a file and shows no change to it.")


def _file(entry: PatchedFile) -> FileChange:
    old, new = _paths(entry)
    file = FileChange(path=new or old or "", remark=mode_remark(entry.source_mode, entry.target_mode))
    if not old or not new:
        file.status = "added" if new else "deleted"
    elif old != new and "\nrename from " in str(entry.patch_info):
        file.status, file.old_path = "renamed", old
    for hunk in entry:
        rows = [row.line_type + row.value.rstrip("\r\n") for row in hunk if row.line_type in ("+", "-", " ")]
        start = hunk.source_start if file.status == "deleted" else hunk.target_start
        if rows:
            file.hunks.append(Hunk(start=max(start, 1), heading=hunk.section_header, body="\n".join(rows)))
    return file


def _paths(entry: PatchedFile) -> tuple[str | None, str | None]:
    old, new = (
        None if name == "/dev/null" else _unquoted(name) for name in (entry.source_file, entry.target_file)
    )
    (old_top, _, old_rest), (new_top, _, new_rest) = (old or "").partition("/"), (new or "").partition("/")
    by_git = old_top in ("a", "") and new_top in ("b", "") and bool(old_rest or new_rest)
    if by_git or (old_top != new_top and old_rest and old_rest == new_rest):
        return old and old_rest, new and new_rest
    return old, new


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string of UTF-8 bytes."""
    if not (name.startswith('"') and name.endswith('"')):
        return name
    return (
        codecs.decode(name[1:-1].encode(), "unicode_escape", "replace")
        .encode("latin-1", "replace")
        .decode(errors="replace")
    )
