"""Choosing a reader by a file's content, since names lie and standard input has none."""

import io
import warnings
from pathlib import PurePath

from accord.domain.context import Passage
from accord.inputs.readers.parts import Parts
from accord.inputs.text import Unreadable, decode

MAX_XML_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20


def read_parts(data: bytes, name: str) -> Parts:
    """Raises Unreadable, whatever is wrong with the file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which Accord does not read
            yield from _parts(data, PurePath(name).suffix.lower())
    except Unreadable:
        raise
    except Exception as error:
        # Parsers meet a damaged file with any error at all, and their messages may quote its content.
        raise Unreadable(f"it is damaged ({type(error).__name__})") from None


def _parts(data: bytes, suffix: str) -> Parts:
    if data[:1024].lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from accord.inputs.readers.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(b"PK\x03\x04"):
        return _office_parts(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(
            "it is password-protected, or in an old Office format; save it as plain DOCX or XLSX"
        )
    if suffix in (".pdf", ".docx", ".xlsx"):
        raise Unreadable(f"it is damaged, or is not the {suffix[1:].upper()} file that its name says")
    return iter([Passage(text=decode(data))])


def _office_parts(data: bytes) -> Parts:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never unpacks more than a member declares, so these sizes bound the work.
        sizes = [(member.filename, member.file_size) for member in archive.infolist()]
    markup = sum(size for name, size in sizes if not name.startswith(("word/media/", "xl/media/")))
    if markup > MAX_XML_BYTES or sum(size for _, size in sizes) > MAX_UNPACKED_BYTES:
        limits = f"{MAX_XML_BYTES >> 20} MiB of markup and {MAX_UNPACKED_BYTES >> 20} MiB in all"
        raise Unreadable(f"it unpacks to more than the limit of {limits}")
    if any(name.startswith("word/") for name, _ in sizes):
        from accord.inputs.readers.docx import read_docx

        return read_docx(data)
    if any(name == "xl/workbook.xml" for name, _ in sizes):
        from accord.inputs.readers.xlsx import read_xlsx

        return read_xlsx(data)
    raise Unreadable("it is an archive, or an office format other than DOCX and XLSX; export it as PDF")
