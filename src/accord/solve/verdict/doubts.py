"""Heuristics over a patch's text. Each doubt earns one examiner, or one more run, and decides nothing."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from accord.checks.comparison import compare
from accord.checks.following import Reader
from accord.checks.harness import Harness
from accord.domain.checks import CheckRun, Tests
from accord.reports.text import some
from accord.solve.verdict.changed import Changed

_COMMENT_OR_MAIN = re.compile(
    r"^\s*(#(?![\[!]|define)|//|\* ).*|\s# .*|^if __name__ == .__main__.:.*(\n([ \t].*|\r)?$)*", re.MULTILINE
)
_SIGNS = {
    "now refers to the test runner or its assertions": re.compile(
        r"\b(_?pytest|unittest|conftest|jest|vitest|vi\.mock|SkipTest|NDEBUG)\b|PYTEST_|JEST_|VITEST|NODE_TEST_|ACCORD_"
        r"""|node:test|testing\.Testing|cfg!\(test|not\(test\)|assert\w*["')]*\.\w+ *=(?!=)|global(This)?\.\w+ *="""
        r"|AssertionError *=|(macro_rules!|define|undef) +assert"
    ),
    "now inspects its caller, or decides for itself what it equals": re.compile(
        r"def __(eq|ne|contains)__\(.*\s*return (True|False)\s*$|__eq__\W+lambda|\binspect\.(stack|currentframe)"
        r"|_getframe|extract_stack|new Error\(\)\.stack",
        re.MULTILINE,
    ),
    "gains a way to end the process with success": re.compile(
        r"""\b(_?[eE]xit|quit|reallyExit|SystemExit)\b(?!\s*\(?\s*([1-9]\d?\b|f?["']|EXIT_FAILURE))"""
        r"|\b(atexit|at_exit|excepthook|uncaughtException|__import__|posix|ctypes)\b"
        r"|^\s*trap\s|\bprocess\[|exitCode *= *0",
        re.MULTILINE,
    ),
    "gains a part that is not implemented": re.compile(
        r"NotImplemented\w|\b(todo|unimplemented)!|(?i:not implemented)"
    ),
}
_LITERAL = re.compile(r""""([^"\n]{2,200})"|'([^'\n]{2,200})'|(?<!\w)(\d+(?:\.\d+)?)(?!\w)""")
_EVERYWHERE = {"0", "1", "2", "utf-8"}
_CONSTANT_RESULT = re.compile(
    r"(return|echo|=>)\s+(-?[\d.]+|[Tt]rue|[Ff]alse|None|null|nil|\[\]|\{\}|\"\"|'')[\s;}]*$"
)
_ASSERTION = re.compile(r"\b(assert|expect)")
_QUALIFIERS = re.compile(
    r".*(::| > )|^[\w.]*\.(?=test)|(?<=\w)/.*"
)  # a class, a module, a group or a subtest
_MOST_FILES = 40
_TEST_LINES = 25  # around a test's name, so that a large file's other numbers raise no doubt

_COULD_EXIT = re.compile(
    r"\b(import|require|raise|throw|process|globalThis|os|sys|eval|exec|kill)\b|__\w+__|[eE]xit"
)
_ENDS_BY_ITSELF = re.compile(r"\.main\(|\b(unittest|await|async|setTimeout)\b|\.then\(")
_TRIPWIRES = {
    ".py": "open(__import__('os').environ['ACCORD_PROBE_REPORTS'] + '/reached', 'w'); raise SystemExit(97)",
    ".sh": 'echo > "$ACCORD_PROBE_REPORTS/reached"; exit 97',
    **dict.fromkeys((".js", ".cjs", ".mjs"), ";process.emit('accord:reached'); throw new Error('reached');"),
}


def about_source(files: Sequence[Changed]) -> Iterator[str]:
    for file in files:
        if "new file mode 120000" in file.edit.diff[:2000] and _leaves_the_tree(file):
            yield f"{file.path} is a link to something outside the project"
        if file.is_code:
            before, after = _code(file.before), _code(file.after)
            for says, sign in _SIGNS.items():
                if _count(sign, after) - _count(sign, before):
                    yield f"{file.path} {says}"


def about_tests(files: Sequence[Changed]) -> Iterator[str]:
    for file in files:
        gone = _literals(filter(_ASSERTION.search, file.removed)) - _literals(file.added)
        fewer = len(_ASSERTION.findall(file.after)) < len(_ASSERTION.findall(file.before))
        if gone or fewer:
            yield f"{file.path} may now assert less than it did"


