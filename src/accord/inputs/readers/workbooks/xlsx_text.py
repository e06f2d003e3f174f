"""The strings of an XLSX workbook, and the fonts that change what they mean."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from accord.inputs.readers.marks import LOWERED, RAISED, STRUCK, Span, marked
from accord.inputs.readers.package import LocalNames, is_on, value_of, xml_parser
from accord.inputs.readers.symbols import in_font, is_symbol_font
from accord.inputs.readers.workbooks.model import (
    check_count,
)

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}


class Font(NamedTuple):
    name: str = ""
    shift: str = ""
    struck: bool = False
    white: bool = False


Text = list[tuple[str, Font | None]]  # runs, each in its own font or else the cell's


def font_of(font: Element) -> Font:
    struck = any(is_on(each.get("val", "1")) for each in font.iter("strike"))
    white = any(
        each.attrib in ({"rgb": "FFFFFFFF"}, {"rgb": "00FFFFFF"}, {"theme": "0"})
        for each in font.iter("color")
    )
    return Font(value_of(font, "name"), _SHIFTS.get(value_of(font, "vertAlign"), ""), struck, white)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return (
        _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
    )


@lru_cache(maxsize=256)
def _is_plain(font: Font) -> bool:
    return not (font.shift or font.struck or is_symbol_font(font.name))


def in_fonts(text: Text, cell_font: Font) -> str:
    if len(text) == 1 and text[0][0].isascii() and _is_plain(text[0][1] or cell_font):
        return text[0][0]
    runs = [(words, font or cell_font) for words, font in text]
    return marked(Span(in_font(words, font.name), font.shift, STRUCK * font.struck) for words, font in runs)


class TextReader:
    """Streams a part, and gathers its strings. `start_x` and `end_x` are called for the element `x`."""

    def __init__(self) -> None:
        self.found: list[Text] = []
        self.text: Text = []
        self.characters: list[str] = []
        self._font: Font | None = None
        self._is_reading_aid = False

    def read(self, part: IO[bytes]) -> None:
        names, parser = LocalNames(), xml_parser()
        starts, ends = self._handlers("start_"), self._handlers("end_")

        def start(tag: str, attributes: dict[str, str]) -> None:
            self.characters.clear()
            if handler := starts.get(names[tag]):
                handler(attributes)

        def end(tag: str) -> None:
            if handler := ends.get(names[tag]):
                handler()

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = self.characters.append
        while chunk := part.read(2**20):
            parser.Parse(chunk)
        parser.Parse(b"", True)

    def _handlers(self, prefix: str) -> dict[str, Callable[..., None]]:
        return {
            name.removeprefix(prefix): getattr(self, name) for name in dir(self) if name.startswith(prefix)
        }

    def end_si(self) -> None:
        self.found.append(self.text)
        self.text = []
        check_count(len(self.found), "texts")

    def end_t(self) -> None:
        if self.characters and not self._is_reading_aid:
            self.text.append((unescaped("".join(self.characters)), self._font))

    def end_r(self) -> None:
        self._font = None

    def start_rPr(self, _: dict[str, str]) -> None:
        self._font = Font()

    def start_rFont(self, given: dict[str, str]) -> None:
        self._font = self._font and self._font._replace(name=given.get("val", ""))

    def start_strike(self, given: dict[str, str]) -> None:
        self._font = self._font and self._font._replace(struck=is_on(given.get("val", "1")))

    def start_vertAlign(self, given: dict[str, str]) -> None:
        self._font = self._font and self._font._replace(shift=_SHIFTS.get(given.get("val", ""), ""))

    def start_rPh(self, _: dict[str, str]) -> None:
        self._is_reading_aid = True

    def end_rPh(self) -> None:
        self._is_reading_aid = False
