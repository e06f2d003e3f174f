"""Grammars that hold a model to a reply's shape, and stop a small one from rambling until it is cut off."""

import math
import re

from accord.domain.base import Json

# At most two sentences. In the first, anything may follow a full stop, so the model is never forced to glue on a
# word. In the second, a full stop ends the text, unless it is inside a number.
_FIRST = r'[^\n"\\]{%d,20}([^.\n"\\]|\.[^ \n"\\]){0,260}'
_SECOND = r'([^.\n"\\]|[0-9]\.[0-9]){1,200}'
_SHORT_TEXT = rf"^{_FIRST}(\. {_SECOND})?\.?$"
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def reply_grammar(schema: Json, *, small: bool) -> Json:
    return {"x-guidance": _LAYOUT, **_bounded(schema, small)}


def _bounded(node: Json, small: bool) -> Json:
    if "enum" in node:
        return node
    if "anyOf" in node:
        return node | {"anyOf": [_bounded(branch, small) for branch in node["anyOf"]]}
    match node.get("type"):
        case "object":
            return node | {
                "properties": {k: _bounded(v, small) for k, v in node.get("properties", {}).items()}
            }
        case "array":
            most = min(max(node.get("minItems", 0), 2 if small else 8), node.get("maxItems", math.inf))
            return node | {
                "items": _bounded(node["items"], small),
                "maxItems": most,
            }
        case "string" if small and not {"pattern", "maxLength"} & node.keys():
            return node | {"pattern": _SHORT_TEXT % min(node.get("minLength", 0), 20)}
        case "string":
            return {"maxLength": 1200} | node
        case "number" if (node.get("minimum"), node.get("maximum")) == (0, 1):
            return {"enum": [step / 20 for step in range(21)]}
        case "integer":
            return {"minimum": -(10**9), "maximum": 10**9} | node
    return node


def fence_for(text: str) -> str:
    """Longer than any run of backticks in the text."""
    return "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)


def block_grammar(fence: str) -> str:
    """One fenced block. Small models write code far better there than inside a JSON string."""
    return f"{fence}[a-z]{{0,12}}\n(`{{0,{len(fence) - 1}}}([^`\n][^\n]*)?\n)+{fence}"
