"""One entry of a record. docs/record.md gives the format."""

from collections.abc import Callable
from dataclasses import dataclass

from accord.domain.base import Json

FORMAT = 1


@dataclass(frozen=True)
class Event:
    run_id: str
    seq: int
    at: str
    type: str
    key: str  # stage/round/seat for a flight; unique among events of one type for a step or a note
    data: Json
    prev: str
    hash: str


Listener = Callable[[Event], None]
