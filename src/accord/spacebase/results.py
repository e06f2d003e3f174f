"""Councils in a Spacebase1 space: where a run is posted, and what is found there."""

from typing import Any, Literal

from accord.decide.results import DecideRequest, Decision
from accord.domain.base import Model
from accord.domain.results import Result

IntentState = Literal["pending", "promised", "answered", "declined"]
Action = Literal["answered", "declined"]
REJECTED = "reject"  # the route of an intent that no council will hear


class Address(Model):
    station: str  # an origin, or "local" for the space that --mock uses
    space_id: str


class Destination(Address):
    root_intent: str | None = None  # someone else's intent; without one, the run posts its own


class LiveRequest(DecideRequest):
    """A decision's request, stored together with the space that it is posted in."""

    room: Destination


class Publication(Address):
    """How far a run's posts have got. It is never part of the sealed result."""

    intent_id: str
    # open: the run has yet to end. held: the user has yet to confirm. stalled, full: the station is at fault.
    state: Literal["published", "open", "held", "stalled", "full"]
    posted: int = 0
    unposted: int = 0
    problem: str = ""
    preview: str = ""  # when held: all that would be posted
    code: str = ""  # when held: confirms exactly that


class LiveDecision(Decision):
    room: Publication


class Joined(Result):
    station: str
    space_id: str
    principal_id: str
    key_file: str | None = None  # the local space needs none


class IntentRow(Model):
    intent_id: str
    sender: str
    seq: int
    content: str
    state: IntentState
    route: str


class TreeRow(Model):
    depth: int
    type: str
    id: str
    parent: str
    sender: str
    seq: int
    content: str
    payload: Any
    outsider: bool  # neither the intent's author nor one who has promised to answer it


class Scan(Result):
    station: str
    space_id: str
    intents: list[IntentRow] = []
    tree: list[TreeRow] | None = None  # of the one intent that was entered


class Posted(Result):
    station: str
    space_id: str
    intent_id: str


class Handled(Model):
    """What a watch did about one intent."""

    intent_id: str
    action: Action
    reason: str
    run_id: str | None = None


class Watch(Result):
    """The result of a watch. Calls and cost are totals over every watch of this space."""

    station: str
    space_id: str
    intents: list[Handled] = []
