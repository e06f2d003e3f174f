"""A memo as Markdown that is safe to post: no text becomes a link, an image, a tag or a mention."""

import re
from collections.abc import Iterator, Sequence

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

_MARKUP = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?!\d)|^[#+=-]|#$")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")
# GitHub finds these after unescaping, so only an invisible character stops it.
_LIVE = re.compile(r"(?<!\w)@(?=\w)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)


def to_markdown(memo: Memo) -> str:
    top = [f"# {escape(memo.headline)}", memo.subject and f"> {escape(memo.subject)}", escape(memo.standing)]
    return "\n\n".join(filter(None, [*top, *map(_block, memo.blocks_for("text"))])) + "\n"


def escape(text: str) -> str:
    if not isinstance(text, WithBold):
        return _escaped(one_line(text))
    return "".join(
        f"**{_escaped(part)}**" if at % 2 else _escaped(part) for at, part in enumerate(text.parts)
    )


def _escaped(text: str) -> str:
    text = _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", plain(text)))
    return _LIVE.sub("\\g<0>\u2060", text)


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {escape(text)}"
        case Paragraph(text, lead):
            return _led(lead, text)
        case Bullets(items):
            return "\n".join(_items(items, "", numbered=block.numbered))
        case Table(header, rows):
            return "\n".join([_row(header), "|" + "---|" * len(header), *map(_row, rows)])
        case Comparison():
            return _block(block.as_table())
        case Appendix():
            return "---\n\n# Appendix"
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{plain(text).rstrip()}\n{fence}"
        case Steps(names):
            return " → ".join(map(escape, names))
        case Chart(plot):
            return _block(Code(to_text(plot)))


def _led(lead: str, text: str) -> str:
    return f"**{escape(lead)}** {escape(text)}".rstrip() if lead else escape(text)


def _items(items: Sequence[Item], indent: str, *, numbered: bool = False) -> Iterator[str]:
    for number, item in enumerate(items, 1):
        mark = f"{number}. " if numbered else "- "
        yield f"{indent}{mark}{_led(item.lead, item.text)}"
        yield from _items(item.children, indent + " " * len(mark))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"
