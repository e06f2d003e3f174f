"""A document's body, then its headers, footers, notes and comments.

The markup is walked here because python-docx leaves out insertions, content controls, text boxes, notes and numbers,
and docx2python loses fractions and double strike-through.
"""

from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import Element

from accord.domain.context import Passage
from accord.inputs.readers.drawings import Drawings
from accord.inputs.readers.package import Package, number, value_of
from accord.inputs.readers.parts import Gap, Parts, row
from accord.inputs.readers.word.numbering import Numbering
from accord.inputs.readers.word.styles import Styles
from accord.inputs.readers.word.text import Text

MAX_COLUMNS = 63  # Word's own limit


def read_docx(package: Package) -> Parts:
    main, gaps = package.main(), set[str]()
    styles = Styles(package.part(main, "styles"))
    text = Text(
        styles, Numbering(package.part(main, "numbering"), styles), Drawings(package, main, gaps), gaps
    )
    yield from _body(package.tree(main), text)
    margins: dict[tuple[str, str], None] = {}
    for kind in ("header", "footer", "footnotes", "endnotes", "comments"):
        for path in package.linked(main, kind):
            text.drawings = Drawings(package, path, gaps)
            margins |= dict.fromkeys(_margin(kind, package.tree(path), text))
    yield from (Passage(text=words, place=place, joint="\n\n") for place, words in margins if words)
    yield from map(Gap, sorted(gaps))


def _body(root: Element, text: Text) -> Iterator[Passage]:
    """Only paragraphs with text are numbered, as a reader would count them."""
    on_paper = root.find("background") is None
    paragraphs, tables = count(1), count(1)
    for block in text.blocks(root, "p", "tbl"):
        if block.tag == "tbl":
            table = next(tables)
            for line, cells in enumerate(text.blocks(block, "tr"), 1):
                yield from row(_cells(cells, f"table {table}, row {line}", text))
        elif words := text.paragraph(block, on_paper):
            yield Passage(text=words, place=f"paragraph {next(paragraphs)}", joint="\n\n")


def _cells(cells: Element, place: str, text: Text) -> Iterator[tuple[int, str, str]]:
    column = min(max(number(value_of(cells, "trPr/gridBefore")), 0), MAX_COLUMNS)
    for cell in text.blocks(cells, "tc"):
        yield column, f"{place}, column {column + 1}", text.whole(cell)
        column += min(max(number(value_of(cell, "tcPr/gridSpan")), 1), MAX_COLUMNS)


def _margin(kind: str, root: Element, text: Text) -> Iterator[tuple[str, str]]:
    """A note has the number of its mark in the text."""
    if kind in ("header", "footer"):
        yield kind, text.whole(root)
        return
    kind = kind.removesuffix("s")
    numbers = text.notes[kind]
    for note in sorted(root, key=lambda each: numbers.get(each.get("id", ""), len(numbers) + 1)):
        if note.get("type", "normal") == "normal" and (words := text.whole(note)):
            yield f"{kind} {numbers.setdefault(note.get('id', ''), len(numbers) + 1)}", words
