"""What a page draws besides text: the lines that strike words out, and whatever may hide them."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pypdfium2.raw as raw

from accord.inputs.readers.pdf.layout import Word

BAND = 12  # points; shapes are filed by the bands of the page that they cross
MAX_PER_BAND = 200  # more than this is a picture, not an edit
MAX_PIXELS = 2000  # along a side of the rendered page
Box = tuple[float, float, float, float]  # left, bottom, right, top
Matrix = tuple[float, float, float, float, float, float]


class Artwork:
    def __init__(self, page: Any) -> None:
        self.has_images = self.hides_text = False
        self._page = page
        self.turn: int = page.get_rotation()  # positions here are those on the page as it is shown
        cos, sin = round(math.cos(math.radians(self.turn))), round(math.sin(math.radians(self.turn)))
        self._upright: Matrix = (cos, -sin, sin, cos, 0, 0)
        self._left, self._bottom, self._right, self._top = self.upright(page.get_bbox())
        self._rules: dict[int, list[tuple[float, float, float]]] = defaultdict(list)
        self._covers: dict[int, list[Box]] = defaultdict(list)
        self._has_text = False
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        shapes = (raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw)))
        self._add(shapes, self._upright)

    def upright(self, box: Box) -> Box:
        return _moved(box, self._upright)

    def add_rule(self, left: float, right: float, height: float) -> None:
        if len(band := self._rules[int(height // BAND)]) < MAX_PER_BAND:
            band.append((left, right, height))

    def add_cover(self, left: float, bottom: float, right: float, top: float) -> None:
        for number in range(int(max(bottom, self._bottom) // BAND), int(min(top, self._top) // BAND) + 1):
            if len(band := self._covers[number]) < MAX_PER_BAND:
                band.append((left, bottom, right, top))

    def rules_through(self, baseline: float, size: float) -> list[tuple[float, float]]:
        """Where lines cross the middle of the letters of this baseline. An underline is lower."""
        low, high = baseline + size * 0.15, baseline + size * 0.5
        bands = {int(low // BAND), int(high // BAND)}
        return [rule[:2] for band in bands for rule in self._rules.get(band, ()) if low < rule[2] < high]

    def is_seen(self, word: Word, faint: bool) -> bool:
        """A word that is faint or under a shape is looked for in a picture of the page.

        White text on a dark bar is there. So is the invisible text that OCR lays over the letters of a scan.
        """
        if word.turn != self.turn:
            return True
        x, y = (word.left + word.right) / 2, word.baseline + word.size / 3
        seen: bool = self._left <= x <= self._right and self._bottom <= y <= self._top
        covers = self._covers.get(int(y // BAND), ())
        if seen and (
            faint or any(left < x < right and bottom < y < top for left, bottom, right, top in covers)
        ):
            seen = self._has_ink(word)
        self.hides_text |= not seen
        return seen

    def _add(self, shapes: Iterator[Any], matrix: Matrix) -> None:
        for shape in shapes:
            kind = raw.FPDFPageObj_GetType(shape)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                inside = (
                    raw.FPDFFormObj_GetObject(shape, at) for at in range(raw.FPDFFormObj_CountObjects(shape))
                )
                self._add(inside, _within(shape, matrix))
            elif kind == raw.FPDF_PAGEOBJ_TEXT:
                self._has_text = True
            elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
                self._add_shape(shape, matrix, is_image=kind == raw.FPDF_PAGEOBJ_IMAGE)

    def _add_shape(self, shape: Any, matrix: Matrix, is_image: bool) -> None:
        raw.FPDFPageObj_GetBounds(shape, *self._floats)
        x1, y1, x2, y2 = (each.value for each in self._floats)
        left, bottom, right, top = _moved((x1, y1, x2, y2), matrix)
        if top - bottom < 3 < right - left and not is_image:
            self.add_rule(left, right, (bottom + top) / 2)
        elif min(top - bottom, right - left) > 4:
            self.has_images |= is_image
            if is_image or self._may_hide(shape):
                self.add_cover(left, bottom, right, top)

    def _may_hide(self, path: Any) -> bool:
        """Redactions are black or white. The tinted rows of a table are not worth a picture of the page."""
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        raw.FPDFPageObj_GetFillColor(path, *self._colour)
        shades = [each.value for each in self._colour[:3]]
        return bool(filled.value) and (max(shades) < 64 or (min(shades) > 250 and self._has_text))

    @cached_property
    def _picture(self) -> tuple[bytes, int, float]:
        """Its grey pixels, the bytes in a row, and the pixels to a point."""
        scale = min(1.5, MAX_PIXELS / max(self._right - self._left, self._top - self._bottom, 1))
        bitmap = self._page.render(scale=scale, grayscale=True, may_draw_forms=False)
        return bytes(bitmap.buffer), bitmap.stride, scale

    def _has_ink(self, word: Word) -> bool:
        pixels, stride, scale = self._picture
        inset = (word.right - word.left) / 10
        left, right = (max(int((x - self._left) * scale), 0) for x in (word.left + inset, word.right - inset))
        heights = (0.05, 0.25, 0.45) if any(map(str.isalnum, word.text)) else [n / 20 for n in range(-5, 18)]
        starts = {
            max(int((self._top - word.baseline - word.size * up) * scale), 0) * stride for up in heights
        }
        sample = b"".join(pixels[start + left : start + right + 1] for start in starts)
        return bool(sample) and max(sample) - min(sample) > 8


def _moved(box: Box, matrix: Matrix) -> Box:
    (x1, y1, x2, y2), (a, b, c, d, e, f) = box, matrix
    left, right = sorted((a * x1 + c * y1 + e, a * x2 + c * y2 + e))
    bottom, top = sorted((b * x1 + d * y1 + f, b * x2 + d * y2 + f))
    return left, bottom, right, top


def _within(form: Any, outer: Matrix) -> Matrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(form, own)
    a, b, c, d, e, f = outer
    return (
        *(own.a * a + own.b * c, own.a * b + own.b * d),
        *(own.c * a + own.d * c, own.c * b + own.d * d),
        *(own.e * a + own.f * c + e, own.e * b + own.f * d + f),
    )
