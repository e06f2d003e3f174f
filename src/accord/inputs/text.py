"""Bytes as text."""

import math

from accord.domain.errors import Refused

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class Unreadable(Refused):
    """The message is the reason alone, so that it can follow a file's name."""


def decode(data: bytes) -> str:
    """What a byte-order mark announces, else UTF-8 if it is valid, else Windows-1252."""
    from charset_normalizer import from_bytes

    # The least sample and no threshold, so that validity decides: on its looks, "£5" in UTF-8 becomes "Â£5".
    found = from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in str(found):
        raise Unreadable("it is binary, or text in an encoding that is not read; save text as UTF-8")
    return str(found)
