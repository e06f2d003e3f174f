"""One file's bytes as documents: its own, and one for each attachment."""

import re
from dataclasses import dataclass, field

from accord.domain.context import Document, Passage, Unread
from accord.domain.errors import Refused
from accord.inputs.readers.folders import HELD_BACK
from accord.inputs.readers.formats import read_parts
from accord.inputs.readers.parts import MAX_CHARACTERS, Attachment, Gap
from accord.inputs.readers.wording import first_places
from accord.inputs.text import Unreadable
from accord.screening.secrets import is_secret_file, redact

MAX_NESTING = 8  # mails inside mails
MAX_ATTACHMENTS = 1000


@dataclass
class Read:
    """What some files came to."""

    documents: list[Document] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    characters: int = 0

    def add(self, other: "Read", name: str) -> None:
        self.count(other.characters, name)
        self.documents += other.documents
        self.unread += other.unread

    def count(self, characters: int, name: str) -> None:
        self.characters += characters
        if self.characters > MAX_CHARACTERS:
            limit = f"its limit of {MAX_CHARACTERS:,} characters at {redact(name)}"
            raise Refused(f"The context passes {limit}. Give the parts that matter.")


def read_file(name: str, data: bytes, *, code: bool = False, depth: int = 0) -> Read:
    """Raises Unreadable if the file holds something, and none of it can be read."""
    read, passages, attachments = Read(), list[Passage](), list[Attachment]()
    for part in read_parts(data, name, code):
        if isinstance(part, Gap):
            read.unread.append(Unread(name=name, reason=printable(part.reason)))
        elif isinstance(part, Attachment):
            attachments.append(part)
        elif part.text.strip():
            read.count(len(part.text) + len(part.joint), name)
            if not (part.text.isprintable() and part.place.isprintable()):
                part.text, part.place = clean(part.text), printable(part.place)
            passages.append(part)
    if passages:
        passages[0].joint = passages[0].joint.lstrip("\n")
        read.documents.append(Document(name=name, passages=passages))
    _add_attachments(read, name, attachments, depth)
    if read.unread and not read.documents:
        raise Unreadable(
            f"it has no readable text: {redact(first_places([each.reason for each in read.unread]))}"
        )
    return read if read.documents else Read(unread=[Unread(name=name, reason="it is empty")])


def _add_attachments(read: Read, holder: str, attachments: list[Attachment], depth: int) -> None:
    if len(attachments) > MAX_ATTACHMENTS:
        raise Unreadable(f"it has more than the limit of {MAX_ATTACHMENTS:,} attachments or mails")
    names = set()
    for number, (given, data) in enumerate(attachments, 1):
        own = printable(given).replace("\\", "/").rpartition("/")[2].strip()
        name = f"{holder}/{own}" if own.strip(".") and own not in names else f"{holder}/{number}/{own}"
        names.add(own)
        try:
            if is_secret_file(own):
                raise Unreadable(HELD_BACK)
            if depth >= MAX_NESTING:
                raise Unreadable(f"it is nested deeper than the limit of {MAX_NESTING} mails")
            read.add(read_file(name, data, depth=depth + 1), name)
        except Unreadable as error:
            read.unread.append(Unread(name=name, reason=str(error)))


def clean(text: str) -> str:
    """One kind of line break, no colour codes, and nothing that a record or a command line could not carry."""
    text = re.sub(r"\x1b\[[\d;]*[mK]", "", re.sub("\r\n?", "\n", text))
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def printable(name: str) -> str:
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", name)
