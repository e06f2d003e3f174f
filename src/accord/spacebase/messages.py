"""Acts as Accord writes them, and messages as a space returns them."""

import json
import re
from typing import Any, Protocol

from pydantic import ConfigDict, Field

from accord.domain.base import Json, Model
from accord.spacebase.errors import NoReply
from accord.spacebase.results import Address

MAX_NESTING = 32
STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)


class Act(Model):
    model_config = ConfigDict(validate_by_name=True)

    type: str
    parent: str = Field(validation_alias="parentId")
    intent: str = Field(default="", validation_alias="intentId")
    promise: str = Field(default="", validation_alias="promiseId")
    payload: Any = None  # the station stores any JSON value

    @property
    def identity(self) -> tuple[str, str, str, str]:
        """The fields by which a repeat of this act is recognised."""
        return self.type, self.parent, self.intent, self.promise

    @property
    def fields(self) -> Json:
        return self.payload if isinstance(self.payload, dict) else {}

    @property
    def text(self) -> str:
        said = (self.payload, *map(self.fields.get, ("content", "summary", "reason", "assessment")))
        return next((text for text in said if isinstance(text, str)), "")


class Message(Act):
    """A stored act. The station vouches for its sender and sequence number, and for nothing else."""

    sender: str = Field(validation_alias="senderId")
    seq: int


class Page(Model):
    """The children of one parent, and the counter of the whole space."""

    model_config = ConfigDict(validate_by_name=True)

    messages: list[Message]
    latest: int = Field(validation_alias="latestSeq")


class Space(Protocol):
    """An append-only log of acts, on a station or on this machine."""

    address: Address

    def principal(self) -> str:
        """The sender of what is posted from here. Raises NotMember where only reading is possible."""

    async def scan(self, parent: str, since: int = 0) -> Page: ...

    async def post(self, act: Act) -> int:
        """Store the act, again if it is there already, and return its sequence number."""

    async def fence(self) -> None:
        """See to it that no post which is still on its way can be stored after this returns."""


def read_page(body: bytes, latest: str | None = None) -> Page:
    """A list of messages with its counter given apart, or an object that holds both."""
    try:
        value = _read_json(body)
        page = Page.model_validate(value if latest is None else {"messages": value, "latestSeq": latest})
    except ValueError as error:
        raise NoReply("The station's reply is not a list of ITP messages.") from error
    page.messages.sort(key=lambda message: message.seq)
    return page


def _read_json(body: bytes) -> Any:
    """Any member can store deep nesting or half a surrogate pair, and neither may make a space unreadable."""
    value = json.loads(_pruned(body.decode(errors="replace")))
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _pruned(text: str) -> str:
    """The JSON text, with null in place of whatever is nested too deeply."""
    kept, start, depth = [], 0, 0
    for token in STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
            if depth == MAX_NESTING:
                kept.append(text[start : token.start()] + "null")
                start = len(text)
        elif token[0] in ("]", "}"):
            if depth == MAX_NESTING:
                start = token.end()
            depth -= 1
    return "".join(kept) + text[start:]
