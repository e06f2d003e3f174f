"""DrawingML: the text boxes, charts and diagrams of slides, sheets and documents."""

from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from accord.inputs.readers.equations import equation
from accord.inputs.readers.marks import APART, LOWERED, RAISED, STRUCK, Span, marked
from accord.inputs.readers.number_formats import show_number
from accord.inputs.readers.numerals import numeral
from accord.inputs.readers.package import Package, is_on, number, value_of
from accord.inputs.readers.symbols import in_font
from accord.inputs.readers.wording import IMAGES

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


class Drawings:
    """The drawings of one part. What cannot be read is added to `gaps`."""

    def __init__(self, package: Package, path: str, gaps: set[str]) -> None:
        self._package, self._path, self._gaps = package, path, gaps

    def texts(self, element: Element) -> Iterator[tuple[str, str]]:
        """Each thing in the element that holds text: what it is, and its text."""
        if is_hidden(element):
            self._gaps.add("hidden shapes")
        elif element.tag == "txBody":
            yield "text box", body_text(element)
        elif element.tag == "chart":
            yield from self._chart(self._linked(element.get("id")))
        elif element.tag == "relIds":
            yield (
                "diagram",
                "\n".join(filter(None, map(body_text, self._linked(element.get("dm")).iterfind("*/pt/t")))),
            )
        elif element.tag in ("blip", "imagedata"):
            self._gaps.add(IMAGES)
        elif element.tag in ("oleObj", "OLEObject", "videoFile", "audioFile", "contentPart"):
            self._gaps.add("embedded files")
        else:
            for child in shown_children(element):
                yield from self.texts(child)

    def _linked(self, link_id: str | None) -> Element:
        return self._package.tree(self._package.target(self._path, link_id))

    def _chart(self, chart: Element) -> Iterator[tuple[str, str]]:
        """A chart keeps a copy of the numbers that it draws."""
        series = [line for line in map(_series, chart.iter("ser")) if line]
        if series:
            yield (
                "chart",
                "\n".join([*filter(None, map(body_text, chart.iterfind(".//title/tx/rich"))), *series]),
            )
        else:
            self._gaps.add("charts")


def shown_children(element: Element) -> list[Element]:
    """Some content is stored twice, the second time for older programs."""
    return element[:1] if element.tag == "AlternateContent" else list(element)


def is_hidden(shape: Element) -> bool:
    named = (each for child in shape[:1] if child.tag.startswith("nv") for each in child)
    return any(is_on(each.get("hidden")) for each in named)


def body_text(body: Element, inherited: Element | None = None) -> str:
    """`inherited` is the list style that a slide's layout gives to the shape."""
    lines, counts = [], dict[int, int]()
    for paragraph in body.iterfind("p"):
        if text := marked(span for child in paragraph for span in _spans(child)).strip():
            settings = paragraph.find("pPr")
            level = 0 if settings is None else min(max(number(settings.get("lvl")), 0), 8)
            styles = [
                style.find(f"lvl{level + 1}pPr")
                for style in (body.find("lstStyle"), inherited)
                if style is not None
            ]
            lines.append("  " * level + _label([settings, *styles], level, counts) + text)
    return "\n".join(lines)


def _label(settings: list[Element | None], level: int, counts: dict[int, int]) -> str:
    bullets = (each for found in settings if found is not None for each in found)
    bullet = next((each for each in bullets if each.tag in ("buAutoNum", "buChar", "buNone")), Element(""))
    for deeper in range(level + (bullet.tag == "buAutoNum"), 9):
        counts.pop(deeper, None)
    if bullet.tag != "buAutoNum":
        return "• " if bullet.tag == "buChar" else ""
    counts[level] = counts.get(level, -1) + 1
    kind = bullet.get("type", "")
    text = numeral(number(bullet.get("startAt"), 1) + counts[level], _NUMERALS.get(kind[:7], "1"))
    return next((form for end, form in _ENDINGS.items() if kind.endswith(end)), "{}").format(text) + " "


def _spans(element: Element) -> Iterator[Span]:
    if element.tag == "br":
        yield Span("\n")
    elif element.tag in ("oMath", "oMathPara"):
        yield Span(equation(element), APART)
    elif element.tag in ("r", "fld"):
        look = next(element.iterfind("rPr"), Element(""))
        fonts = {each.tag: each.get("typeface", "") for each in look}
        text = in_font(element.findtext("t", ""), fonts.get("sym", ""), only_private=True)
        height = number(look.get("baseline", "").rstrip("%"))
        shift = RAISED if height > 0 else LOWERED if height < 0 else ""
        yield Span(
            in_font(text, fonts.get("latin", "")),
            shift,
            STRUCK * (look.get("strike", "noStrike") != "noStrike"),
        )
    else:
        for child in shown_children(element):
            yield from _spans(child)


def _series(series: Element) -> str:
    labels = _points(series.find("cat")) or _points(series.find("xVal"))
    values = _points(series.find("val")) or _points(series.find("yVal"))
    name = (
        " ".join(each.text or "" for each in series.iterfind("tx//v"))
        or f"Series {number(value_of(series, 'idx')) + 1}"
    )
    points = (f"{labels[at]} = {value}" if at in labels else value for at, value in values.items())
    return f"{name}: {'; '.join(points)}" if values else ""


def _points(data: Element | None) -> dict[str, str]:
    points: dict[str, str] = {}
    code = None if data is None else data.findtext(".//formatCode")
    for point in () if data is None else data.iter("pt"):
        text, at = point.findtext("v", ""), point.get("idx", "")
        if code and text.lstrip("-")[:1].isdigit():
            with suppress(ValueError):
                text = show_number(float(text), point.get("formatCode", code))[0]
        points[at] = f"{text} {points[at]}" if at in points else text  # labels may have several levels
    return points
