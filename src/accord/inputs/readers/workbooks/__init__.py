"""XLSX, XLS and ODS. This is the one place that reads a workbook, for context files and for batches."""

from collections.abc import Iterator

from accord.inputs.readers.package import MAX_XML_BYTES, Package
from accord.inputs.readers.parts import damage_refused
from accord.inputs.readers.workbooks.model import MAX_TEXT, Cell, Sheet, Tally
from accord.inputs.text import Unreadable

__all__ = ["COMPOUND", "ZIP", "Cell", "Sheet", "is_workbook", "read_workbook"]

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    """Whether it is in one of the containers that workbooks come in. `read_workbook` refuses their other uses."""
    return data.startswith((ZIP, COMPOUND))


def read_workbook(
    data: bytes, max_bytes: int = MAX_XML_BYTES, max_characters: int = MAX_TEXT
) -> Iterator[Sheet]:
    """Each sheet in turn. `max_bytes` limits the unpacked markup. Raises Unreadable."""
    tally = Tally(max_characters)
    with damage_refused():
        if data.startswith(COMPOUND):
            from accord.inputs.readers.workbooks.xls import read_xls

            yield from read_xls(data, tally)
        elif (kind := (package := Package(data, max_bytes)).kind()) == "xlsx":
            from accord.inputs.readers.workbooks.xlsx import read_xlsx

            yield from read_xlsx(package, tally)
        elif kind == "ods":
            from accord.inputs.readers.workbooks.ods import read_ods

            yield from read_ods(package, tally)
        else:
            raise Unreadable("it is not an XLSX, XLS or ODS workbook")
