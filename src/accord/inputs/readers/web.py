"""HTML as a browser shows it, cited by paragraph or table cell. No script is run, and nothing is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from selectolax.lexbor import LexborHTMLParser, LexborNode

from accord.domain.context import Passage
from accord.inputs.readers.marks import APART, STRUCK, WHITE, Span, marked
from accord.inputs.readers.numerals import numeral
from accord.inputs.readers.package import number
from accord.inputs.readers.parts import Gap, Parts, row
from accord.inputs.readers.symbols import in_font
from accord.inputs.readers.web_look import Look, is_spaced, look_of
from accord.inputs.readers.web_source import check_size
from accord.inputs.readers.web_styles import Styles
from accord.inputs.readers.wording import IMAGES

MAX_COLUMNS = 1000  # a browser's own limit on a span
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BLOCKS = {
    *(
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "div",
        "dl",
        "dt",
    ),
    *(
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
    ),
    *(
        "legend",
        "li",
        "main",
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "td",
        "th",
        "title",
        "tr",
        "ul",
    ),
}
_NOT_SHOWN = {
    "script",
    "style",
    "template",
    "noscript",
    "datalist",
    "rt",
    "rp",
    "annotation",
    "annotation-xml",
}
_NOT_READ = {
    **dict.fromkeys(["img", "svg", "canvas"], IMAGES),
    **dict.fromkeys(["iframe", "frame", "object", "embed", "video", "audio"], "embedded pages and media"),
}
_EQUATIONS = {
    "mfrac": "({})/({})",
    "msup": "{}^({})",
    "msub": "{}_({})",
    "mroot": "({})^(1/{})",
    "msubsup": "{}_({})^({})",
}


@dataclass
class _Flow:
    """The body, or one cell: its paragraphs and tables so far."""

    blocks: list["str | _Table"] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    label: str = ""

    def end_paragraph(self) -> None:
        if text := marked(self.spans).strip():
            self.blocks.append(self.label + text)
            self.label = ""
        self.spans = []

    def write(self, text: str, look: Look) -> None:
        if not look.keeps_spaces:
            text = _SPACES.sub(" ", text)
            text = text.lstrip(" ") if not self.spans or self.spans[-1].text[-1] in " \n" else text
        if text:
            mark = STRUCK if look.struck else WHITE * (look.white and not look.shaded)
            self.spans.append(Span(in_font(text, look.font), look.shift, mark))


_Table = list[list[tuple[int, _Flow]]]  # rows of cells, each with its column
_Steps = Iterator["_Steps"]  # an element's reading, which pauses for that of each element inside it


def read_html(text: str) -> Parts:
    check_size(text)
    tree = LexborHTMLParser(text)
    page, flow = _Page(Styles(tree)), _Flow()
    # Unclosed tags nest deeper than Python may recurse.
    waiting = [page.element(tree.root, flow, Look())] if tree.root else []
    while waiting:
        if (inner := next(waiting[-1], None)) is None:
            waiting.pop()
        else:
            waiting.append(inner)
    flow.end_paragraph()
    if not flow.blocks and tree.css_first("script"):
        page.gaps.add("what its scripts would show; save it from a browser as PDF")
    yield from _passages(flow)
    yield from map(Gap, sorted(page.gaps))


def _passages(flow: _Flow) -> Iterator[Passage]:
    paragraphs, tables = count(1), count(1)
    for block in flow.blocks:
        if isinstance(block, str):
            yield Passage(text=block, place=f"paragraph {next(paragraphs)}", joint="\n\n")
            continue
        table = next(tables)
        for line, cells in enumerate(block, 1):
            place = f"table {table}, row {line}"
            yield from row(
                (at, f"{place}, column {at + 1}", " ".join(map(str, cell.blocks))) for at, cell in cells
            )


class _Page:
    def __init__(self, styles: Styles) -> None:
        self.gaps: set[str] = set()
        self._styles = styles
        self._lists: list[tuple[str, Iterator[int], int]] = []  # each open list's kind, count and step

    def element(self, node: LexborNode, flow: _Flow, outer: Look) -> _Steps:
        tag = node.tag or ""
        if (look := self._look(node, outer)) is None:
            return
        is_block = tag in _BLOCKS or self._styles.of(node).get("display") in (
            "block",
            "flex",
            "grid",
            "list-item",
        )
        if is_block:
            flow.end_paragraph()
        if tag in _NOT_READ:
            self.gaps.add(_NOT_READ[tag])
        elif tag == "br":
            flow.spans.append(Span("\n"))
        elif tag in ("input", "select"):
            flow.write(f" {_control(node)} ", look)
        elif tag == "math":
            flow.spans.append(Span(_equation(node), APART))
        else:
            yield {"table": self._table, "ol": self._list, "ul": self._list}.get(tag, self._children)(
                node, flow, look
            )
        if is_block:
            flow.end_paragraph()

    def _children(self, node: LexborNode, flow: _Flow, look: Look) -> _Steps:
        if node.tag == "li":
            flow.label += self._label(node)
        # Boxes that stand side by side are apart on the page, though no space parts them in the markup.
        style = self._styles.of(node)
        apart = " " * (node.tag in ("button", "label") or is_spaced(style))
        between = " " * any(layout in style.get("display", "") for layout in ("flex", "grid"))
        flow.write(apart, look)
        for child in node.iter(include_text=True):
            if child.is_element_node:
                yield self.element(child, flow, look)
                flow.write(
                    between or " " * (child.tag == "a" and child.next is not None and child.next.tag == "a"),
                    look,
                )
            elif child.is_text_node and not look.invisible:
                flow.write(child.text_content or "", look)
            elif child.is_text_node and (child.text_content or "").strip():
                self.gaps.add("hidden text")
        flow.write(apart, look)
        if node.tag == "li":
            flow.end_paragraph()
            flow.label = ""

    def _look(self, node: LexborNode, outer: Look) -> Look | None:
        """None if the element is not shown."""
        tag, style = node.tag, self._styles.of(node)
        if tag in _NOT_SHOWN:
            return None
        if style.get("display") == "none" or style.get("opacity") == "0":
            self.gaps.update(
                [] if "hidden text" in self.gaps or not node.text(strip=True) else ["hidden text"]
            )
            return None
        return look_of(style, outer)

    def _list(self, node: LexborNode, flow: _Flow, look: Look) -> _Steps:
        step = -1 if "reversed" in node.attributes else 1
        first = 1 if step > 0 else sum(child.tag == "li" for child in node.iter())
        self._lists.append(
            (self._styles.list_kind(node), count(number(node.attributes.get("start"), first), step), step)
        )
        yield self._children(node, flow, look)
        self._lists.pop()

    def _label(self, item: LexborNode) -> str:
        if not self._lists:
            return ""
        kind, numbers, step = self._lists[-1]
        if value := item.attributes.get("value"):
            self._lists[-1] = kind, (numbers := count(number(value), step)), step
        return f"{numeral(next(numbers), kind, doubling=False)}. " if kind.isalnum() else kind

    def _table(self, node: LexborNode, flow: _Flow, look: Look) -> _Steps:
        table: _Table = []
        busy_until: dict[int, int] = {}  # the columns that cells from above reach into
        for line in self._rows(node, look):
            if line.tag == "caption":
                yield self.element(line, flow, look)
                continue
            table.append([])
            column = 0
            for cell in line.iter():
                if (
                    cell.tag not in ("td", "th")
                    or not (row_look := self._look(line, look))
                    or not self._look(cell, look)
                ):
                    continue
                while busy_until.get(column, 0) >= len(table):
                    column += 1
                table[-1].append((column, inside := _Flow()))
                yield self.element(cell, inside, row_look)
                across, down = (
                    max(number(cell.attributes.get(name), 1), 1) for name in ("colspan", "rowspan")
                )
                if down > 1:
                    busy_until |= dict.fromkeys(
                        range(column, min(column + across, MAX_COLUMNS)), len(table) + down - 1
                    )
                column += min(across, MAX_COLUMNS)
        cells = [cell for line in table for _, cell in line if cell.blocks]
        # A table around other tables, or around one cell, lays out a page and holds no data.
        if len(cells) < 2 or any(not isinstance(block, str) for cell in cells for block in cell.blocks):
            flow.blocks += [block for cell in cells for block in cell.blocks]
        else:
            flow.blocks.append(table)

    def _rows(self, table: LexborNode, look: Look) -> Iterator[LexborNode]:
        for part in sorted(table.iter(), key=lambda each: each.tag == "tfoot"):
            if part.tag == "caption":
                yield part
            elif part.tag in ("thead", "tbody", "tfoot") and self._look(part, look):
                yield from (line for line in part.iter() if line.tag == "tr" and self._look(line, look))


def _control(node: LexborNode) -> str:
    given = node.attributes
    if node.tag == "select":
        return ", ".join(option.text() for option in node.css("option[selected]") or node.css("option")[:1])
    kind = (given.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in given else "☐"
    return "" if kind in ("hidden", "password") else given.get("value") or ""


def _equation(node: LexborNode) -> str:
    parts = [
        _equation(child) for child in node.iter() if child.is_element_node and child.tag not in _NOT_SHOWN
    ]
    form = _EQUATIONS.get(node.tag or "", "")
    if form and form.count("{}") == len(parts):
        return form.format(*parts)
    return f"√({''.join(parts)})" if node.tag == "msqrt" else "".join(parts) or node.text(strip=True)
