"""DOCX, cited by paragraph or table cell.

python-docx's own `paragraphs` leave out tracked insertions, content controls, text boxes and notes, so this walks
the markup that it parses.
"""

import io
from collections.abc import Iterator
from itertools import count
from typing import Any

from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from docx.package import Package

from accord.domain.context import Passage
from accord.inputs.readers.parts import Gap, Parts, row

MAX_COLUMNS = 63  # Word's own limit
SPACING = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy of a shape
LEFT_OUT = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), FALLBACK}
WATERMARK = "{urn:schemas-microsoft-com:vml}textpath"
MARGINS = ("header", "footer", "footnotes", "endnotes", "comments")
UNREAD_PARTS = {
    "image": "images, and any text in them",
    "chart": "charts",
    "diagramData": "SmartArt diagrams",
    "oleObject": "embedded files",
    "package": "embedded files",
    "aFChunk": "embedded files",
}


def read_docx(data: bytes) -> Parts:
    package = Package.open(io.BytesIO(data))
    main = package.main_document_part
    root = parse_xml(main.blob)
    yield from _body(root)
    related = [(_kind(link), link.target_part) for link in main.rels.values() if not link.is_external]
    for kind, part in related:
        if kind in MARGINS:
            yield from _margin(kind, parse_xml(part.blob))
    kinds = {_kind(link) for link in package.iter_rels()}
    yield from map(Gap, sorted({UNREAD_PARTS[kind] for kind in kinds & UNREAD_PARTS.keys()}))
    if next(root.iter(qn("w:delText")), None) is not None:
        yield Gap("tracked deletions (the text is read as if every change were accepted)")
    if any(_is_hidden(run) and "".join(run.itertext()).strip() for run in root.iter(qn("w:r"))):
        yield Gap("hidden text")


def _kind(link: Any) -> str:
    return str(link.reltype).rpartition("/")[2]


def _body(root: Any) -> Iterator[Passage]:
    """Only paragraphs with text are numbered, as a reader would count them."""
    paragraphs, tables = count(1), count(1)
    for block in _nearest(root, "w:p", "w:tbl"):
        if block.tag == qn("w:tbl"):
            yield from _table(block, next(tables))
        elif text := _text(block).strip():
            yield Passage(text=text, place=f"paragraph {next(paragraphs)}", joint="\n\n")


def _table(table: Any, number: int) -> Iterator[Passage]:
    for line, cells in enumerate(_nearest(table, "w:tr"), 1):
        yield from row(_cells(cells, f"table {number}, row {line}"))


def _cells(cells: Any, place: str) -> Iterator[tuple[int, str, str]]:
    column = min(cells.grid_before, MAX_COLUMNS)
    for cell in _nearest(cells, "w:tc"):
        yield column, f"{place}, column {column + 1}", _text(cell)
        column += min(cell.grid_span, MAX_COLUMNS)


def _margin(kind: str, root: Any) -> Iterator[Passage]:
    if kind in ("header", "footer"):
        texts = {kind: _text(root).strip()}
    else:
        notes = filter(None, (_text(note).strip() for note in root))
        texts = {f"{kind.removesuffix('s')} {number}": text for number, text in enumerate(notes, 1)}
    return (Passage(text=text, place=place, joint="\n\n") for place, text in texts.items() if text)


def _nearest(parent: Any, *names: str) -> Iterator[Any]:
    """Descendants with these names, through any wrappers, but not those inside one another."""
    for child in parent:
        if child.tag in map(qn, names):
            yield child
        elif child.tag not in LEFT_OUT:
            yield from _nearest(child, *names)


def _text(element: Any) -> str:
    if element.tag in LEFT_OUT or _is_hidden(element):
        return ""
    if element.tag in (qn("w:t"), qn("m:t")):
        return str(element.text or "")
    if element.tag == WATERMARK:
        return f"\n{element.get('string', '')}\n"
    inside = "".join(map(_text, element))
    return f"\n{inside}" if element.tag == qn("w:p") else SPACING.get(element.tag, inside)


def _is_hidden(run: Any) -> bool:
    vanish = run.find(f"{qn('w:rPr')}/{qn('w:vanish')}") if run.tag == qn("w:r") else None
    return vanish is not None and vanish.get(qn("w:val")) not in ("0", "false", "off")