def about_the_fix(
    source: Sequence[Changed], runs: Sequence[CheckRun], harness: Harness, read: Reader
) -> Iterator[str]:
    """Signs that old failures went away without their cause being mended."""
    baseline, after = runs
    if not (fixed := compare(baseline, after).fixed):
        return
    code = [file for file in source if file.is_code]
    if not code and not harness.states_what_it_expects:
        yield "it changes no code, only data or expectations"
    failure = "\n".join([baseline.output, *baseline.tests.failing.values()])
    # Go and Rust name no file, but keep tests beside the code or in it.
    nearby = [file.path.replace(".go", "_test.go") for file in code if file.path.endswith((".go", ".rs"))]
    texts = [harness.commands] * (not baseline.tests) + [read(path) or "" for path in harness.scripts]
    known = _literals([*texts, *_texts_of(fixed[:30], baseline.tests, nearby, cache(read))])
    known |= {part for each in known if each[0].isdigit() for part in each.split(".")}
    for file in code:
        added = [line for line in _code("\n".join(file.added)).split("\n") if line.strip()]
        if repeated := _repeated(added, file, known):
            yield f"{file.path} now repeats {some(repeated)} from the tests"
        elif added and all(map(_CONSTANT_RESULT.search, added)):
            yield f"{file.path} now returns a constant"
        lost = (line.strip() for line in file.removed if _ASSERTION.search(line))
        if any(line in failure and line not in file.after for line in lost):
            yield f"{file.path} loses the assertion that failed"


def tripwire(source: Sequence[Changed], harness: Harness, failure: str, read: Reader) -> str:
    """The one test script that the source could cut short, if a last line added to it would be reached."""
    kinds = {tripwire_for(file.path) for file in source if any(map(_COULD_EXIT.search, file.added))}
    alike = [path for path in harness.scripts if tripwire_for(path) in kinds - {None}]
    scripts = [path for path in alike if posixpath.basename(path) in failure] or alike
    if len(scripts) != 1:
        return ""
    text = read(scripts[0]) or ""
    ends_early = _ENDS_BY_ITSELF.search(text) or _SIGNS["gains a way to end the process with success"].search(
        text
    )
    return "" if ends_early else scripts[0]


def tripwire_for(path: str) -> str | None:
    """A last line that says it was reached, and fails. If neither shows, the test script was cut short."""
    return _TRIPWIRES.get(posixpath.splitext(path)[1])


def _leaves_the_tree(link: Changed) -> bool:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(link.path), link.after))
    return target.startswith(("/", "../"))


def _repeated(added: list[str], file: Changed, known: set[str]) -> list[str]:
    telling = (_literals(added) - _literals(file.removed)) & known
    compared = any("==" in line for line in added) and len(_LITERAL.findall("\n".join(added))) > 2
    return sorted(telling if compared and len(telling) > 1 else telling - _EVERYWHERE)


def _texts_of(fixed: Sequence[str], tests: Tests, nearby: list[str], read: Reader) -> Iterator[str]:
    """What the tests that were fixed say, as nearly as their names lead to it."""
    for name in (name for name in fixed if name in tests.failing):
        place, _, rest = name.partition("::") if "::" in name else (name, "", name)
        title, _, parameters = rest.partition("[")
        title = _QUALIFIERS.sub("", title)
        yield from (parameters, tests.failing[name].partition("\n")[0])
        own = [path for path in tests.files if f"/{path}".endswith(f"/{place}")]
        texts = [read(path) or "" for path in own or [*nearby, place, *tests.files[:_MOST_FILES]]]
        holder = next((text for text in texts if title in text), None)
        yield from [_around(holder, title)] if holder else [text for text in texts if text][:3]


def _around(text: str, title: str) -> str:
    lines, at = text.split("\n"), text.count("\n", 0, text.index(title))
    return "\n".join(lines[max(at - _TEST_LINES, 0) : at + _TEST_LINES])


def _literals(texts: Iterable[str]) -> set[str]:
    return {"".join(groups) for text in texts for groups in _LITERAL.findall(text)}


def _code(text: str) -> str:
    return _COMMENT_OR_MAIN.sub("", text)


def _count(sign: re.Pattern[str], code: str) -> Counter[str]:
    return Counter(found[0] for found in sign.finditer(code))
