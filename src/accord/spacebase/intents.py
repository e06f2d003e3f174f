"""scan and post: reading the intents in a space, and leaving one there for others to answer."""

import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from accord.config.settings import load_settings
from accord.decide.routing import route
from accord.domain.errors import Refused
from accord.domain.options import listed
from accord.domain.panel import Panel
from accord.engine.verbs import blocking
from accord.reports.text import count
from accord.spacebase.addresses import current_address
from accord.spacebase.errors import NotMember
from accord.spacebase.messages import Act, Message, Space
from accord.spacebase.outbox import post_once
from accord.spacebase.questions import options_of, why_unfit
from accord.spacebase.results import REJECTED, IntentRow, Posted, Scan, TreeRow
from accord.spacebase.rooms import (
    MAX_DEPTH,
    find_intent,
    interiors,
    questions_among,
    read_tree,
    speakers,
    state_of,
)
from accord.spacebase.spaces import open_space

WAITING = ("pending", "promised")


async def scan_async(
    intent: str | None = None, *, space_id: str | None = None, include_all: bool = False, mock: bool = False
) -> Scan:
    """The intents that await an answer, or all of them; or one intent, with everything inside it.

    Args:
        intent: The id of one intent to enter. Without it, intents are listed.
        space_id: The space. By default, the one that was joined last.
        include_all: List the answered and declined ones too.
        mock: Use the offline space on this machine.
    """
    address, panels = current_address(space_id, mock=mock), load_settings(Path.cwd()).panels
    found = Scan(kind="scan", cost_usd=0, **dict(address))
    async with open_space(address) as space:
        if intent is None:
            await _list(space, panels, include_all, found)
        else:
            await _enter(space, await find_intent(space, intent.strip()), panels, found)
    return found


async def post_async(
    question: str, *, options: Sequence[str] = (), space_id: str | None = None, mock: bool = False
) -> Posted:
    """Leave a question in a space, for good. No model is called.

    Args:
        question: What is to be decided.
        options: The choices, unless it is plainly yes or no.
        space_id: The space. By default, the one that was joined last.
        mock: Use the offline space on this machine.
    """
    if reason := why_unfit(question, listed(options)):
        raise Refused(f"{reason} Nothing was posted.")
    address, intent = current_address(space_id, mock=mock), f"intent-{uuid.uuid4()}"
    payload = {"content": question.strip(), "options": listed(options)}
    async with open_space(address) as space:
        await post_once(space, Act(type="INTENT", parent=address.space_id, intent=intent, payload=payload))
    reason = f"Posted {intent} in {address.space_id}."
    return Posted(kind="post", cost_usd=0, reason=reason, intent_id=intent, **dict(address))


scan = blocking(scan_async)
post = blocking(post_async)


async def _list(space: Space, panels: Mapping[str, Panel], include_all: bool, found: Scan) -> None:
    intents = questions_among((await space.scan(found.space_id)).messages)
    insides = await interiors(space, [intent.intent for intent in intents])
    rows = [_row(space, intent, inside, panels) for intent, inside in zip(intents, insides, strict=True)]
    waiting = [row for row in rows if row.state in WAITING]
    found.intents = rows if include_all else waiting
    found.reason = f"{count(len(rows), 'intent')} in {found.space_id}, {len(waiting):,} pending."
    if len(found.intents) < len(rows):
        latest = next(row for row in reversed(rows) if row.state not in WAITING)
        found.notes.append(f"--all lists the others. The latest is {latest.intent_id} ({latest.state}).")


async def _enter(space: Space, intent: Message, panels: Mapping[str, Panel], found: Scan) -> None:
    tree = await read_tree(space, intent.intent)
    inside = [message for depth, message in tree if depth == 0]
    insiders = speakers(intent, inside)
    found.intents = [_row(space, intent, inside, panels)]
    found.tree = [
        TreeRow(
            **message.model_dump(include={"type", "parent", "sender", "seq", "payload"}),
            depth=depth,
            id=message.promise or message.intent,
            content=message.text,
            outsider=message.sender not in insiders,
        )
        for depth, message in tree
    ]
    found.reason = f"{count(len(tree), 'message')} inside {intent.intent}."
    if any(depth == MAX_DEPTH - 1 for depth, _ in tree):
        found.notes.append(f"Only {MAX_DEPTH} levels are shown. Enter a deeper intent to go on from there.")


def _row(space: Space, intent: Message, inside: list[Message], panels: Mapping[str, Panel]) -> IntentRow:
    """An intent as `scan` lists it. Text that screening would stop is replaced by the reason."""
    unfit = why_unfit(intent.text, options_of(intent))
    return IntentRow(
        intent_id=intent.intent,
        sender=intent.sender,
        seq=intent.seq,
        content=f"[{unfit}]" if unfit else intent.text,
        state=state_of(intent, inside, _reader(space)),
        route=REJECTED if unfit else route(intent.text, panels).name,
    )


def _reader(space: Space) -> str | None:
    try:
        return space.principal()
    except NotMember:
        return None
