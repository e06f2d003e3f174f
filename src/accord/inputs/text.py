"""Bytes as text. `decode` is for a user's file, and `as_text` for source code and the output of programs."""

import codecs
import re

from accord.domain.errors import Refused

# A lone "£" or "é" fits many code pages about equally, and this one is by far the most common.
USUAL, HEAD_START = "cp1252", 0.04
LEAST_CONFIDENCE = 0.02
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What programs mean when they name these, by the WHATWG Encoding standard.
_SUPERSETS = {
    **dict.fromkeys(["iso-8859-1", "latin1", "us-ascii"], USUAL),
    **dict.fromkeys(["gb2312", "gbk"], "gb18030"),
    **dict.fromkeys(["euc-kr", "ks_c_5601-1987"], "cp949"),
    **{"shift_jis": "cp932", "windows-874": "cp874", "iso-8859-8-i": "iso-8859-8"},
}
# Each byte that is not UTF-8, as "surrogateescape" leaves it, with its meaning in Windows-1252.
LETTER_FOR_BYTE = {
    0xDC00 + byte: bytes([byte]).decode(USUAL, "ignore") or chr(byte) for byte in range(0x80, 0x100)
}


class Unreadable(Refused):
    """The message is the reason alone, so that it can follow a file's name."""


def decode(data: bytes, declared: str | None = None) -> str:
    """The file's exact text, or Unreadable. `declared` is the encoding that a mail or a web page names."""
    try:
        text = data.decode(
            _announced(data) or (declared and _SUPERSETS.get(declared.lower(), declared)) or _detected(data)
        )
    except (UnicodeError, LookupError):
        raise Unreadable("it is not in the encoding that it names; save text as UTF-8") from None
    if "\0" in text:
        raise Unreadable("it is binary")
    return text.removeprefix("\ufeff")


def as_text(data: bytes) -> str:
    """Never fails and never guesses, so a line reads the same alone, in its file and in a diff.

    A byte that is not UTF-8 is read as Windows-1252.
    """
    if encoding := _announced(data):
        return data.decode(encoding, "replace")
    text = data.decode(errors="surrogateescape")
    return (
        text
        if text.isascii() or len(text.encode(errors="ignore")) == len(data)
        else text.translate(LETTER_FOR_BYTE)
    )


def _announced(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None)


def _detected(data: bytes) -> str:
    valid = data.decode(errors="ignore")
    if not (strays := len(data) - len(valid.encode())):
        return "utf-8"
    if b"\0" in data:
        raise Unreadable("it is binary")
    if strays <= len(valid) - len(valid.encode("ascii", "ignore")):
        lines = enumerate(data.splitlines(), 1)
        line = next(number for number, each in lines if each.decode(errors="ignore").encode() != each)
        raise Unreadable(f"it is UTF-8, but line {line:,} holds a byte that is not; save it again as UTF-8")
    return _code_page(data)


def _code_page(data: bytes) -> str:
    from chardet import EncodingEra, detect_all

    telling = b"\n".join(line for line in data.splitlines() if not line.isascii())
    guesses = detect_all(
        telling, ignore_threshold=True, encoding_era=EncodingEra.MODERN_WEB, compat_names=False
    )
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses}
    if USUAL in scores and not _FOREIGN_WORD.search(telling):
        scores[USUAL] += HEAD_START
    best = max(scores, key=scores.__getitem__)
    if not best or scores[best] < LEAST_CONFIDENCE:
        raise Unreadable("it is binary, or its encoding cannot be told; save text as UTF-8")
    return best
