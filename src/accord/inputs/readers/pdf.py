"""PDF, cited by page."""

import io
import logging
from collections.abc import Iterator
from typing import Any

from pypdf import PageObject, PdfReader

from accord.domain.context import Passage
from accord.inputs.readers.parts import Gap, Parts, some
from accord.inputs.text import Unreadable

MAX_PAGES = 2000
MAX_PAGE_BYTES = 8 * 2**20
MAX_DRAWING_BYTES = 64 * 2**20

# Without a handler, pypdf's warnings, which quote the file, would reach standard error before screening.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(data: bytes) -> Parts:
    pdf = _open(data)
    pictured, drawn = [], 0
    for number, page in enumerate(pdf.pages, 1):
        size = _drawing_size(page)
        if (drawn := drawn + size) > MAX_DRAWING_BYTES:
            raise Unreadable(f"its pages unpack to more than the limit of {MAX_DRAWING_BYTES >> 20} MiB")
        part = _read_page(page, f"page {number}", size)
        yield part
        if isinstance(part, Passage) and _has_images(page):
            pictured.append(str(number))
        yield from _annotations(page, f"page {number}")
    if pictured:
        yield Gap(f"images, and any text in them, on page {some(pictured)}")
    if pdf.attachments:
        yield Gap("attached files")


def _open(data: bytes) -> PdfReader:
    pdf = PdfReader(io.BytesIO(data))
    # A file that only restricts printing or editing opens with the empty password, in any viewer.
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise Unreadable("it is encrypted; save a copy without the password")
    if len(pdf.pages) > MAX_PAGES:
        raise Unreadable(f"it has more than the limit of {MAX_PAGES:,} pages")
    return pdf


def _drawing_size(page: PageObject) -> int:
    try:
        contents = page.get_contents()
        return 0 if contents is None else len(contents.get_data())
    except Exception:  # damaged, or past pypdf's own limit on unpacking
        return MAX_PAGE_BYTES + 1


def _read_page(page: PageObject, place: str, size: int) -> Passage | Gap:
    if size > MAX_PAGE_BYTES:
        return Gap(f"{place} is damaged, or unpacks to more than {MAX_PAGE_BYTES >> 20} MiB")
    try:
        text = page.extract_text().strip()
    except Exception:  # one damaged page need not cost the rest
        return Gap(f"{place} is damaged")
    if not text:
        return Gap(f"{place} has no text (scanned or blank), and Accord does no OCR")
    if sum(character < " " and not character.isspace() for character in text) * 5 > len(text):
        return Gap(f"{place} uses a font that cannot be turned back into text")
    return Passage(text=text, place=place, joint="\n\n")


def _has_images(page: PageObject) -> bool:
    waiting: list[Any] = [page]
    seen = set()
    while waiting:
        item = waiting.pop()
        if _field(item, "/Subtype") == "/Image":
            return True
        if id(item) not in seen:
            seen.add(id(item))
            drawn = _field(_field(item, "/Resources"), "/XObject") or {}
            waiting += [_field(drawn, name) for name in drawn]
    return False


def _annotations(page: PageObject, place: str) -> Iterator[Passage]:
    """Comments and filled-in form fields, which are not part of the page's own text."""
    for reference in _field(page, "/Annots") or []:
        note = reference.get_object()
        field = note if _field(note, "/T") else _field(note, "/Parent")
        if isinstance(value := _field(field, "/V"), str) and value.strip():
            yield Passage(text=f"{_field(field, '/T')}: {value.removeprefix('/')}", place=f"{place}, form")
        elif isinstance(text := _field(note, "/Contents"), str) and text.strip():
            yield Passage(text=str(text), place=f"{place}, comment")


def _field(item: Any, key: str) -> Any:
    """Indexing follows an indirect reference, which `get` does not."""
    return item[key] if isinstance(item, dict) and key in item else None
