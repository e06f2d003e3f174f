"""Making documents to read."""

import io
import zipfile
from pathlib import Path

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, NumberObject

from accord.inputs.context import read_context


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


def shown(path):
    """A file as one text, without its places."""
    passages = (passage for document in read_context([path]).documents for passage in document.passages)
    return "".join(passage.joint + passage.text for passage in passages)


def archive(name, parts):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for path, text in parts.items():
            target.writestr(path, text)
    return name


def links(*kinds_and_targets):
    base = "http://purl.oclc.org/ooxml/officeDocument/relationships"
    rows = (
        f'<Relationship Id="rId{number}" Type="{base}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(kinds_and_targets, 1)
    )
    return f"<Relationships>{''.join(rows)}</Relationships>"


def word(body, **parts):
    """A DOCX of this markup, with other parts such as `styles` or `numbering`."""
    return archive(
        "a.docx",
        {
            "_rels/.rels": links(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": links(*((kind, f"{kind}.xml") for kind in parts)),
            "word/document.xml": f"<w:document><w:body>{body}</w:body></w:document>",
            **{f"word/{kind}.xml": f"<w:{kind}>{markup}</w:{kind}>" for kind, markup in parts.items()},
        },
    )


def excel(sheet, **parts):
    """An XLSX with one sheet of this markup, and other parts such as `styles` or `sharedStrings`."""
    return archive(
        "a.xlsx",
        {
            "_rels/.rels": links(("officeDocument", "/xl/workbook.xml")),
            "xl/_rels/workbook.xml.rels": links(
                ("worksheet", "s.xml"), *((kind, f"{kind}.xml") for kind in parts)
            ),
            "xl/workbook.xml": '<workbook><sheets><sheet name="S" r:id="rId1"/></sheets></workbook>',
            "xl/s.xml": f"<worksheet>{sheet}</worksheet>",
            **{f"xl/{kind}.xml": f"<root>{markup}</root>" for kind, markup in parts.items()},
        },
    )


def calc(rows, styles=""):
    """An ODS with one sheet of this markup."""
    body = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content>{styles}<office:body>{body}</office:body></office:document-content>"
    return archive(
        "a.ods", {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    )


def written(x, y, text, size=12):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET "


def drawn(*pages, name="a.pdf", rotate=0):
    """A PDF with a page for each string of drawing operators."""
    writer = pdf(*[""] * len(pages))
    for page, drawing in zip(writer.pages, pages, strict=True):
        page.update(_table(Contents=writer._add_object(_stream(drawing.encode()).flate_encode())))
        page.rotate(rotate)
    writer.write(name)
    return name
