"""What must be kept from the seats is taken out of a diff here, before anything is stored or sent."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import PurePosixPath

from accord.git.change import Change, FileChange, Hunk, Leak, NotReviewed
from accord.git.parts import size
from accord.git.unified import RawHunk
from accord.inputs.text import as_text
from accord.screening.secrets import (
    MASK,
    Credential,
    find_credentials,
    is_secret_file,
    mask,
    maskable,
    redact,
)

MAX_DIFF_BYTES = 100_000_000
MAX_FILE_BYTES = 10_000_000
MAX_FILE_CHARS = 2_000_000
MAX_LINE_CHARS = 10_000
LINE_START_CHARS = 300
MAX_LOCK_FILE_CHARS = 20_000
MAX_PURPOSE_CHARS = 6_000

BINARY = "it is binary"
SECRET = "it is a secret file, and was held back"
TOO_LARGE = f"it is over {MAX_FILE_BYTES // 10**6} MB"

LOCK_FILES = frozenset(
    {
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "yarn.lock",
        "bun.lock",
        "deno.lock",
        "go.sum",
    }
    | {
        "uv.lock",
        "poetry.lock",
        "pdm.lock",
        "Pipfile.lock",
        "pixi.lock",
        "Cargo.lock",
        "Gemfile.lock",
        "mix.lock",
    }
    | {"composer.lock", "packages.lock.json", "pubspec.lock", "Podfile.lock", "flake.lock"}
)
# Pictures, fonts, sound, video and documents: binary files that are neither source nor configuration.
_MEDIA = frozenset(
    {
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".webp",
        ".avif",
        ".bmp",
        ".ico",
        ".icns",
        ".tif",
        ".tiff",
        ".heic",
        ".psd",
    }
    | {
        ".ttf",
        ".otf",
        ".woff",
        ".woff2",
        ".eot",
        ".mp3",
        ".wav",
        ".ogg",
        ".flac",
        ".m4a",
        ".mp4",
        ".mov",
        ".webm",
    }
    | {".pdf", ".docx", ".xlsx", ".pptx"}
)
_MODES = {"120000": "a symbolic link", "160000": "a submodule, whose own changes are not shown"}
# What can make code read differently from how it runs: control, zero-width, direction and tag characters.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\U000e0000-\U000e007f]"
)
# A hunk can begin inside a key, below the line that names it.
_KEY_TAIL = re.compile(r"\W*[A-Za-z0-9+/]{40}(?:(?!-----).)*+(?=-----END [A-Z ]*PRIVATE KEY)", re.DOTALL)
_HEADING_END = re.compile(r"[^\w .]|\w*\d\w{8}|\w{40}")
_MOST_VALUES = 200  # each is searched for everywhere; the rest are still found by their form


@dataclass
class Diff:
    """As parsed, with its secrets still in it. It is never stored."""

    files: list[FileChange]
    unread: list[NotReviewed] = field(default_factory=list)


def mode_remark(old: str | None, new: str | None) -> str:
    changed = f"mode {old} to {new}" if old and new and old != new else ""
    return ", ".join(filter(None, (_MODES.get(new or old or ""), changed)))


def hunks_of(parsed: Iterable[RawHunk], file: FileChange) -> list[Hunk]:
    """Without git's notes on a missing newline. A deleted file has no new version, so it keeps its old numbers."""
    return [
        Hunk(
            start=max(hunk.old_start if file.status == "deleted" else hunk.new_start, 1),
            heading=readable(hunk.heading),
            body=readable("\n".join(line.removesuffix("\r") for line in hunk.lines if line[0] != "\\")),
        )
        for hunk in parsed
        if hunk.lines
    ]


def readable(text: str) -> str:
    """A diff is parsed with its bytes kept, and shown as any source text is."""
    return text if text.isascii() else as_text(text.encode(errors="surrogateescape"))


def change_for_seats(
    diff: Diff, *, tree: str, source: str = "", purpose: str = ""
) -> tuple[Change, list[str]]:
    """The change that seats may see, and the values of the credentials that were taken out of it."""
    found = [hit for file in diff.files for hit in _take_credentials(file)]
    values = _pieces(hit.value for hit in sorted(found, key=lambda hit: hit.sign != "+"))
    change = Change(source=source, purpose=_shortened(scrub(purpose, values)), tree=tree, leaks=_leaks(found))
    for left in diff.unread:
        secret = is_secret_file(left.file)
        change.not_reviewed.append(
            left.model_copy(update={"reason": SECRET, "harmless": False}) if secret else left
        )
    for file in diff.files:
        if held := _held_back(file):
            change.not_reviewed.append(held)
            continue
        change.files.append(_without(file, values))
        if line := _cut_long_lines(file):
            reason = (
                f"its new line {line} has over {MAX_LINE_CHARS:,} characters, so the seats saw only its start"
            )
            change.not_reviewed.append(NotReviewed(file=file.path, reason=reason, version=file.version))
    return change, values


def scrub(text: str, values: Iterable[str]) -> str:
    """Text without credentials: those known by value, wherever they recur, and any known by their form."""
    return redact(text, values)


@dataclass
class _Hit:
    file: str
    line: int
    sign: str
    what: str
    value: str


