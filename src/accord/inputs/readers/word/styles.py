"""The settings of a paragraph or a run, which it mostly inherits from styles."""

from xml.etree.ElementTree import Element

from accord.inputs.readers.package import is_on, value_of

Settings = dict[str, str]
_RUN = ("strike", "dstrike", "vanish", "vertAlign", "position", "color")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.iterfind("style")}
        usual = (
            name
            for name, style in self._styles.items()
            if style.get("type") == "paragraph" and is_on(style.get("default"))
        )
        self._usual = next(usual, "")
        self._defaults = _of_run(root.find("docDefaults/rPrDefault/rPr"))
        self._resolved: dict[str, Settings] = {}

    def of_paragraph(self, paragraph: Element) -> Settings:
        own = paragraph.find("pPr")
        name = value_of(own, "pStyle", self._usual)
        return self._defaults | self.named(name) | _of_paragraph(own) | {"style": name}

    def of_run(self, own: Element | None, paragraph: Settings) -> Settings:
        """`own` is the run's `rPr`."""
        return paragraph if own is None else paragraph | self.named(value_of(own, "rStyle")) | _of_run(own)

    def named(self, name: str) -> Settings:
        if name not in self._resolved:
            self._resolved[name] = {}  # in case a style is its own ancestor
            if (style := self._styles.get(name)) is not None:
                inherited = self.named(value_of(style, "basedOn"))
                self._resolved[name] = (
                    inherited | _of_run(style.find("rPr")) | _of_paragraph(style.find("pPr"))
                )
        return self._resolved[name]


def _of_run(settings: Element | None) -> Settings:
    found = {}
    for each in () if settings is None else settings:
        if each.tag in _RUN:
            found[each.tag] = each.get("val", "1")
        elif each.tag in ("highlight", "shd") and _is_shaded(each):
            found["shaded"] = "1"
        elif each.tag == "rFonts" and (font := each.get("ascii") or each.get("asciiTheme")):
            found["font"] = font
    return found


def _of_paragraph(settings: Element | None) -> Settings:
    numbering = None if settings is None else settings.find("numPr")
    found = {} if numbering is None else {each.tag: each.get("val", "") for each in numbering}
    return (
        found | {"shaded": "1"}
        if settings is not None and any(map(_is_shaded, settings.iterfind("shd")))
        else found
    )


def _is_shaded(shading: Element) -> bool:
    return shading.get("fill", shading.get("val", "")).lower() not in (
        "auto",
        "ffffff",
        "white",
        "none",
        "clear",
    )
