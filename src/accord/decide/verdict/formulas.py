"""Spreadsheet formulas over named numbers. simpleeval evaluates them, and pyxirr has the financial functions."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

MAX_CHARS = 2000

_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?P<percent>\s*%)?|(?P<name>\w+)(?P<call>\s*\()?|<>|[<>=!]=|\*\*|\S"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_SIGNS = {
    **{sign: sign for sign in ("+", "-", "*", "/", "(", ")", ",", "<", ">", "<=", ">=", "==", "!=", "**")},
    **{"^": "**", "=": "==", "<>": "!=", ";": ",", "\u00d7": "*", "·": "*", "÷": "/", "\u2212": "-"},
    **{"{": "array(", "}": ")", "[": "array(", "]": ")", "$": "", "€": "", "£": ""},
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    # `float` refuses an array, which Python would repeat or join.
    ast.Mult: lambda a, b: float(a) * float(b),
    ast.Add: lambda a, b: float(a) + float(b),
    ast.Sub: operator.sub,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Formula:
    """Raises `ValueError`, in words that a seat can act on, for a formula that cannot be read or evaluated."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARS:
            raise ValueError(f"the formula is over {MAX_CHARS} characters")
        self.names: list[str] = []  # as `key` gives them
        self.constants: list[float] = []
        text = text.strip().removeprefix("=")
        if not re.search(r"\w\s*\(|[\[{]", text):  # only then can a comma part nothing but thousands
            text = _THOUSANDS.sub("", text)
        try:
            self._tree = _LazyIf().visit(
                ast.parse(" ".join(self._translated(text)).strip(), mode="eval").body
            )
        except (SyntaxError, RecursionError, MemoryError):
            raise ValueError("the formula cannot be read; a name must be one word") from None

    def value(self, values: Mapping[str, float]) -> float:
        from simpleeval import InvalidExpression, SimpleEval  # type: ignore[import-untyped]

        if unknown := [name for name in self.names if name not in values]:
            raise ValueError(f"`{unknown[0]}` is neither an input nor an earlier figure")
        names = {f"v{number}": float(values[name]) for number, name in enumerate(self.names)}
        try:
            result = float(SimpleEval(_OPERATORS, _functions(), names).eval("", self._tree))
        except ZeroDivisionError:
            raise ValueError("the formula divides by zero") from None
        except (InvalidExpression, ArithmeticError, TypeError, ValueError, IndexError, RecursionError):
            raise ValueError("the formula has no value; check each function's arguments") from None
        if not math.isfinite(result):
            raise ValueError("the formula has no finite value")
        return float(f"{result:.12g}")  # the last digits differ between machines

    def _translated(self, text: str) -> Iterator[str]:
        """As Python. No word of the seat's reaches the parser: each name becomes v0, v1 and so on."""
        after_value = False
        for token in _TOKEN.finditer(text):
            if token["number"]:
                self.constants.append(float(token["number"]) / (100 if token["percent"] else 1))
                yield repr(self.constants[-1])
            elif token["name"] in ("x", "X") and after_value:
                yield "* (" if token["call"] else "*"
                after_value = False
                continue
            else:
                yield self._word(token)
            after_value = bool(token["number"] or (token["name"] and not token["call"]) or token[0] == ")")

    def _word(self, token: re.Match[str]) -> str:
        if not token["name"]:
            if token[0] not in _SIGNS:
                raise ValueError(f"a formula cannot hold `{token[0]}`")
            return _SIGNS[token[0]]
        name = key(token["name"])
        if token["call"]:
            if name != "if" and name not in _functions():
                raise ValueError(f"there is no function {name.upper()}")
            return f"{'IF' if name == 'if' else name}("
        if name not in self.names:
            self.names.append(name)
        return f"v{self.names.index(name)}"


class _LazyIf(ast.NodeTransformer):
    """As in a spreadsheet, the branch that is not taken may divide by zero."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_if = isinstance(node.func, ast.Name) and node.func.id == "IF" and len(node.args) == 3
        return ast.IfExp(*node.args) if is_if else node


@lru_cache(maxsize=512)
def formula(text: str) -> Formula:
    return Formula(text)


def key(name: str) -> str:
    """Names match in any case, and an input called `unit cost` is `unit_cost` in a formula."""
    return "_".join(name.lower().split())


@cache
def _functions() -> dict[str, Callable[..., Any]]:
    """With a spreadsheet's arguments and signs: NPV discounts its first flow by one period."""
    import pyxirr

    def annuity(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda a, b, c, d=0, at_start=0: function(a, b, c, d, pmt_at_beginning=bool(at_start))

    def rounding(direction: Callable[[float], float]) -> Callable[..., float]:
        def rounded(value: float, digits: float = 0) -> float:
            scale = math.pow(10, digits)
            return math.copysign(direction(round(abs(value) * scale, 9)) / scale, value)

        return rounded

    def stepping(direction: Callable[[float], float]) -> Callable[..., float]:
        def stepped(value: float, step: float = 1) -> float:
            return direction(round(value / step, 9)) * step

        return stepped

    def log(value: float, base: float = 10) -> float:
        return math.log(value, base)

    def irr(*flows: Any) -> float | None:
        # After an array, a further number is the spreadsheet's guess.
        return pyxirr.irr(_flat(flows[:1] if isinstance(flows[0], tuple) else flows), silent=True)

    return {
        "array": lambda *values: tuple(_flat(values)),
        "npv": lambda rate, *flows: pyxirr.npv(rate, _flat(flows), start_from_zero=False),
        "irr": irr,
        **{name: annuity(getattr(pyxirr, name)) for name in ("pv", "fv", "pmt", "nper", "rate")},
        "sum": lambda *values: math.fsum(_flat(values)),
        "product": lambda *values: math.prod(_flat(values)),
        "average": lambda *values: math.fsum(_flat(values)) / len(_flat(values)),
        "min": lambda *values: min(_flat(values)),
        "max": lambda *values: max(_flat(values)),
        "round": rounding(lambda value: math.floor(value + 0.5)),
        "roundup": rounding(math.ceil),
        "rounddown": rounding(math.floor),
        "ceiling": stepping(math.ceil),
        "floor": stepping(math.floor),
        **{"abs": math.fabs, "sqrt": math.sqrt, "exp": math.exp, "ln": math.log, "power": math.pow},
        "log": log,
    }


def _flat(values: tuple[Any, ...]) -> list[float]:
    return [float(each) for value in values for each in (value if isinstance(value, tuple) else [value])]
