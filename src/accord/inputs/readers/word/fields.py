"""Word's fields. Most store the result that they show, and the rest are worked out or marked here."""

from xml.etree.ElementTree import Element

from accord.inputs.readers.package import is_on, number, value_of
from accord.inputs.readers.symbols import in_font

MAX_CODE = 2000


class Fields:
    def __init__(self, gaps: set[str]) -> None:
        self._gaps = gaps
        self._open: list[str | None] = []  # each open field's code so far, or None once its result has begun

    @property
    def in_code(self) -> bool:
        return bool(self._open) and self._open[-1] is not None

    def add_code(self, text: str) -> None:
        self._open[-1] = f"{self._open[-1]}{text}"[:MAX_CODE]

    def end_paragraph(self) -> None:
        """A field that is never closed must not swallow the rest of the document."""
        self._open = []

    def mark(self, mark: Element) -> str:
        """What is shown at a field's beginning, middle or end."""
        if mark.get("fldCharType") == "begin":
            self._open.append("")
            return _form_field(mark)
        code = self._open.pop() if self._open else None
        if mark.get("fldCharType") == "separate":
            self._open.append(None)
            return ""
        return self.without_result(code or "")

    def without_result(self, code: str) -> str:
        name, _, rest = code.strip().partition(" ")
        name, (first, _, others) = name.upper(), rest.strip().partition(" ")
        if name == "SYMBOL":
            position = int(first, 16) if first.lower().startswith("0x") else number(first, 0xFFFD)
            return in_font(chr(position), others.split('"')[1] if '"' in others else "")
        if name.startswith(("AUTONUM", "LISTNUM")):
            self._gaps.add("numbers from AUTONUM and LISTNUM fields, shown as [number]")
            return "[number]"
        return {"EQ": f" [equation: {rest.strip()}] ", "MACROBUTTON": others.strip()}.get(name, "")


def _form_field(mark: Element) -> str:
    if (box := mark.find("ffData/checkBox")) is not None:
        states = [each.get("val", "1") for each in (*box.iterfind("checked"), *box.iterfind("default"))]
        return "☒" if states and is_on(states[0]) else "☐"
    if (choices := mark.find("ffData/ddList")) is not None:
        entries = dict(enumerate(each.get("val", "") for each in choices.iterfind("listEntry")))
        return entries.get(number(value_of(choices, "result", value_of(choices, "default"))), "")
    return ""