def _leaks(found: list[_Hit]) -> list[Leak]:
    """One for each added line, where a new credential outranks one that was there before."""
    before = {hit.value for hit in found if hit.sign != "+"}
    added = sorted((hit for hit in found if hit.sign == "+"), key=lambda hit: hit.value not in before)
    by_line = {(hit.file, hit.line): hit for hit in added}
    return [Leak(file=h.file, line=h.line, what=h.what, moved=h.value in before) for h in by_line.values()]


def _take_credentials(file: FileChange) -> list[_Hit]:
    codes = [
        hunk.body[1:].replace("\n+", "\n ").replace("\n-", "\n ").replace("\n ", "\n") for hunk in file.hunks
    ]
    # One search of the whole file costs less than one for each hunk, and nearly always finds nothing.
    suspect = bool(find_credentials("\n".join(codes)))
    hits = []
    for hunk, code in zip(file.hunks, codes, strict=True):
        credentials = find_credentials(code) if suspect else []
        if tail := _KEY_TAIL.match(code):
            credentials.insert(0, Credential(1, *tail.span(), "a private key"))
        if credentials:
            hits += _redact(file, hunk, code, credentials)
    return hits


def _redact(file: FileChange, hunk: Hunk, code: str, credentials: list[Credential]) -> list[_Hit]:
    """Replace each credential line by line, so that the numbering holds."""
    rows, hits, kept, done = list(file.rows(hunk)), [], [], 0
    ends = list(accumulate(len(row.text) + 1 for row in rows))
    for _, start, end, what in credentials:
        spanned = rows[bisect_right(ends, start) : bisect_right(ends, end - 1) + 1]
        row = next((row for row in spanned if row.sign == "+"), spanned[0])
        hits.append(_Hit(file.path, row.line, row.sign, what, code[start:end]))
        kept += [code[done:start], re.sub(r"[^\n]+", MASK, code[max(start, done) : end])]
        done = max(done, end)
    lines = "".join([*kept, code[done:]]).split("\n")
    hunk.body = "\n".join(row.sign + line for row, line in zip(rows, lines, strict=True))
    return hits


def _pieces(values: Iterable[str]) -> list[str]:
    pieces = list(dict.fromkeys(piece for value in values for piece in maskable([value])))
    return maskable(pieces[:_MOST_VALUES])


def _without(file: FileChange, values: list[str]) -> FileChange:
    for hunk in file.hunks:
        # Git cuts a heading short, and half a credential is not recognised, so only its opening words stay.
        hunk.heading = mask(_HEADING_END.split(hunk.heading, maxsplit=1)[0].strip(), values)
        if any(value in hunk.body for value in values):
            hunk.body = _masked_rows(file, hunk, values)
        hunk.body = _INVISIBLE.sub(lambda found: f"<U+{ord(found[0]):04X}>", hunk.body)
    return file


def _masked_rows(file: FileChange, hunk: Hunk, values: list[str]) -> str:
    """The signs stay, even where a secret begins with one."""
    rows = list(file.rows(hunk))
    lines = mask("\n".join(row.text for row in rows), values).split("\n")
    return "\n".join(row.sign + line for row, line in zip(rows, lines, strict=True))


def not_text(file: FileChange, reason: str) -> NotReviewed:
    """A file with no lines to show. Only media, and a file that is deleted, may go unread."""
    harmless = file.status == "deleted" or PurePosixPath(file.path).suffix.lower() in _MEDIA
    return NotReviewed(file=file.path, reason=reason, harmless=harmless, version=file.version)


def _held_back(file: FileChange) -> NotReviewed | None:
    left, chars = NotReviewed(file=file.path, reason=SECRET, version=file.version), size(file)
    if is_secret_file(file.path) or is_secret_file(file.old_path or ""):
        return left
    if chars > MAX_LOCK_FILE_CHARS and PurePosixPath(file.path).name in LOCK_FILES:
        left.reason, left.harmless = (
            f"it is a lock file whose diff is over {MAX_LOCK_FILE_CHARS:,} characters",
            True,
        )
        return left
    left.reason = f"its diff is over {MAX_FILE_CHARS:,} characters"
    return left if chars - _excess(file) > MAX_FILE_CHARS else None


def _long_hunks(file: FileChange) -> list[Hunk]:
    return [hunk for hunk in file.hunks if max(map(len, hunk.body.split("\n"))) > MAX_LINE_CHARS + 1]


def _excess(file: FileChange) -> int:
    rows = (row for hunk in _long_hunks(file) for row in file.rows(hunk))
    return sum(len(row.text) - LINE_START_CHARS for row in rows if len(row.text) > MAX_LINE_CHARS)


def _cut_long_lines(file: FileChange) -> int | None:
    """A long line, as minified and generated files have, keeps its start. Returns the first that was added."""
    first = None
    for hunk in _long_hunks(file):
        rows = []
        for line, sign, text in file.rows(hunk):
            if (over := len(text)) > MAX_LINE_CHARS:
                first = first or (line if sign == "+" else None)
                rows.append(f"{sign}{text[:LINE_START_CHARS]}[{over - LINE_START_CHARS:,} more characters]")
            else:
                rows.append(sign + text)
        hunk.body = "\n".join(rows)
    return first


def _shortened(purpose: str) -> str:
    over = len(purpose) - MAX_PURPOSE_CHARS
    return (
        purpose if over <= 0 else f"{purpose[:MAX_PURPOSE_CHARS]}\n[{over:,} more characters are not shown]"
    )
