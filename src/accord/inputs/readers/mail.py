"""Mail (EML), and web pages that are saved in the same form (MHTML)."""

import codecs
import email
import email.policy
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from itertools import count
from mimetypes import guess_extension
from typing import Any, cast

from accord.domain.context import Passage
from accord.inputs.readers.parts import Attachment, Gap, Parts
from accord.inputs.readers.web import read_html
from accord.inputs.readers.web_source import html_text
from accord.inputs.readers.wording import IMAGES
from accord.inputs.text import Unreadable, decode

HEADERS = ("From", "To", "Cc", "Date", "Subject")
MAX_HEADER = 20_000  # characters; the standard library takes far longer than linear time over one
_NEXT_MAIL = re.compile(rb"\n(?=From \S+ [^\n]{0,40}\d\d:\d\d)")
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")


class _Policy(email.policy.EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        if len(value) > MAX_HEADER:
            raise Unreadable(f"a header is longer than the limit of {MAX_HEADER:,} characters")
        return super().header_fetch_parse(name, value)


def read_mails(data: bytes) -> Parts:
    """In a mailbox file, a line that begins "From " and holds a time starts each mail."""
    if data.startswith(
        (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    ):  # saved again by an editor
        data = decode(data).encode()
    data = data.lstrip()
    mails = _NEXT_MAIL.split(data) if data.startswith(b"From ") else [data]
    if len(mails) > 1:
        return (Attachment(f"message {number}.eml", mail) for number, mail in enumerate(mails, 1))
    return _read_mail(data)


def _read_mail(data: bytes) -> Parts:
    message = cast(EmailMessage, email.message_from_bytes(data, policy=_Policy(refold_source="none")))
    for name in HEADERS:
        yield from (
            Passage(text=f"{name}: {value}", place=f"{name} line") for value in message.get_all(name, [])
        )
    paragraphs = count(1)
    for part in _parts(message):
        if isinstance(part, Passage) and part.place.startswith("paragraph"):
            part.place = f"paragraph {next(paragraphs)}"
        yield part


def _parts(part: EmailMessage) -> Parts:
    kind, name = part.get_content_type(), part.get_filename()
    inside = cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        yield Gap("its encrypted or sealed content")
    elif part.get_content_maintype() == "message" and inside:
        yield from (Attachment(name or "message.eml", _forwarded(part, each)) for each in inside)
    elif inside:
        for each in _shown(inside) if kind == "multipart/alternative" else inside:
            yield from _parts(each)
    elif part.get_content_maintype() == "multipart":
        yield Gap("the mail's text and attachments, which are damaged")
    elif kind in ("text/plain", "text/html") and not (name or part.is_attachment()):
        yield from _body(part)
    elif part.get_content_maintype() == "image":
        yield Gap(f"the image {name}" if name and part.is_attachment() else IMAGES)
    elif part.get_content_subtype() not in _SIGNATURES and (name or "Content-Location" not in part):
        yield Attachment(name or f"attachment{guess_extension(kind) or ''}", _content(part))


def _shown(versions: list[EmailMessage]) -> list[EmailMessage]:
    """A mail program shows the last version that it can. An invitation comes as one more."""
    bodies = [
        each for each in versions if each.is_multipart() or each.get_content_subtype() in ("plain", "html")
    ]
    filled = [each for each in bodies if each.is_multipart() or _bytes(each).strip()]
    return filled[-1:] + [each for each in versions if each not in bodies]


def _body(part: EmailMessage) -> Parts:
    try:
        if part.get_content_subtype() == "html":
            yield from read_html(html_text(_bytes(part), _charset(part)))
        else:
            yield from _paragraphs(decode(_bytes(part), _charset(part)))
    except Unreadable as error:
        yield Gap(f"the mail's text: {error}")


def _paragraphs(text: str) -> Iterator[Passage]:
    for paragraph in re.split(r"\n[ \t]*\n", "\n".join(text.splitlines())):
        if paragraph.strip():
            yield Passage(text=paragraph.strip("\n"), place="paragraph", joint="\n\n")


def _charset(part: EmailMessage) -> str | None:
    """ASCII is what a mail claims when its program did not look."""
    return None if (named := part.get_content_charset()) == "us-ascii" else named


def _bytes(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _content(part: EmailMessage) -> bytes:
    """An attached text has its encoding named only here, so it goes on as UTF-8."""
    if part.get_content_subtype() in ("plain", "csv", "html") and _charset(part) not in (None, "utf-8"):
        with suppress(Unreadable):
            return decode(_bytes(part), _charset(part)).encode()
    return _bytes(part)


def _forwarded(outer: EmailMessage, inner: EmailMessage) -> bytes:
    """Some programs encode a forwarded mail, although the standard forbids it."""
    data = inner.as_bytes()
    return b64decode(data) if outer.get("Content-Transfer-Encoding", "").lower() == "base64" else data
