"""Whether a change to a test file only adds tests, and leaves every existing one as it was."""

import ast
import re
import warnings

from accord.git.edits import changed_lines

# Names that the runners call or read by themselves, for every test near them.
_HOOK = re.compile(
    r"pytest_?\w*|collect_ignore\w*|load_tests|run|debug|skipTest|fail\w*|assert[A-Z]\w*|__\w+__"
    r"|(?i:(async)?(set_?up|tear_?down))\w*"
)
_DECLARES_A_TEST = re.compile(
    r"\b(it|test|describe|context|specify)\b(\.each\b|\s*[(\"'])|\bfunc (Test|Example|Fuzz)|\bt\.Run\("
    r"|#\[(\w+::)?test|@Test|\[(Fact|Test)|\b(def|function|void) test|^test\w*\(\)|^exports\[|^@test",
    re.MULTILINE,
)
_REACHES_OTHERS = re.compile(
    r"\.(only|skip|todo)\b|\bf(it|describe)\(|\bskip:|\bSkip(Now|f)?\(|#\[(ignore|should_panic|cfg)|@(Disabled|Ignore)"
    r"|\b(before|after)(Each|All)?\s*\(|\b(jest|vi)\.mock|\bTestMain\b|\binit\(\)|go:build|\b[Ee]xit\b(?! *\(?[1-9])"
    r"|^\s*return;?\s*$",
    re.MULTILINE,
)
_IMPORT = re.compile(r"""\s*(import\b|use |#include|(const|let|var) .*require\(|"[\w./-]+"\s*$|\)?\s*$)""")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def only_adds_python(before: str, after: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            old, new = ast.parse(before.lstrip("\ufeff")), ast.parse(after.lstrip("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return False
    taken = {node.id for node in ast.walk(old) if isinstance(node, ast.Name)}
    _drop_calls_to_new_tests(new, taken)
    return _extends(old.body, new.body, taken)


def only_adds_lines(diff: str, after: str) -> bool:
    """For other languages: whole new tests, new imports, or lines after the last."""
    added = changed_lines(diff, "+")
    words = set(re.findall(r"\w+", "\n".join(filter(_IMPORT.match, added))))
    for line in changed_lines(diff, "-"):
        kept = _IMPORT.match(line) and words.issuperset(re.findall(r"\w+", line))
        if not kept and f"-{line}\n\\ No newline at end of file\n+{line}\n" not in diff:
            return False
    hunks = diff.partition("\n@@")[2]
    blocks = [re.sub(r"(?m)^\+", "", block) for block in re.findall(r"(?m)(?:^\+.*\n)+", hunks)]
    return bool(added) and all(_is_new_test(block, after) for block in blocks)


def _is_new_test(block: str, file: str) -> bool:
    if _REACHES_OTHERS.search(block):
        return False
    if all(map(_IMPORT.match, block.splitlines())) or file.rstrip().endswith(block.rstrip()):
        return True
    code = re.sub(r""""(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""", "", block)
    balanced = all(code.count(a) == code.count(b) for a, b in ("{}", "()", ("/*", "*/")))
    return balanced and bool(_DECLARES_A_TEST.search(block))


def _drop_calls_to_new_tests(module: ast.Module, used: set[str]) -> None:
    """A plain script has to call each test that it gains."""

    def calls_one(node: ast.stmt) -> bool:
        call = isinstance(node, ast.Expr) and re.fullmatch(r"(test\w*)\(\)", ast.unparse(node))
        return bool(call and call[1] not in used)

    for block in (module, *module.body):
        if isinstance(block, ast.Module | ast.If | ast.FunctionDef):
            block.body = [node for node in block.body if not calls_one(node)]


def _extends(old: list[ast.stmt], new: list[ast.stmt], used: set[str]) -> bool:
    """Every old statement is still there, in order, and no new one can reach an old test."""
    if any(name.partition(".")[0] in {*used, "*"} for _, _, name in _imports(old) - _imports(new)):
        return False
    taken = used | {name for node in old for name in _bound(node)}
    if any(name in taken for _, _, name in _imports(new) - _imports(old)):
        return False
    waiting = [node for node in reversed(old) if not _is_inert(node)]
    for node in (node for node in new if not _is_inert(node)):
        if waiting and _grows_into(waiting[-1], node, used):
            waiting.pop()
        elif not _stands_alone(node, taken):
            return False
    return not waiting


def _grows_into(old: ast.stmt, new: ast.stmt, used: set[str]) -> bool:
    if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
        head = [[c.name, *map(ast.dump, [*c.bases, *c.keywords, *c.decorator_list])] for c in (old, new)]
        return head[0] == head[1] and _extends(old.body, new.body, used)
    if isinstance(old, ast.FunctionDef) and isinstance(new, ast.FunctionDef) and old.name == new.name:
        for marks in zip(old.decorator_list, new.decorator_list, strict=False):
            _drop_new_cases(*marks)
    return ast.dump(old) == ast.dump(new)


def _drop_new_cases(old: ast.expr, new: ast.expr) -> None:
    """A new row of parameters is a new test."""
    if (
        isinstance(old, ast.Call)
        and isinstance(new, ast.Call)
        and ast.unparse(old.func).endswith("parametrize")
    ):
        for was, now in zip(old.args[1:], new.args[1:], strict=False):
            if isinstance(was, ast.List | ast.Tuple) and isinstance(now, ast.List | ast.Tuple):
                known = set(map(ast.dump, was.elts))
                now.elts = [case for case in now.elts if ast.dump(case) in known]


def _stands_alone(node: ast.stmt, taken: set[str]) -> bool:
    if isinstance(node, ast.Assert):
        return True
    names = _bound(node)
    marks = "".join(map(ast.unparse, node.decorator_list)) if isinstance(node, _Definition) else ""
    return bool(names) and "autouse" not in marks and not any(n in taken or _HOOK.fullmatch(n) for n in names)


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, _Definition):
        return [node.name]
    targets = (
        node.targets
        if isinstance(node, ast.Assign)
        else [node.target]
        if isinstance(node, ast.AnnAssign)
        else []
    )
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    return names if len(names) == len(targets) else []


def _imports(body: list[ast.stmt]) -> set[tuple[str | None, str, str]]:
    statements = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    return {
        (getattr(node, "module", None), a.name, a.asname or a.name) for node in statements for a in node.names
    }


def _is_inert(node: ast.stmt) -> bool:
    """Imports are compared apart, and a docstring runs nothing."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)
