"""The words that a page shows, each with its position and size, from PDFium's characters."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from accord.inputs.readers.pdf.artwork import Artwork
from accord.inputs.readers.pdf.layout import Word
from accord.inputs.readers.symbols import UNKNOWN, in_font

_WORD = re.compile(r"[^ \t\r\n\xa0\x02]+\x02?|\x02")
_ODD = re.compile("[\0-\x1f\uf000-\uf0ff\ufffe]")
_LINE_END_HYPHEN = "\x02"  # how PDFium gives it

# The bindings make an object of each pointer that is returned, which would cost more than the rest of a word.
_object_at = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)(
    ctypes.cast(raw.FPDFText_GetTextObject, ctypes.c_void_p).value or 0
)


class _Look(NamedTuple):
    """What the characters of one text object share."""

    size: float
    turn: int  # degrees
    faint: bool  # white, transparent or not drawn
    font: str


def words_of(page: Any, artwork: Artwork) -> list[Word]:
    """In the order in which the page draws them."""
    characters = _Characters(page.get_textpage(), artwork)
    return [word for found in _WORD.finditer(characters.text) for word in characters.words(*found.span())]


class _Characters:
    def __init__(self, text_page: Any, artwork: Artwork) -> None:
        self._owner, self._page, self._artwork = text_page, text_page.raw, artwork
        self._address = ctypes.cast(self._page, ctypes.c_void_p).value
        self._looks: dict[int, _Look] = {}
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        count = text_page.count_chars()
        self.text: str = text_page.get_text_range().replace("\ufffe", _LINE_END_HYPHEN)
        if len(self.text) != count:  # it leaves some characters out, and then positions would not match
            self.text = "".join(
                chr(min(raw.FPDFText_GetUnicode(self._page, at), 0x10FFFF)) for at in range(count)
            )

    def words(self, start: int, end: int) -> Iterator[Word]:
        """A word is split between text objects, since a change of size or baseline starts a new one."""
        owner = _object_at(self._address, start)
        if end - start == 1 or owner == _object_at(self._address, end - 1):
            yield from self._pieces(start, end, owner)
            return
        for owner, run in groupby(range(start, end), lambda at: _object_at(self._address, at)):
            places = list(run)
            yield from self._pieces(places[0], places[-1] + 1, owner, joined=places[0] > start)

    def _pieces(self, start: int, end: int, owner: int, joined: bool = False) -> Iterator[Word]:
        look = self._looks.get(owner) or self._looks.setdefault(owner, self._look(start, owner))
        word = self._word(start, end, look, joined)
        if not self._artwork.is_seen(word, look.faint):
            return
        rules = () if look.turn else self._artwork.rules_through(word.baseline, word.size)
        if not any(left < word.right and word.left < right for left, right in rules):
            yield word
            return
        for at in range(start, end):
            letter = self._word(at, at + 1, look, joined or at > start)
            middle = (letter.left + letter.right) / 2
            yield letter._replace(rule=next((rule for rule in rules if rule[0] < middle < rule[1]), None))

    def _word(self, start: int, end: int, look: _Look, joined: bool) -> Word:
        page, box = self._page, self._box
        raw.FPDFText_GetCharOrigin(page, start, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(page, end - 1, box)
        x, y, text = self._x.value, self._y.value, self.text[start:end]
        if not text.isascii() or not text.isprintable():
            text = self._mended(text, start, look)
        if look.turn:
            cos, sin = math.cos(math.radians(look.turn)), math.sin(math.radians(look.turn))
            far = max(
                across * cos + up * sin for across in (box.left, box.right) for up in (box.top, box.bottom)
            )
            return Word(text, x * cos + y * sin, far, y * cos - x * sin, look.size, look.turn, joined)
        if box.left < x - look.size / 4:  # written from right to left
            return Word(text, box.left, x + look.size / 2, y, look.size, 0, joined)
        return Word(text, x, box.right, y, look.size, 0, joined)

    def _mended(self, text: str, start: int, look: _Look) -> str:
        text = in_font(text, look.font, only_private=True)
        if text.endswith(_LINE_END_HYPHEN) and raw.FPDFText_IsHyphen(self._page, start + len(text) - 1):
            text = text[:-1] + "-"
        return _ODD.sub(UNKNOWN, text)

    def _look(self, at: int, owner: int) -> _Look:
        matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        raw.FPDFText_GetMatrix(self._page, at, matrix)
        raw.FPDFText_GetFontInfo(self._page, at, name, len(name), None)
        size = raw.FPDFText_GetFontSize(self._page, at)
        width = math.hypot(matrix.a, matrix.b) or 1
        # A scan's text leans by a few degrees, and is still on its line.
        turn = round(math.degrees(math.atan2(matrix.b * size, matrix.a * size)) / 15) * 15 % 360
        colour = [ctypes.c_uint(0) for _ in range(4)]
        raw.FPDFText_GetFillColor(self._page, at, *colour)
        mode = raw.FPDFTextObj_GetTextRenderMode(ctypes.cast(owner, raw.FPDF_PAGEOBJECT))
        faint = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or min(each.value for each in colour[:3]) > 240
        height = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c) / width)
        return _Look(max(height, 0.1), turn, faint or not colour[3].value, name.value.decode("latin-1"))
