"""Reading a space in which any member can post anything, under any id, any number of times."""

import asyncio
from collections.abc import Iterable, Sequence

from accord.spacebase.errors import NoSuchIntent
from accord.spacebase.messages import Message, Space
from accord.spacebase.results import IntentState

SCANS_AT_ONCE = 8
MAX_DEPTH = 32
MAX_ID_CHARS = 1000
MAX_SEARCHED = 300  # a mistyped id must not cost a scan of every intent in a full space


def from_steward(message: Message) -> bool:
    return message.sender.startswith("steward-")


def without_repeats(messages: Iterable[Message]) -> list[Message]:
    """The first copy of each act of each sender."""
    first: dict[object, Message] = {}
    for message in messages:
        first.setdefault((message.sender, message.identity), message)
    return list(first.values())


def intents_among(messages: Iterable[Message]) -> list[Message]:
    """The intents among these messages. Where two share an id, the first counts."""
    first: dict[str, Message] = {}
    for message in messages:
        if message.type == "INTENT":
            first.setdefault(message.intent, message)
    return list(first.values())


def questions_among(messages: Iterable[Message]) -> list[Message]:
    """Intents with words in them, other than stewards' greetings and requests to stewards."""
    return [
        intent
        for intent in intents_among(messages)
        if intent.text.strip() and not from_steward(intent) and "requestedSpace" not in intent.fields
        if intent.intent != intent.parent and len(intent.intent) <= MAX_ID_CHARS
    ]


def is_council_root(intent: Message) -> bool:
    """Whether its author posted it to hold their own council, and so alone speaks for it."""
    return "accord" in intent.fields


def speakers(intent: Message, interior: Sequence[Message]) -> set[str]:
    """The members who may post in an intent: its author, and those who promised to answer it."""
    promisers = {act.sender for act in interior if act.type == "PROMISE" and not is_council_root(intent)}
    return {intent.sender, *promisers}


def state_of(intent: Message, interior: Sequence[Message], reader: str | None) -> IntentState:
    """Whether an intent is pending, promised, answered or declined. Only a promiser's COMPLETE answers it."""
    acts = [act for act in interior if act.sender == intent.sender or not is_council_root(intent)]
    promises = {(act.sender, act.promise) for act in acts if act.type == "PROMISE"}
    if any(act.type == "COMPLETE" and (act.sender, act.promise) in promises for act in acts):
        return "answered"
    if any(act.type == "DECLINE" and act.sender in (reader, intent.sender) for act in acts):
        return "declined"
    return "promised" if any(act.type == "PROMISE" and not from_steward(act) for act in acts) else "pending"


def awaits(intent: Message, interior: Sequence[Message], reader: str) -> bool:
    """Whether it is for this member to answer. Others' promises do not count, or one member could block all."""
    promised = any(act.type == "PROMISE" and act.sender == reader for act in interior)
    is_open = state_of(intent, interior, reader) in ("pending", "promised")
    return is_open and not promised and not is_council_root(intent)


async def find_intent(space: Space, intent_id: str) -> Message:
    """There is no fetch by id: an intent is found by listing its parent, so the search goes level by level."""
    parents, entered = [space.address.space_id], set[str]()
    while parents:
        entered.update(parents)
        level = intents_among(message for interior in await interiors(space, parents) for message in interior)
        if found := next((intent for intent in level if intent.intent == intent_id), None):
            return found
        parents = [intent.intent for intent in reversed(level) if intent.intent not in entered]
        del parents[MAX_SEARCHED - len(entered) :]
    limit = f", as far as {MAX_SEARCHED} scans reach" if len(entered) == MAX_SEARCHED else ""
    where = space.address.space_id
    raise NoSuchIntent(
        f"There is no intent {intent_id[:80]!r} in {where}{limit}. `accord scan --all` lists them."
    )


async def read_tree(space: Space, root: str) -> list[tuple[int, Message]]:
    """All that is inside an intent, depth first. Ids can form cycles, so each is entered once."""
    children: dict[str, list[Message]] = {space.address.space_id: []}
    parents = [root]
    for _ in range(MAX_DEPTH):
        children |= zip(parents, await interiors(space, parents), strict=True)
        below = intents_among(message for parent in parents for message in children[parent])
        parents = [intent.intent for intent in below if intent.intent not in children]
    return _flattened(children, root, 0)


async def interiors(space: Space, parents: Sequence[str]) -> list[list[Message]]:
    found: list[list[Message]] = []
    for start in range(0, len(parents), SCANS_AT_ONCE):
        scans = map(space.scan, parents[start : start + SCANS_AT_ONCE])
        for page in await asyncio.gather(*scans, return_exceptions=True):
            if isinstance(page, BaseException):
                raise page
            found.append(without_repeats(page.messages))
    return found


def _flattened(children: dict[str, list[Message]], parent: str, depth: int) -> list[tuple[int, Message]]:
    rows = []
    for message in children.pop(parent, []):
        rows.append((depth, message))
        if message.type == "INTENT" and depth + 1 < MAX_DEPTH:
            rows += _flattened(children, message.intent, depth + 1)
    return rows
