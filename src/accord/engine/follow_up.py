"""What a protocol is given when a user replies to one of its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from accord.domain.base import Json, Model
from accord.domain.context import Context
from accord.domain.errors import Refused
from accord.domain.options import PathLike, RunOptions
from accord.inputs.context import STDIN
from accord.record.records import Record

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class FollowUp:
    """A protocol's `follow_up(given)` starts a new run whose request has `parent=given.record.run_id`.

    Attributes:
        record: The run that is replied to. It may have stopped early, or come from an older release.
        text: The user's words, screened.
        added: The material that came with them, screened.
        files: The paths that `added` was read from.
        options: For the new run. Unless the user named workers, they are those that the earlier run last had.
    """

    record: Record
    text: str
    added: Context
    files: Sequence[PathLike]
    options: RunOptions

    def request(self, kind: type[M]) -> M:
        """The earlier run's request."""
        return read_as(kind, self.record.start["request"], self.record)

    def result(self, kind: type[M]) -> M:
        """The earlier run's result, as far as it got."""
        return read_as(kind, self.record.result or {"kind": self.record.kind}, self.record)

    def with_added(self, earlier: Context) -> Context:
        return joined(earlier, self.added)


def joined(earlier: Context, added: Context) -> Context:
    """A file that is given again replaces the earlier copy of it. Piped text is always new."""
    names = {each.name for each in added.documents} - {STDIN}
    kept = [each for each in earlier.documents if each.name not in names]
    unread = [each for each in earlier.unread if each.name not in names]
    both = {"documents": [*kept, *added.documents], "unread": [*unread, *added.unread]}
    return added.model_copy(update={**both, "masked": [*earlier.masked, *added.masked]})


def read_as(kind: type[M], stored: Json, record: Record) -> M:
    try:
        return kind.model_validate(stored)
    except ValidationError:
        raise Refused(
            f"Run {record.run_id} was made by Accord {record.start['accord']}, and this release cannot go on from "
            f"it. `accord show {record.run_id}` has what it was asked."
        ) from None
