"""The process that reads PDFs. Each comes on standard input after its size, and goes out as lines of JSON."""

import ctypes
import json
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from accord.inputs.readers.pdf.artwork import Artwork, Box
from accord.inputs.readers.pdf.layout import RIGHT_TO_LEFT, Word, page_text
from accord.inputs.readers.pdf.words import words_of
from accord.inputs.readers.symbols import UNKNOWN
from accord.inputs.readers.wording import IMAGES, first_places

MAX_PAGES = 2000
MAX_MEMORY = 2**30
MAX_PAGE_SECONDS = 10  # of processor time
MAX_FILE_SECONDS = 120

Line = tuple[str, str, str]  # "text", "gap" or "end"; the text or the reason; the place


def main() -> None:
    with suppress(ValueError, OSError):  # macOS does not offer this limit
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while size := sys.stdin.buffer.readline():
        for line in _read(sys.stdin.buffer.read(int(size))):
            print(json.dumps(line))
        sys.stdout.flush()


def _read(data: bytes) -> Iterator[Line]:
    signal.setitimer(signal.ITIMER_PROF, MAX_PAGE_SECONDS)  # its signal ends the process, even inside PDFium
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        yield "end", "it is encrypted; save a copy without the password" if locked else "it is damaged", ""
        return
    with document:
        if len(document) > MAX_PAGES:
            yield "end", f"it has more than the limit of {MAX_PAGES:,} pages", ""
        else:
            yield from _pages(document)


def _pages(document: Any) -> Iterator[Line]:
    document.init_forms()
    gaps: dict[str, list[str]] = {}
    spent = 0.0
    for number in range(1, len(document) + 1):
        spent += MAX_PAGE_SECONDS - signal.setitimer(signal.ITIMER_PROF, MAX_PAGE_SECONDS)[0]
        if spent > MAX_FILE_SECONDS:
            yield "end", f"it takes more than the limit of {MAX_FILE_SECONDS} seconds to read", ""
            return
        missed: list[str] = []
        try:
            yield from _page(document, number, missed)
        except pdfium.PdfiumError:
            missed.append("page {} is damaged")
        for reason in dict.fromkeys(missed):
            gaps.setdefault(reason, []).append(str(number))
    yield from (("gap", _worded(reason, numbers), "") for reason, numbers in gaps.items())
    if document.count_attachments():
        yield "gap", "attached files", ""
    if document.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        yield "gap", "a form that only Adobe's reader shows (XFA); print it to a PDF", ""
    yield "end", "", ""


def _worded(reason: str, pages: list[str]) -> str:
    if len(pages) > 1:
        reason = reason.replace("page {}", "pages {}").replace("} has", "} have").replace("} is", "} are")
    return reason.format(first_places(pages))


def _page(document: Any, number: int, missed: list[str]) -> Iterator[Line]:
    page = document[number - 1]
    artwork = Artwork(page)
    notes = _Annotations(document, page, artwork)
    words, guessed = words_of(page, artwork)
    text = page_text(words + notes.words)
    garbled = text.count(UNKNOWN) * 3 > sum(len(word.text) for word in words)
    if garbled:
        missed.append("page {} is in a font that cannot be turned back into text")
    elif not text:
        missed.append("page {} has no text (scanned or blank), and Accord does no OCR")
    else:
        yield "text", text, f"page {number}"
        missed += [f"{IMAGES}, on page {{}}"] * artwork.has_images
        missed += [f"characters that their font does not name, shown as {UNKNOWN}, on page {{}}"] * (
            UNKNOWN in text
        )
        missed += ["page {} is in a font that does not name its characters, so some may be misread"] * guessed
        missed += ["right-to-left text may be out of order on page {}"] * bool(RIGHT_TO_LEFT.search(text))
    missed += ["invisible or covered text on page {}"] * artwork.hides_text
    missed += [f"{what} on page {{}}" for what in notes.unread]
    yield from (("text", said, f"page {number}, {kind}") for kind, said in notes.said)
    page.close()


class _Annotations:
    """Comments and filled-in fields, which are not part of the page's own text."""

    def __init__(self, document: Any, page: Any, artwork: Artwork) -> None:
        self.words: list[Word] = []  # what is drawn on the page
        self.said: list[tuple[str, str]] = []
        self.unread: list[str] = []
        self._form, self._artwork = document.formenv, artwork
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            note = raw.FPDFPage_GetAnnot(page, index)
            if not raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
                self._add(note, raw.FPDFAnnot_GetSubtype(note))
            raw.FPDFPage_CloseAnnot(note)

    def _add(self, note: Any, kind: int) -> None:
        edges = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, edges)
        box = self._artwork.upright((edges.left, edges.bottom, edges.right, edges.top))
        if kind == raw.FPDF_ANNOT_WIDGET:
            self._add_field(note, box)
            return
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            corners = raw.FS_QUADPOINTSF()
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, index, corners)
                across, up = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
                left, bottom, right, top = self._artwork.upright((min(across), min(up), max(across), max(up)))
                self._artwork.add_rule(left, right, bottom + (top - bottom) * 0.45)
        elif kind in (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_REDACT):
            self._artwork.add_cover(*box)
        text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        if text and kind not in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK):
            self.said.append(("comment", text))
        elif kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_WATERMARK):
            self.unread.append("stamps or handwriting")
        if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            self.unread.append("attached files")

    def _add_field(self, note: Any, box: Box) -> None:
        """A value stands where its field is, since a field's name, such as f1_04, often says nothing."""
        name, value = (_string(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"T", b"V"))
        kind = raw.FPDFAnnot_GetFormFieldType(self._form, note) if self._form else -1
        if kind >= 0:
            name = _string(raw.FPDFAnnot_GetFormFieldName, self._form, note)
            value = _string(raw.FPDFAnnot_GetFormFieldValue, self._form, note)
            value = self._chosen(note) or value
        shown = " ".join(value.split())
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            ticked = _string(raw.FPDFAnnot_GetStringValue, note, b"AS") not in ("", "Off")
            shown, value = (
                ("☒", value or "Yes") if ticked or raw.FPDFAnnot_IsChecked(self._form, note) else ("☐", "")
            )
        if shown:
            left, bottom, right, top = box
            size = min(top - bottom, 10) or 10
            baseline = max((top + bottom) / 2 - size / 3, top - 1.5 * size)
            right = min(right, left + len(shown) * size / 2)
            self.words.append(Word(shown, left, right, baseline, size, self._artwork.turn))
        if value:
            self.said.append(("form", f"{name}: {value}"))

    def _chosen(self, note: Any) -> str:
        """A list stores a code for each choice, and shows its label."""
        options = range(raw.FPDFAnnot_GetOptionCount(self._form, note))
        chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(self._form, note, at))
        return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, self._form, note, at) for at in chosen)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace").strip()


if __name__ == "__main__":
    main()
