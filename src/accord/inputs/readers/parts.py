"""What readers yield."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from accord.domain.context import Passage
from accord.domain.errors import Refused
from accord.inputs.text import Unreadable

MAX_CHARACTERS = 4_000_000  # in all the context; about a million tokens


class Gap(NamedTuple):
    """A part of a file that no seat will see."""

    reason: str


class Attachment(NamedTuple):
    """A file inside another, which is read as a document of its own."""

    name: str
    data: bytes


Parts = Iterator[Passage | Gap | Attachment]


def row(cells: Iterable[tuple[int, str, str]]) -> Iterator[Passage]:
    """Cells, each as (column from 0, place, text), on one line. Empty ones keep their tabs, so columns align."""
    start, last = "\n", 0
    for column, place, text in cells:
        if words := " ".join(text.split()):
            yield Passage(
                text=words, place=place, joint=start + ("\t" * (column - last) or " " * (not start))
            )
            start, last = "", column


@contextmanager
def damage_refused() -> Iterator[None]:
    """Parsers meet a damaged file with any error at all, and their messages may quote its content."""
    try:
        yield
    except Refused:
        raise
    except RecursionError:
        raise Unreadable("its parts are nested too deeply") from None
    except Exception as error:
        raise Unreadable(f"it is damaged ({type(error).__name__})") from None
