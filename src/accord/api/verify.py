"""Checking a record offline: its chain, its seal, its signer, and that its result follows from its replies."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accord.domain.errors import AccordError, Refused
from accord.domain.options import PathLike, listed
from accord.domain.signoff import SIGNOFF
from accord.domain.verification import Verification
from accord.engine.lifecycle import replay
from accord.engine.stored import current_kind, result_of
from accord.engine.verbs import blocking
from accord.record.chain import Broken
from accord.record.ledger import Ledger
from accord.record.records import Record, parse_record
from accord.record.seal import public_key
from accord.reports.stored import StoredResult

MAX_RECORD_BYTES = 256 * 2**20
ALWAYS_RECOMPUTED = ("status", "calls", "cost_usd", "input_tokens", "output_tokens", "workers.name")
RUN_NAME = re.compile(r"last|[0-9a-fA-F]{1,12}")


async def verify_async(
    run_or_file: PathLike = "last", *, keys: Sequence[PathLike] = (), room: bool = False
) -> Verification:
    """Check that a record is intact and signed by a trusted key, and recompute its verdict if the rules are today's.

    Args:
        run_or_file: An id, a prefix of one, `last`, an exported file, or what `export` returned.
        keys: The signers to trust besides this user: public keys in hex, or files that hold one.
        room: Also read the run's posts back from their space, and check them against the seal.
    """
    trusted, found, subject = _trusted(keys), Verification(kind="verify", cost_usd=0), "record"
    try:
        record = _load(os.fspath(run_or_file))
        await _examine(record, trusted, found)
        if room:
            from accord.spacebase.verify import examine_room_of

            subject = "room"
            await examine_room_of(record, trusted, found)
    except Broken as fault:
        found.verified = False
        found.end("blocked", f"The {subject} does not verify: {fault}.")
    return found


async def verify_room_async(
    intent: str, *, keys: Sequence[PathLike] = (), space_id: str | None = None, mock: bool = False
) -> Verification:
    """Check the room inside an intent from its posts alone, as anyone who can read the space may.

    Args:
        intent: The id of the intent that holds the room.
        keys: The signers to trust besides this user.
        space_id: The space to read. By default, the one that was joined last.
        mock: Read the space that `mock` runs post to, on this machine.
    """
    from accord.spacebase.addresses import current_address
    from accord.spacebase.verify import examine_room

    found = Verification(kind="verify", cost_usd=0)
    try:
        await examine_room(current_address(space_id, mock=mock), intent, _trusted(keys), found)
        found.verified = True
    except Broken as fault:
        found.end("blocked", f"The room does not verify: {fault}.")
    return found


verify = blocking(verify_async)
verify_room = blocking(verify_room_async)


def names_a_record(name: str) -> bool:
    return bool(RUN_NAME.fullmatch(name)) or Path(name).is_file()


def _trusted(keys: Sequence[PathLike]) -> set[str | None]:
    return {public_key(), *map(_read_key, listed(keys))}


async def _examine(record: Record, trusted: set[str | None], found: Verification) -> None:
    try:
        record.check()
        found.run_id, found.events = record.run_id, len(record.events)
        if record.seal is None or record.result is None:
            raise Broken("it has no seal, so it is unfinished or was cut short")
        found.signer = record.seal.key
        if found.signer not in trusted:
            raise Broken(f"its signer, {found.signer}, is neither you nor a key given with --key")
        found.intact, found.release = True, record.start["accord"]
        judgement = await _recompute(record, found)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Broken("an event does not hold what its type requires") from error
    intact = f"{len(record.events)} events, unchanged since a trusted key sealed them"
    found.verified, found.notes = True, list(record.result["notes"])
    found.reason = (
        f"Run {record.run_id} {'verifies' if found.recomputed else 'is intact'}: {intact}. {judgement}"
    )


async def _recompute(record: Record, found: Verification) -> str:
    """Returns what can be said of the record's verdict."""
    stored = record.result or {}
    if record.kind == SIGNOFF:
        return f"It is a ruling on run {stored['about']}, whose last hash is {stored['head']}."
    if not record.final:
        if stored["status"] not in ("needs_human", "abstained", "refused"):
            raise Broken("it claims an outcome for a run that stopped early")
        return "The run stopped early, so the record proves no outcome."
    if not (kind := current_kind(record)):
        return (
            f"Its verdict ({stored['status']}) was not recomputed: it was judged by version {record.start['rules']} "
            f"of the rules for {record.kind}, which this release does not have. Accord {found.release} recomputes it."
        )
    if isinstance(result_of(record), StoredResult):
        return (
            f"Its verdict ({stored['status']}) was not recomputed: its result has other fields than this release's. "
            f"Accord {found.release} recomputes it."
        )
    try:
        again = (await replay(kind, record)).to_json()
    except AccordError as stop:
        raise Broken(f"its replies lead to a stop ({stop})") from stop
    paths = (*ALWAYS_RECOMPUTED, *kind.verdict)
    if differs := [path for path in paths if _at(stored, path) != _at(again, path)]:
        raise Broken(f"its {', '.join(differs)} does not follow from the recorded replies")
    found.recomputed = True
    return f"Its verdict ({stored['status']}) follows from the recorded replies."


def _at(value: Any, path: str) -> Any:
    """What a dotted path names. Through a list, it names that of each item."""
    if isinstance(value, list):
        return [_at(item, path) for item in value]
    if not path or not isinstance(value, dict):
        return value
    name, _, rest = path.partition(".")
    return _at(value.get(name), rest)


def _load(name: str) -> Record:
    if name.startswith("{") and "\n" in name:  # what `export` returned
        return parse_record(name.encode(errors="replace"))
    if RUN_NAME.fullmatch(name) and not Path(name).is_file():
        with Ledger() as ledger:
            return ledger.read(name)
    data = _read(name, MAX_RECORD_BYTES)
    return parse_record(data)


def _read_key(given: PathLike) -> str:
    text = os.fspath(given).strip()
    if not _is_key(text):
        text = _read(text, 1000).decode("utf-8-sig", "replace").strip()
    if not _is_key(text):
        raise Refused(
            "--key takes a public key of 64 hex digits (`accord info` shows one), or a file with it."
        )
    return text.lower()


def _is_key(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-fA-F]{64}", text))


def _read(name: str, limit: int) -> bytes:
    try:
        with Path(name).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Refused(f"Cannot read {name}: {error.strerror}.") from error
    if len(data) > limit:
        raise Refused(f"{name} is over the limit of {limit:,} bytes.")
    return data
