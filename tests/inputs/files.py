"""Making PDF, XLSX and DOCX files to read."""

import io
import zipfile
from pathlib import Path

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, NumberObject


def _table(**entries):
    named = {key: NameObject(f"/{v}") if isinstance(v, str) else v for key, v in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})


def _stream(data, **entries):
    stream = DecodedStreamObject()
    stream.set_data(data)
    stream.update(_table(**entries))
    return stream


def pdf(*pages, pictured=()):
    """A page for each text. Pages numbered in `pictured` hold an image as well."""
    writer = PdfWriter()
    for number, text in enumerate(pages, 1):
        page = writer.add_blank_page(612, 792)
        resources = _table(Font=_table(F1=_table(Type="Font", Subtype="Type1", BaseFont="Helvetica")))
        drawing = (
            "BT /F1 12 Tf 14 TL 72 720 Td "
            + " ".join(f"({line}) Tj T*" for line in text.splitlines())
            + " ET"
        )
        if number in pictured:
            size = {"Width": NumberObject(1), "Height": NumberObject(1), "BitsPerComponent": NumberObject(8)}
            image = _stream(b"\x80", Type="XObject", Subtype="Image", ColorSpace="DeviceGray", **size)
            resources.update(_table(XObject=_table(Im1=writer._add_object(image))))
            drawing += " q 600 0 0 700 0 0 cm /Im1 Do Q"
        page.update(_table(Resources=resources, Contents=writer._add_object(_stream(drawing.encode()))))
    return writer


def rewrite(path, member, old, new):
    """Change one member of an office file, to get markup that the writing libraries cannot make."""
    source = zipfile.ZipFile(io.BytesIO(Path(path).read_bytes()))
    assert old in source.read(member)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, data.replace(old, new) if name == member else data)


def places(context):
    return {passage.place: passage.text for document in context.documents for passage in document.passages}


def reasons(context):
    return " / ".join(unread.reason for unread in context.unread)
