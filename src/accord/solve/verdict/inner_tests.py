"""Tests that live inside a source file: Rust's test modules, and Python's doctests."""

import ast
import re
import warnings

_RUST_TESTS = re.compile(
    r"^#\[(?:cfg\(test\)|(?:\w+::)?test\b.*)\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? |async )*(?:mod|fn) [^;{]*\{"
    r"(?:.*\}[ \t\r]*$|(?s:.*?)^\})",
    re.MULTILINE,
)


def tests_in(path: str, text: str) -> list[str]:
    if path.endswith(".rs"):
        return _RUST_TESTS.findall(text)
    return [str(node.value) for node in _examples(text).values()] if path.endswith(".py") else []


def with_tests_of(path: str, source: str, other: str) -> str:
    """The code of `source`, with the tests of another version of that file in place of its own."""
    if path.endswith(".rs"):
        return "\n".join([_RUST_TESTS.sub("", source), *tests_in(path, other), ""])
    theirs, lines = _examples(other), source.encode().splitlines(keepends=True)
    for name, node in sorted(_docstrings(source).items(), key=lambda pair: -pair[1].lineno):
        if name in theirs or ">>>" in str(node.value):
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            text = repr(theirs[name].value if name in theirs else "").encode()
            lines[first : last + 1] = [
                lines[first][: node.col_offset] + text + lines[last][node.end_col_offset :]
            ]
    return b"".join(lines).decode()


def _examples(text: str) -> dict[str, ast.Constant]:
    if ">>>" not in text:
        return {}
    return {name: node for name, node in _docstrings(text).items() if ">>>" in str(node.value)}


def _docstrings(text: str) -> dict[str, ast.Constant]:
    """By the dotted name of what each describes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            waiting: list[tuple[str, ast.AST]] = [("", ast.parse(text))]
    except (SyntaxError, ValueError, RecursionError):
        return {}
    found = {}
    for name, node in waiting:  # grows as it is read
        match getattr(node, "body", None):
            case [ast.Expr(value=ast.Constant(value=str()) as docstring), *_]:
                found[name] = docstring
        inside = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt))
        waiting += [(f"{name}.{getattr(child, 'name', '')}", child) for child in inside]
    return found
