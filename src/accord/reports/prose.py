"""A model's Markdown as report blocks. Only headings, paragraphs, lists, tables and bold are kept as structure."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from accord.reports.blocks import Block, Bullets, Cell, Comparison, Heading, Item, Paragraph, WithBold
from accord.reports.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

_LISTS = ("bullet_list", "ordered_list")
# These are narrower than Markdown's own rules, by which 3*4*5 would be shown as 345.
_BOLD = re.compile(r"(?<![A-Za-z\d)%*])\*{2,3}([^\s*](?:[^*\n]*[^\s*])?)\*{2,3}(?!\*)")
_ITALIC_OR_CODE = re.compile(
    r"(?<![A-Za-z\d)%*_`])([*_`])((?![\s*_`])(?:(?!\1)[^\n])+(?<!\s))\1(?![A-Za-z\d(*_`])"
)


def blocks_of(markdown: str, rewrite: Callable[[str], str] = str) -> list[Block]:
    """`rewrite` is applied to each line of text."""
    return (
        list(_blocks(_parsed(markdown), lambda text: _with_bold(rewrite(text)))) if markdown.strip() else []
    )


def passages_of(markdown: str) -> list[str]:
    """The plain text of each heading, paragraph, list item and table cell, as a reader will be shown it."""
    leaves = (node for node in _parsed(markdown).walk() if node.type in ("inline", "fence"))
    return [without_emphasis(_text(node)) for node in leaves]


def without_emphasis(text: str) -> str:
    return _BOLD.sub(r"\1", _ITALIC_OR_CODE.sub(r"\2", text))


def _with_bold(line: str) -> WithBold:
    return WithBold(_BOLD.split(_ITALIC_OR_CODE.sub(r"\2", one_line(line))))


def _parsed(markdown: str) -> "Node":
    from markdown_it.tree import SyntaxTreeNode

    runs = groupby(markdown.replace("<br>", " ").splitlines(), lambda line: line.lstrip().startswith("|"))
    lines = (line for has_pipes, run in runs for line in (_squared(list(run)) if has_pipes else run))
    return SyntaxTreeNode(_parser().parse("\n".join(lines)))


def _squared(lines: list[str]) -> list[str]:
    """A table, set apart and as wide as its widest row. Markdown would drop the cells that its header lacks."""
    if len(lines) < 2 or lines[1].strip(" \t|:-"):
        return lines
    header, _, *rows = (re.split(r"(?<!\\)\|", line.strip().removesuffix("|"))[1:] for line in lines)
    width = max(map(len, (header, *rows)))
    square = ([*row, *[""] * (width - len(row))] for row in (header, ["---"] * width))
    return ["", *(f"| {' | '.join(row)} |" for row in (*square, *rows)), ""]


@cache
def _parser() -> "MarkdownIt":
    """Links, images and tags have no rule, so they stay the text that was written."""
    from markdown_it import MarkdownIt

    # Text that is nested deeper than this would be dropped.
    return MarkdownIt("zero", {"maxNesting": 100}).enable(
        ["list", "table", "heading", "hr", "fence", "escape"]
    )


def _blocks(root: "Node", shown: Callable[[str], str]) -> Iterator[Block]:
    for node in root.children:
        if node.type == "table":
            lines = (row.children for part in node.children for row in part.children)
            header, *rows = ([shown(_text(cell)) for cell in line] for line in lines)
            yield Comparison(list(map(str, header)), [list(map(Cell, row)) for row in rows])
        elif node.type in _LISTS:
            yield _list(node, shown)
        elif node.type == "heading":
            yield Heading(str(shown(_text(node))))
        elif node.type != "hr":
            lines_of_text = _text(node).splitlines() if node.type == "fence" else [_text(node)]
            yield from (Paragraph(shown(line)) for line in lines_of_text if line.strip())


def _list(listing: "Node", shown: Callable[[str], str]) -> Bullets:
    """A numeral that does not simply count the items may be a date or an amount, and stays in the text."""
    numerals = [item.info for item in listing.children]
    counts = numerals == [str(number) for number in range(1, len(numerals) + 1)]
    items = []
    for item in listing.children:
        # Two levels are enough for a page, and a terminal's layout takes twice as long for each further one.
        inner = (_item_text(each) for each in item.walk(include_self=False) if each.type == "list_item")
        children = [Item(shown(text)) for text in inner if text]
        items.append(Item(shown(_item_text(item, with_numeral=not counts)), children=children))
    return Bullets(items, numbered=counts)


def _item_text(item: "Node", *, with_numeral: bool = True) -> str:
    numeral = [item.info + item.markup] if with_numeral and item.info else []
    return " ".join([*numeral, *(_text(each) for each in item.children if each.type not in _LISTS)])


def _text(node: "Node") -> str:
    if node.type == "fence":
        is_language = node.info.strip().isalpha()
        return node.content if is_language else f"{node.info}\n{node.content}"
    if node.children:
        return " ".join(map(_text, node.children))
    return node.content if node.token else ""
