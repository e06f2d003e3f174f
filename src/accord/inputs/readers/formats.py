"""Choosing a reader by a file's content, since names lie and standard input has none."""

import re
from pathlib import PurePath

from accord.domain.context import Passage
from accord.inputs.readers.parts import MAX_CHARACTERS, Gap, Parts, damage_refused
from accord.inputs.readers.workbooks import COMPOUND, ZIP, read_workbook
from accord.inputs.text import Unreadable, as_text, decode

BINARY_SUFFIXES = (".pdf", ".docx", ".xlsx", ".pptx", ".ods")
MAIL_SUFFIXES = (".eml", ".mbox", ".mht", ".mhtml")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_HEADER = re.compile(r"[\w-]+: |from ")
_PAGE = re.compile(r"(?i)(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body|table|meta)\b")
_OFFICE_XML = re.compile(r"<\?mso-application|<office:document\b")
# As a Markdown file or a notebook holds a picture.
_EMBEDDED = re.compile(r'(;base64,|"image/\w+": ")[A-Za-z0-9+/=]{200,}')


def read_parts(data: bytes, name: str, code: bool = False) -> Parts:
    """Raises Unreadable, whatever is wrong with the file. With `code`, an HTML file is source code, not a page."""
    suffix = PurePath(name).suffix.lower()
    with damage_refused():
        yield from [Passage(text=decode(data))] if code and suffix in PAGE_SUFFIXES else _parts(data, suffix)


def _parts(data: bytes, suffix: str) -> Parts:
    if data[:1024].lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from accord.inputs.readers.pdf.reader import read_pdf

        return read_pdf(data)
    if data.startswith((ZIP, COMPOUND)):
        return _office_parts(data)
    if suffix in BINARY_SUFFIXES:
        raise Unreadable(f"it is damaged, or is not the {suffix[1:].upper()} file that its name says")
    return _text_parts(data, suffix)


def _text_parts(data: bytes, suffix: str) -> Parts:
    """Source code may begin as a page or a mail does, so only a file with no telling name is judged by that."""
    top = as_text(data[:65536]).lstrip("\ufeff \t\r\n")
    unnamed = suffix in ("", ".xls", ".doc")  # many systems export a web page under these
    if suffix in MAIL_SUFFIXES or ((unnamed or suffix == ".txt") and _is_mail(top)):
        from accord.inputs.readers.mail import read_mails

        yield from read_mails(data)
    elif suffix in PAGE_SUFFIXES or (unnamed and _PAGE.match(top)):
        from accord.inputs.readers.web import read_html
        from accord.inputs.readers.web_source import html_text

        yield from read_html(html_text(data))
    elif top.startswith("{\\rtf") or (top.startswith("<?xml") and _OFFICE_XML.search(top[:400])):
        raise Unreadable("it is RTF or an office program's XML, which is not read; save it as DOCX or XLSX")
    else:
        text, count = _EMBEDDED.subn(r"\1[embedded data, not read]", decode(data))
        yield Passage(text=text)
        yield from [Gap("images or files that are embedded as base64")] * bool(count)


def _is_mail(top: str) -> bool:
    """A patch from `git format-patch` has such headers too, and is better read as it is."""
    head = top.replace("\r\n", "\n").replace("\r", "\n").partition("\n\n")[0].lower()
    names = {line.partition(":")[0] for line in head.split("\n")}
    is_mime = bool(names & {"mime-version", "content-transfer-encoding"})
    return is_mime and bool(_HEADER.match(head)) and "\nsubject: [patch" not in head


def _office_parts(data: bytes) -> Parts:
    from accord.inputs.readers.package import Package
    from accord.inputs.readers.workbooks.passages import workbook_parts

    if data.startswith(COMPOUND) or (kind := (package := Package(data)).kind()) in ("xlsx", "ods"):
        return workbook_parts(read_workbook(data, max_characters=MAX_CHARACTERS))
    if kind == "docx":
        from accord.inputs.readers.word.reader import read_docx

        return read_docx(package)
    if kind == "pptx":
        from accord.inputs.readers.slides import read_pptx

        return read_pptx(package)
    raise Unreadable("it is an archive, or an office format that is not read; unpack it, or export it as PDF")
