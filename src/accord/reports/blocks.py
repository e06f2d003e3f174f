"""A report before it has a format. Every string is plain text; each renderer escapes it, once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from accord.reports.plot import Plot

Form = Literal["text", "page"]  # a terminal or Markdown; HTML
Tone = Literal["", "good", "warn", "bad"]  # a colour on the page, which never says more than the words do


class WithBold(str):
    """One line of plain text, made of parts of which every second one is set in bold. Elsewhere it is a string."""

    parts: Sequence[str]

    def __new__(cls, parts: Sequence[str]) -> "WithBold":
        line = super().__new__(cls, "".join(parts))
        line.parts = parts
        return line


def bold_parts(text: str) -> Sequence[str]:
    return text.parts if isinstance(text, WithBold) else [text]


@dataclass(frozen=True)
class Heading:
    text: str
    only: Form | None = None  # the section that it opens is left out of the other form


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # set in bold before the text


@dataclass(frozen=True)
class Item:
    text: str
    lead: str = ""
    children: Sequence["Item"] = ()
    tone: Tone = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Item]
    tree: bool = False  # drawn with branches where the format can
    # On the page: items side by side, each item's children beside it, or each text folded under its lead.
    layout: Literal["list", "cards", "beside", "folded"] = "list"
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = ""
    source: str = ""  # set in small type under the text, on the page


@dataclass(frozen=True)
class Comparison:
    """A table whose first column names each row, and whose cells carry a verdict and a source."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def as_table(self) -> Table:
        return Table(self.header, [[cell.text for cell in row] for row in self.rows])


@dataclass(frozen=True)
class Appendix:
    """All that follows is for whoever wants to check the answer. The memo's gauges are drawn here."""


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""  # "diff" is coloured


@dataclass(frozen=True)
class Steps:
    """A path that a run took: lock states, or rungs."""

    names: Sequence[str]


@dataclass(frozen=True)
class Chart:
    plot: Plot


Block = Heading | Paragraph | Bullets | Table | Comparison | Code | Steps | Chart | Appendix


@dataclass(frozen=True)
class Gauge:
    """A figure from 0 to 1, drawn at the top of the page or of its appendix."""

    name: str
    value: float
    shown: str
    note: str


@dataclass
class Memo:
    """The answer comes first: `headline` is the answer, `subject` what was asked, `standing` how far it holds."""

    headline: str
    subject: str = ""
    standing: str = ""
    blocks: list[Block] = field(default_factory=list)
    gauges: Sequence[Gauge] = ()
    badge: tuple[str, Tone] | None = None  # for the page, where the status alone would say too little

    def add(self, heading: str, *blocks: Block | None, only: Form | None = None) -> None:
        """A section; left out when it would be empty."""
        if kept := [block for block in blocks if block and not _is_empty(block)]:
            self.blocks += [Heading(heading, only), *kept]

    def blocks_for(self, form: Form) -> Iterator[Block]:
        shown = True
        for block in self.blocks:
            if isinstance(block, Heading):
                shown = block.only in (None, form)
            shown |= isinstance(block, Appendix)
            if shown:
                yield block


def bullets(texts: Sequence[str]) -> Bullets:
    return Bullets([Item(text) for text in texts])


def _is_empty(block: Block) -> bool:
    match block:
        case (
            Bullets(items=parts)
            | Table(rows=parts)
            | Comparison(rows=parts)
            | Steps(names=parts)
            | Code(text=parts)
        ):
            return not parts
    return False
