"""What an element's style does to how its text is seen."""

from typing import NamedTuple

from accord.inputs.readers.marks import LOWERED, RAISED

_WHITES = ("white", "#fff", "#ffffff", "rgb(255, 255, 255)", "rgb(255,255,255)")
_BACKGROUNDS = ("background", "background-color", "background-image")


class Look(NamedTuple):
    """What an element passes on to those inside it."""

    shift: str = ""
    struck: bool = False
    keeps_spaces: bool = False
    font: str = ""
    white: bool = False
    shaded: bool = False  # something is behind it
    invisible: bool = False  # unlike `display: none`, an element inside can undo it


def look_of(style: dict[str, str], outer: Look) -> Look:
    invisible = outer.invisible
    if "visibility" in style or "font-size" in style:
        invisible = style.get("visibility", "visible") != "visible" or not style.get("font-size", "1").strip(
            "0.pxtem"
        )
    return Look(
        _shift(style) or outer.shift,
        outer.struck
        or "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""),
        style["white-space"].startswith("pre") if "white-space" in style else outer.keeps_spaces,
        style.get("font-family", outer.font).strip("'\""),
        style["color"] in _WHITES if "color" in style else outer.white,
        outer.shaded or any(style.get(name, "white") not in _WHITES for name in _BACKGROUNDS),
        invisible,
    )


def is_spaced(style: dict[str, str]) -> bool:
    sides = (style.get(f"{kind}-{side}", "0") for kind in ("margin", "padding") for side in ("left", "right"))
    is_box = style.get("display", "").startswith(("inline-", "table-cell"))
    return is_box or any(side.strip("0.pxtem") and not side.startswith("-") for side in sides)


def _shift(style: dict[str, str]) -> str:
    """Filings raise a footnote mark by moving it, or by setting it small at the top of the line."""
    height = style.get("vertical-align", "")
    if (
        style.get("position") == "relative"
        and "font-size" in style
        and style.get("top", "0").strip("0.pxtem")
    ):
        return RAISED if style["top"].startswith("-") else LOWERED
    return {"super": RAISED, "sub": LOWERED}.get(height, "")
