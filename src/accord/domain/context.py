"""The material that a user puts before the seats."""

from typing import Literal

from accord.domain.base import Model

Sensitive = Literal["credential", "identifier", "pay", "health", "disclosure", "confidential"]


class Passage(Model):
    """A citable stretch of a document.

    With `place` set ("page 3", "Budget!B4", "paragraph 12") the whole passage is cited by it. Without, it is
    plain text that is cited by line.
    """

    text: str
    place: str = ""
    # What stands before this passage when the document is shown: "\t" keeps a row's cells on one line.
    joint: str = "\n"


class Masked(Model):
    """Something that screening kept from the seats. It names the places, and never the value."""

    name: str  # of the file or the text
    kind: Sensitive
    what: str
    places: list[str]
    more: int = 0  # places that are not listed


class Document(Model):
    name: str
    passages: list[Passage]
    masked: list[Masked] = []
    allowed: list[Sensitive] = []  # let through in this file alone


class Unread(Model):
    """A file, or a part of one, that no seat saw."""

    name: str
    reason: str


class Context(Model):
    documents: list[Document] = []
    unread: list[Unread] = []
    masked: list[Masked] = []  # outside the documents: in typed text, and in files that were held back
    notes: list[str] = []  # for the user, never for a seat

    def all_masked(self) -> list[Masked]:
        return [*self.masked, *(each for document in self.documents for each in document.masked)]
