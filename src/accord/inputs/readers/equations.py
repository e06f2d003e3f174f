"""Office's equations (OMML) in the linear form that people type, such as `(a+b)/2` or `x^2`."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from accord.inputs.readers.marks import STRUCK, with_mark
from accord.inputs.readers.package import is_on, value_of


def equation(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    if element.tag.endswith("Pr") or element.tag in ("del", "moveFrom"):
        return ""
    if form := _FORMS.get(element.tag):
        return form(element)
    text = ""
    for child in element:
        piece = equation(child)
        # One and a half must not read as 11/2, nor x^2 y as x^2y.
        text += " " * (child.tag == "f" and text[-1:].isalnum()) + piece + " " * (child.tag in _OPEN_ENDED)
    struck = any(
        is_on(each.get("val", "1")) for each in element.findall("rPr/strike") + element.findall("rPr/dstrike")
    )
    return (
        with_mark(text, STRUCK)
        if struck
        else text.rstrip(" ")
        if len(element) and element[-1].tag in _OPEN_ENDED
        else text
    )


def bracketed(text: str) -> str:
    """In brackets, unless it is one number or one symbol."""
    text = text.strip()
    single = len(text) <= 1 or text.replace(".", "", 1).isdigit()
    enclosed = text.startswith("(") and text.find(")") == len(text) - 1
    return text if single or enclosed else f"({text})"


def _part(element: Element, name: str) -> str:
    return "".join(map(equation, element.iterfind(name)))


def _script(element: Element, name: str, sign: str) -> str:
    return sign + bracketed(text) if (text := _part(element, name)) else ""


def _scripts(element: Element) -> str:
    return _script(element, "sub", "_") + _script(element, "sup", "^")


def _base(element: Element) -> str:
    text = _part(element, "e")
    return text if text.isalnum() else bracketed(text)


def _fraction(element: Element) -> str:
    bar = " over " if value_of(element, "fPr/type") == "noBar" else "/"
    return bracketed(_part(element, "num")) + bar + bracketed(_part(element, "den"))


def _root(element: Element) -> str:
    degree = _part(element, "deg")
    return (
        f"{bracketed(_part(element, 'e'))}^(1/{bracketed(degree)})"
        if degree
        else f"√{bracketed(_part(element, 'e'))}"
    )


def _brackets(element: Element) -> str:
    inside = value_of(element, "dPr/sepChr", "|").join(map(equation, element.iterfind("e")))
    return value_of(element, "dPr/begChr", "(") + inside + value_of(element, "dPr/endChr", ")")


def _matrix(element: Element) -> str:
    return (
        "[" + "; ".join(", ".join(map(equation, row.iterfind("e"))) for row in element.iterfind("mr")) + "]"
    )


_OPEN_ENDED = {"f", "sSub", "sSup", "sSubSup", "rad", "limLow", "limUpp"}
_FORMS: dict[str, Callable[[Element], str]] = {
    "f": _fraction,
    "rad": _root,
    "d": _brackets,
    "m": _matrix,
    **dict.fromkeys(["sSub", "sSup", "sSubSup"], lambda each: _base(each) + _scripts(each)),
    "sPre": lambda each: f" {_scripts(each)} {_base(each)}",
    "nary": lambda each: f"{value_of(each, 'naryPr/chr', '∫')}{_scripts(each)} {bracketed(_part(each, 'e'))}",
    "func": lambda each: f"{_part(each, 'fName')} {bracketed(_part(each, 'e'))}",
    "limLow": lambda each: _base(each) + _script(each, "lim", "_"),
    "limUpp": lambda each: _base(each) + _script(each, "lim", "^"),
    "acc": lambda each: _base(each) + value_of(each, "accPr/chr", "\u0302"),
    "bar": lambda each: _base(each) + ("\u0305" if value_of(each, "barPr/pos") == "top" else "\u0332"),
    "eqArr": lambda each: "; ".join(map(equation, each.iterfind("e"))),
    "oMathPara": lambda each: "\n".join(map(equation, each.iterfind("oMath"))),
    "phant": lambda each: _part(each, "e") if is_on(value_of(each, "phantPr/show", "1")) else "",
}
