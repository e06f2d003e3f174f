"""A memo on a terminal, or as plain text in a pipe. Text is never read as markup."""

from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text
from rich.tree import Tree

from accord.domain.errors import Status
from accord.reports.blocks import (
    Appendix,
    Block,
    Bullets,
    Chart,
    Code,
    Comparison,
    Heading,
    Item,
    Memo,
    Paragraph,
    Steps,
    Table,
    WithBold,
)
from accord.reports.plot import to_text
from accord.reports.text import one_line, plain

WIDEST = 110
_COLOURS = {"done": "green", "needs_human": "yellow"}
_TONES = {"": "", "good": "", "warn": "yellow", "bad": "bold red"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def print_memo(memo: Memo, status: Status, file: TextIO) -> None:
    console = Console(file=file, markup=False, emoji=False, highlight=False)
    console.width = min(console.width, WIDEST) if console.is_terminal else WIDEST
    with console.capture() as page:
        console.print(Text(one_line(memo.headline), f"bold {_COLOURS.get(status, 'red')}"))
        for line in filter(None, (Text(one_line(memo.subject), "italic"), _line(memo.standing))):
            console.print(line)
        for block in memo.blocks_for("text"):
            # Code is left unwrapped, so that a command or a patch can be copied.
            console.print(_block(block), soft_wrap=isinstance(block, Code | Chart))
    file.write("".join(f"{line.rstrip(' ')}\n" for line in page.get().split("\n")[:-1]))


def _block(block: Block) -> RenderableType:
    match block:
        case Heading(text):
            return Text(f"\n{one_line(text)}", "bold")
        case Paragraph(text, lead):
            return _led(lead, text)
        case Bullets(items, tree):
            return Group(*(_tree(item) for item in items)) if tree else _list(items, numbered=block.numbered)
        case Table(header, rows):
            return _table(header, [[Text(one_line(cell)) for cell in row] for row in rows])
        case Comparison(header, cells):
            return _table(header, [[_line(each.text, _TONES[each.tone]) for each in row] for row in cells])
        case Appendix():
            return Group("", Rule("Appendix", align="left", style="dim"))
        case Code(text, language):
            colours = _DIFF_COLOURS if language == "diff" else {}
            lines = plain(text).rstrip().split("\n")
            return Text("\n").join(Text(f"  {line}", colours.get(line[:1], "")) for line in lines)
        case Steps(names):
            return Text(" > ".join(map(one_line, names)))
        case Chart(plot):
            return _block(Code(to_text(plot)))


def _line(text: str, style: str = "") -> Text:
    parts = map(plain, text.parts) if isinstance(text, WithBold) else [one_line(text)]
    return Text.assemble(*((part, "bold" * (at % 2)) for at, part in enumerate(parts)), style=style)


def _led(lead: str, text: str) -> Text:
    return Text.assemble((one_line(lead), "bold"), " " if lead else "", _line(text))


def _list(items: Sequence[Item], *, numbered: bool = False) -> Grid:
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for number, item in enumerate(items, 1):
        children = [_list(item.children)] if item.children else []
        grid.add_row(f"{number}." if numbered else "-", Group(_led(item.lead, item.text), *children))
    return grid


def _tree(item: Item) -> Tree:
    tree = Tree(_led(item.lead, item.text))
    tree.children += map(_tree, item.children)
    return tree


def _table(header: Sequence[str], rows: Sequence[Sequence[Text]]) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        grid.add_column(Text(one_line(name)), overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid
