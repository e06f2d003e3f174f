"""The words that a page shows, each with its position and size, from PDFium's characters."""

import ctypes
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from accord.inputs.readers.pdf.artwork import Artwork
from accord.inputs.readers.pdf.layout import RIGHT_TO_LEFT, Word
from accord.inputs.readers.symbols import UNKNOWN, in_font

_WORD = re.compile(r"[^ \t\r\n\xa0\x02]+\x02?|\x02")
_PRIVATE = re.compile("[\uf000-\uf0ff]")
_LINE_END_HYPHEN = "\x02"  # how PDFium gives it


def _direct(function: Any, *types: Any) -> Any:
    """With pointers as plain numbers. The bindings' pointer objects would cost more than the rest of a word."""
    return ctypes.CFUNCTYPE(*types)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_object_at = _direct(raw.FPDFText_GetTextObject, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
_render_mode = _direct(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int, ctypes.c_void_p)


class _Look(NamedTuple):
    """What the characters of one text object share."""

    size: float
    turn: int  # degrees
    faint: bool  # white, transparent or not drawn
    unnamed: bool  # its font does not say which characters it draws


def words_of(page: Any, artwork: Artwork) -> tuple[list[Word], bool]:
    """In the order in which the page draws them, and whether any of their letters are guesses.

    Where a font does not name its characters, PDFium gives their codes. In some fonts these are ASCII. In others they
    are positions in the font, which read as nonsense and include control characters.
    """
    characters = _Characters(page.get_textpage(), artwork)
    words = [word for found in _WORD.finditer(characters.text) for word in characters.words(*found.span())]
    guessed = "".join(word.text for word in words if word.unnamed)
    if guessed.count(UNKNOWN) * 15 > len(guessed):
        return [
            word._replace(text=UNKNOWN * len(word.text)) if word.unnamed else word for word in words
        ], False
    return words, bool(guessed)


class _Characters:
    def __init__(self, text_page: Any, artwork: Artwork) -> None:
        self._owner, self._page, self._artwork = text_page, text_page.raw, artwork
        self._address = ctypes.cast(self._page, ctypes.c_void_p).value
        self._looks: dict[int, _Look] = {}
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        self._matrix, self._colour = raw.FS_MATRIX(), [ctypes.c_uint() for _ in range(4)]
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
        rules = (
            self._artwork.rules_through(word.baseline, word.size) if look.turn == self._artwork.turn else []
        )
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
            text = self._mended(start, end)
        left, right = x, box.right
        if look.turn:
            cos, sin = math.cos(math.radians(look.turn)), math.sin(math.radians(look.turn))
            right = max(
                across * cos + up * sin for across in (box.left, box.right) for up in (box.top, box.bottom)
            )
            left, y = x * cos + y * sin, y * cos - x * sin
        elif not text.isascii() and RIGHT_TO_LEFT.search(text):
            if box.left > x and not any(map(str.isdigit, text)):  # its first letter should be the rightmost
                text = text[::-1]
            left = min(x, box.left)
            raw.FPDFText_GetLooseCharBox(page, start, box)
            right = max(right, box.right)
        return Word(text, left, right, y, look.size, look.turn, joined, look.unnamed)

    def _mended(self, start: int, end: int) -> str:
        """Of a word that is not plain ASCII."""
        text = "".join(self._character(at) for at in range(start, end))
        if _PRIVATE.search(text):
            font = ctypes.create_string_buffer(128)
            raw.FPDFText_GetFontInfo(self._page, start, font, len(font), None)
            text = in_font(text, font.value.decode("latin-1"), only_private=True)
        return text

    def _character(self, at: int) -> str:
        if " " <= (character := self.text[at]) <= "~":
            return character
        if raw.FPDFText_IsHyphen(self._page, at) == 1:
            return "-"
        return (
            UNKNOWN if character < " " or raw.FPDFText_HasUnicodeMapError(self._page, at) == 1 else character
        )

    def _look(self, at: int, owner: int) -> _Look:
        """Some files make an object of every letter, so this is kept lean."""
        page, matrix, (red, green, blue, opacity) = self._page, self._matrix, self._colour
        raw.FPDFText_GetMatrix(page, at, matrix)
        raw.FPDFText_GetFillColor(page, at, red, green, blue, opacity)
        size, turn = _size_and_turn(
            raw.FPDFText_GetFontSize(page, at), matrix.a, matrix.b, matrix.c, matrix.d
        )
        is_white = red.value > 240 and green.value > 240 and blue.value > 240
        faint = is_white or not opacity.value or _render_mode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        return _Look(size, turn, faint, raw.FPDFText_HasUnicodeMapError(page, at) == 1)


@lru_cache(maxsize=256)
def _size_and_turn(size: float, a: float, b: float, c: float, d: float) -> tuple[float, int]:
    """A scan's text leans by a few degrees, and is still on its line."""
    height = abs(size * (a * d - b * c) / (math.hypot(a, b) or 1))
    return max(height, 0.1), round(math.degrees(math.atan2(b * size, a * size)) / 15) * 15 % 360
