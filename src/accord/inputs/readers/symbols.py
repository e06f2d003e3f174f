"""Characters of the Symbol and Wingdings fonts, which files store by their position in the font."""

from functools import lru_cache

UNKNOWN = "\ufffd"
_PRIVATE = 0xF000  # programs store a position either as it is, or with this added

_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA0, 0xF0), *range(0xF1, 0xFF)],
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"  # noqa: RUF001
        "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"  # noqa: RUF001
        "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
        strict=True,
    )
)
# Of the picture fonts, only what documents use as bullets, arrows, ticks and boxes.
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": {
        ord(stored): shown
        for stored, shown in zip(
            " ()*JKLlnopqrsuvwxy\x9f\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xf0\xfb\xfc\xfd\xfe",
            " ☎✆✉☺😐☹●■☐☐☐☐◆◆❖◆☒☐•○▪☐★➢←→↑↓←→↑↓⇨✗✓☒☑",
            strict=True,
        )
    },
    "wingdings2": {
        ord(stored): shown for stored, shown in zip(" OPQRST*\xa3\x97", " ✗✓☒☑☒☒☐☐•", strict=True)
    },
    "wingdings3": {ord(stored): shown for stored, shown in zip(" pqtu}", " ▲▼◀▶▶", strict=True)},
    "webdings": {ord(stored): shown for stored, shown in zip(" arcg456", " ✓✗☐■▶▲▼", strict=True)},
}
# Where the font's name has been lost, only the two usual bullets are safe to tell.
_WITHOUT_FONT = dict.fromkeys(range(0xF021, 0xF100), UNKNOWN) | {0xF020: " ", 0xF0A7: "▪", 0xF0B7: "•"}


def is_symbol_font(font: str) -> bool:
    return _family(font) in _FONTS


def in_font(text: str, font: str, *, only_private: bool = False) -> str:
    """The text as this font draws it. A picture with no character of its own becomes UNKNOWN."""
    if (table := _FONTS.get(_family(font))) is None:
        return text if text.isascii() else text.translate(_WITHOUT_FONT)
    return "".join(_drawn(character, table, only_private) for character in text)


def _drawn(character: str, table: dict[int, str], only_private: bool) -> str:
    code = ord(character)
    if _PRIVATE <= code <= _PRIVATE + 0xFF:
        return table.get(code - _PRIVATE, UNKNOWN)
    return character if only_private or not 0x20 < code <= 0xFF else table.get(code, UNKNOWN)


@lru_cache(maxsize=256)
def _family(font: str) -> str:
    """A PDF calls the Symbol font "ABCDEF+SymbolMT" or "Symbol,Bold"."""
    name = font.rpartition("+")[2].partition(",")[0].partition("-")[0]
    return name.lower().replace(" ", "").removesuffix("mt")
