"""File names as git quotes them in a patch, and as a record can hold them."""

import codecs
import os


def unquoted(name: str) -> str:
    """Git writes an unusual name as a C string of bytes."""
    if not (len(name) > 1 and name[0] == name[-1] == '"'):
        return name
    escaped = codecs.decode(os.fsencode(name[1:-1]), "unicode_escape", "replace")
    return os.fsdecode(escaped.encode("latin-1", "replace"))


def in_quotes(name: str) -> str:
    odd = b'"\\'
    return (
        '"'
        + "".join(chr(b) if 32 <= b < 127 and b not in odd else f"\\{b:03o}" for b in os.fsencode(name))
        + '"'
    )


def shown(path: str) -> str:
    """A name that is not UTF-8, in a form that can be stored."""
    return os.fsencode(path).decode(errors="backslashreplace")
