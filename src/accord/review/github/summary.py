"""The one comment that holds the report and, hidden in its second line, the memory between pushes.

The memory is signed with one of the job's secrets, since other workflows write as the same bot, and may repeat what
a change's tests print.
"""

import base64
import hmac
import re
import zlib
from collections.abc import Iterator, Mapping

from pydantic import Field, ValidationError

from accord.domain.base import Json, Model
from accord.review.github.api import PullRequest
from accord.review.memory import Memory
from accord.review.results import Dismissal
from accord.screening.secrets import redact

MARKER = "<!-- accord-review -->"
MOST_CHARS = 65_000  # GitHub refuses a comment of over 65,536
MOST_MEMORY_CHARS = 45_000
_MEMORY = re.compile(rf"{MARKER}\r?\n(<!-- accord-memory (\w+) ([\w+/=]+) -->)", re.ASCII)
_COMMAND = re.compile(r"/accord\s+dismiss\s+(F\d+)\W+(\w.*)", re.IGNORECASE | re.DOTALL)


class Kept(Model):
    memory: Memory = Field(default_factory=Memory)
    heard: list[str] = []  # dismissals count once, or they would come back after the code had changed


def memory_key(environment: Mapping[str, str], pull: PullRequest) -> bytes | None:
    """From the `memory-key` input, or else the workers' keys. It holds for this pull request alone."""
    keys = [value for name, value in sorted(environment.items()) if name.endswith("_API_KEY") and value]
    if not (secret := environment.get("INPUT_MEMORY_KEY") or "\n".join(keys)):
        return None
    return hmac.digest(secret.encode(), f"accord memory {pull.repository}#{pull.number}".encode(), "sha256")


def kept_in(pull: PullRequest, key: bytes) -> Kept:
    """The memory as it was left, with the dismissals that people with write access have made since."""
    kept = _unsealed(comment["body"], key) if (comment := _ours(pull)) else Kept()
    for comment in (*pull.comments, *pull.inline_comments):
        command, user = _COMMAND.match((comment.get("body") or "").strip()), comment["user"]
        if command and user and comment["node_id"] not in kept.heard and pull.may_write(user["login"]):
            kept.heard.append(comment["node_id"])
            note = redact(command[2].strip())[:1000]
            kept.memory.dismiss(
                command[1].upper(), Dismissal(by=user["login"], note=note, at=comment["created_at"])
            )
    return kept


def publish(pull: PullRequest, report: str, kept: Kept | None, key: bytes | None) -> None:
    """With nothing new to keep, the memory that the comment has stays in it."""
    earlier = _ours(pull)
    old = _MEMORY.match(earlier["body"]) if earlier else None
    top = f"{MARKER}\n{_sealed(kept, key) if kept and key else old[1] if old else ''}\n\n"
    if len(top + report) > MOST_CHARS:
        start = report[: MOST_CHARS - len(top)].rpartition("\n")[0]
        report = f"The report is too long for a comment. The job's summary has all of it.\n\n{start}"
    pull.comment(top + report, earlier)


def _ours(pull: PullRequest) -> Json | None:
    marked = (comment for comment in pull.comments if (comment.get("body") or "").startswith(MARKER))
    return next(filter(pull.is_ours, marked), None)


def _sealed(kept: Kept, key: bytes) -> str:
    for smaller in _ever_smaller(kept):
        packed = base64.b64encode(zlib.compress(smaller.model_dump_json(exclude_defaults=True).encode(), 9))
        if len(packed) <= MOST_MEMORY_CHARS:
            return f"<!-- accord-memory {hmac.digest(key, packed, 'sha256').hex()} {packed.decode()} -->"
    return ""


def _ever_smaller(kept: Kept) -> Iterator[Kept]:
    """What only saves calls goes first, and people's rulings last."""
    yield (kept := kept.model_copy(deep=True))
    kept.memory.files, kept.memory.terms = {}, ""
    yield kept
    kept.memory.findings = [
        finding for finding in kept.memory.findings if finding.stands or finding.dismissal
    ]
    yield kept
    kept.memory.findings = [finding for finding in kept.memory.findings if finding.dismissal]
    yield kept


def _unsealed(body: str, key: bytes) -> Kept:
    found = _MEMORY.match(body)
    if not found or not hmac.compare_digest(found[2], hmac.digest(key, found[3].encode(), "sha256").hex()):
        return Kept()
    try:
        return Kept.model_validate_json(zlib.decompress(base64.b64decode(found[3])))
    except ValidationError:  # another release wrote it
        return Kept()
