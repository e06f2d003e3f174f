"""PPTX, cited by slide."""

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from accord.domain.context import Passage
from accord.inputs.readers.drawings import Drawings, body_text, is_hidden, shown_children
from accord.inputs.readers.package import Package, is_on, number
from accord.inputs.readers.parts import Gap, Parts, row
from accord.inputs.readers.wording import first_places

ROW_HEIGHT = 120_000  # shapes whose tops are this close (a third of a centimetre) are read from left to right
_PLACEHOLDER = "*/nvPr/ph"


def read_pptx(package: Package) -> Parts:
    main, deck = package.main(), _Deck(package)
    hidden = []
    for count, entry in enumerate(package.tree(main).iterfind("sldIdLst/sldId"), 1):
        path = package.target(main, entry.get("id"))
        slide = package.tree(path)
        if not path:
            deck.gaps.add(f"slide {count}, which is missing from the file")
        elif is_on(slide.get("show", "1")):
            yield from deck.slide(slide, path, f"slide {count}")
        else:
            hidden.append(str(count))
    if hidden:
        yield Gap(f"the hidden slide {first_places(hidden)}")
    yield from map(Gap, sorted(deck.gaps))


class _Deck:
    def __init__(self, package: Package) -> None:
        self.gaps: set[str] = set()
        self._package = package
        self._template = cache(package.tree)
        self._layout = cache(self._read_layout)
        self._given: set[str] = set()  # layouts, and their texts

    def slide(self, slide: Element, path: str, place: str) -> Iterator[Passage]:
        layout = next(self._package.linked(path, "slideLayout"), "")
        master, slots = self._layout(layout)
        joint = "\n\n"
        for passage in self._shapes(slide.iterfind("cSld/spTree/*"), path, place, slots):
            passage.joint, joint = joint + passage.joint.lstrip("\n") if joint else passage.joint, ""
            yield passage
        if is_on(slide.get("showMasterSp", "1")):
            yield from self._fixed_text(layout, place)
            if is_on(self._template(layout).get("showMasterSp", "1")):
                yield from self._fixed_text(master, place)
        yield from self._remarks(path, place)

    def _read_layout(self, layout: str) -> tuple[str, dict[str, Element]]:
        """Its master, and the placeholders from which a slide's shapes take their places and bullets."""
        master = next(self._package.linked(layout, "slideMaster"), "")
        return master, {
            _slot(shape): shape for each in (master, layout) for shape in self._template(each).iter("sp")
        }

    def _shapes(
        self, shapes: Iterator[Element], path: str, place: str, slots: dict[str, Element]
    ) -> Iterator[Passage]:
        """The title, then from top to bottom. The order in the file is only the order of drawing."""
        for shape in sorted(shapes, key=lambda each: _position(each, slots)):
            if is_hidden(shape):
                self.gaps.add("hidden shapes")
            elif shape.tag in ("grpSp", "AlternateContent", "Choice"):
                yield from self._shapes(iter(shown_children(shape)), path, place, slots)
            elif (table := shape.find("graphic/graphicData/tbl")) is not None:
                yield from _table(table, place)
            elif (body := shape.find("txBody")) is not None:
                inherited = slots.get(_slot(shape)) if _slot(shape) else None
                text = body_text(body, None if inherited is None else inherited.find("txBody/lstStyle"))
                yield Passage(text=text, place=place)
            else:
                texts = Drawings(self._package, path, self.gaps).texts(shape)
                yield from (Passage(text=text, place=f"{place}, {kind}") for kind, text in texts)

    def _fixed_text(self, path: str, place: str) -> Iterator[Passage]:
        """What a layout puts on every slide, such as a confidentiality marking. It is given once."""
        if path in self._given:
            return
        self._given.add(path)
        for shape in self._template(path).iter("sp"):
            if _slot(shape) or is_hidden(shape):
                continue
            for text in set(map(body_text, shape.iterfind("txBody"))) - self._given:
                self._given.add(text)
                yield Passage(text=text, place=f"{place}, background")

    def _remarks(self, path: str, place: str) -> Iterator[Passage]:
        for shape in self._package.part(path, "notesSlide").iter("sp"):
            if shape.find(f"{_PLACEHOLDER}[@type='sldNum']") is None:
                yield from (
                    Passage(text=body_text(body), place=f"{place}, notes")
                    for body in shape.iterfind("txBody")
                )
        comments = self._package.part(path, "comments")
        for text in [
            *(each.text for each in comments.iter("text")),
            *map(body_text, comments.iter("txBody")),
        ]:
            yield Passage(text=text or "", place=f"{place}, comment")


def _slot(shape: Element) -> str:
    """Which of its layout's placeholders a shape fills, if any."""
    found = shape.find(_PLACEHOLDER)
    return "" if found is None else found.get("idx", "0")


def _position(shape: Element, slots: dict[str, Element]) -> tuple[bool, int, int]:
    placed = [shape, slots.get(_slot(shape), shape)] if _slot(shape) else [shape]
    corner = next((found for each in placed for found in each.iterfind(".//xfrm/off")), Element(""))
    return _slot(shape) != "0", round(number(corner.get("y")) / ROW_HEIGHT), number(corner.get("x"))


def _table(table: Element, place: str) -> Iterator[Passage]:
    for line, cells in enumerate(table.iterfind("tr"), 1):
        yield from row(
            (
                column,
                f"{place}, row {line}, column {column + 1}",
                " ".join(map(body_text, cell.iterfind("txBody"))),
            )
            for column, cell in enumerate(cells.iterfind("tc"))
            if not (is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")))
        )
