"""The text of a paragraph as Word shows it, with every tracked change accepted."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from accord.inputs.readers.drawings import Drawings, shown_children
from accord.inputs.readers.equations import equation
from accord.inputs.readers.marks import APART, LOWERED, RAISED, STRUCK, WHITE, Span, marked
from accord.inputs.readers.package import is_on, number
from accord.inputs.readers.symbols import UNKNOWN, in_font, is_symbol_font
from accord.inputs.readers.word.fields import Fields
from accord.inputs.readers.word.numbering import BULLET, Numbering
from accord.inputs.readers.word.styles import Settings, Styles

DELETED = "tracked deletions (the text is read as if every change were accepted)"
REMOVED = ("del", "moveFrom")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_DRAWN = ("chart", "relIds", "blip", "imagedata", "OLEObject", "contentPart")


class Text:
    """Reads one document's paragraphs in order, since numbers and fields run on from one to the next."""

    def __init__(self, styles: Styles, numbering: Numbering, drawings: Drawings, gaps: set[str]) -> None:
        self.drawings = drawings  # those of the part that is being read
        self.notes: dict[str, dict[str, int]] = {kind: {} for kind in _NOTES.values()}  # each id's number
        self._styles, self._numbering, self._gaps = styles, numbering, gaps
        self._fields = Fields(gaps)

    def blocks(self, parent: Element, *tags: str) -> Iterator[Element]:
        """Descendants with these tags, through any wrappers, but not those inside one another."""
        for child in shown_children(parent):
            if child.tag in REMOVED or (child.tag == "tr" and child.find("trPr/del") is not None):
                self._note_deletion(child)
            elif child.tag in tags:
                yield child
            elif child.tag == "altChunk":
                self._gaps.add("embedded files")
            elif not child.tag.endswith("Pr"):
                yield from self.blocks(child, *tags)

    def whole(self, parent: Element) -> str:
        """Of a cell, a note or a text box. A table inside it has bars between its cells."""
        lines = []
        for block in self.blocks(parent, "p", "tr"):
            cells = [self.paragraph(block)] if block.tag == "p" else map(self.whole, self.blocks(block, "tc"))
            lines.append(" | ".join(cells) + ";" * (block.tag == "tr" and len(block.findall("tc")) > 1))
        return "\n".join(filter(None, lines))

    def paragraph(self, paragraph: Element, on_paper: bool = False) -> str:
        """`on_paper` says that no cell or shape, which may have a colour of its own, is behind it."""
        if not len(paragraph):
            return ""
        settings = self._styles.of_paragraph(paragraph) | ({} if on_paper else {"shaded": "1"})
        text = marked(self._spans(paragraph, settings)).strip()
        self._fields.end_paragraph()
        end = paragraph.find("pPr/rPr")
        look = self._styles.of_run(end, settings)
        is_gone = is_on(look.get("vanish")) or (end is not None and any(each.tag in REMOVED for each in end))
        if not text and (is_gone or paragraph.find("pPr/sectPr") is not None):
            return ""
        label = self._numbering.label(settings)
        return f"{label} {text}".strip() if text or label != BULLET else ""

    def _spans(self, parent: Element, settings: Settings) -> Iterator[Span]:
        for child in shown_children(parent):
            if child.tag in REMOVED:
                self._note_deletion(child)
            elif child.tag in ("oMath", "oMathPara"):
                yield Span(equation(child), APART)
            elif child.tag == "r":
                yield from self._run(child, self._styles.of_run(child.find("rPr"), settings))
            elif child.tag == "fldSimple" and not len(child):
                yield Span(self._fields.without_result(child.get("instr", "")))
            elif child.tag == "sdt" and child.find("sdtPr/showingPlcHdr") is not None:
                prompt = marked(self._spans(child, settings))
                yield Span(f"[not filled in: {prompt}]")
            elif child.tag != "rt" and not child.tag.endswith("Pr"):
                yield from self._spans(child, settings)

    def _run(self, run: Element, look: Settings) -> Iterator[Span]:
        for child in run:
            if child.tag == "fldChar":
                yield _span(self._fields.mark(child), look)
            elif self._fields.in_code:
                self._fields.add_code(child.text or "")
            elif child.tag == "rPr":
                continue
            elif is_on(look.get("vanish")):
                self._gaps.update(["hidden text"] if "".join(child.itertext()).strip() else [])
            elif child.tag in _NOTES:
                numbers = self.notes[_NOTES[child.tag]]
                yield Span(
                    f" [{_NOTES[child.tag]} {numbers.setdefault(child.get('id', ''), len(numbers) + 1)}]"
                )
            elif child.tag in ("t", "sym", *_CHARACTERS):
                yield _span(_characters(child, look), look)
            else:
                yield from self._drawing(child, look)

    def _drawing(self, element: Element, look: Settings) -> Iterator[Span]:
        if element.tag == "txbxContent":
            yield Span(f"\n{self.whole(element)}\n")
        elif element.tag == "textpath":  # a watermark
            yield Span(f"\n{element.get('string', '')}\n")
        elif element.tag == "symEx":  # an emoji
            yield _span(chr(int(element.get("char", "FFFD"), 16)), look)
        elif element.tag == "t":
            yield _span(_characters(element, look), look)
        elif element.tag == "ruby":
            yield from self._spans(element, look)
        elif element.tag in _DRAWN:
            yield from (Span(f"\n[{kind}] {text}\n") for kind, text in self.drawings.texts(element))
        elif any(is_on(each.get("hidden")) for each in element.iterfind("docPr")):
            self._gaps.add("hidden shapes")
        else:
            for child in shown_children(element):
                yield from self._drawing(child, look)

    def _note_deletion(self, element: Element) -> None:
        if element.tag != "moveFrom" and "".join(element.itertext()).strip():
            self._gaps.add(DELETED)


def _span(text: str, look: Settings) -> Span:
    """A converted PDF nudges whole lines up and down, so only a short run counts as raised by its position."""
    height = (
        number(look["position"].removesuffix("pt")) if "position" in look and len(text.strip()) < 5 else 0
    )
    shift = _SHIFTS.get(look.get("vertAlign", "")) or (
        RAISED if height > 3 else LOWERED if height < -3 else ""
    )
    if is_on(look.get("strike")) or is_on(look.get("dstrike")):
        return Span(text, shift, STRUCK)
    return Span(
        text, shift, WHITE if look.get("color", "").upper() == "FFFFFF" and "shaded" not in look else ""
    )


def _characters(element: Element, look: Settings) -> str:
    if element.tag == "sym":
        font, character = element.get("font", ""), chr(int(element.get("char", "FFFD"), 16))
        return in_font(character, font) if is_symbol_font(font) or character < "\uf000" else UNKNOWN
    return (
        in_font(element.text or "", look.get("font", "")) if element.tag == "t" else _CHARACTERS[element.tag]
    )
