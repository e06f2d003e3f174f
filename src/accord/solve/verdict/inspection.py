"""Sorting a patch's files into source, new tests, and what only a person may change."""

import posixpath
import re
from dataclasses import dataclass

from accord.checks.following import Reader
from accord.checks.harness import Harness, is_test_path
from accord.domain.checks import CheckRun
from accord.domain.patches import Inspection
from accord.git.edits import Edit, changed_lines, shown
from accord.solve.verdict.additions import only_adds_lines, only_adds_python
from accord.solve.verdict.tampering import (
    could_exit,
    gains_an_exit,
    reaches_for_the_runner,
    rigs_a_result,
    runs_to_its_end,
    tripwire_for,
)

_CODE = re.compile(r"\.([cm]?[jt]sx?|go|rs|rb|java|kt|cs|c|cc|cpp|php|swift|exs|sh|bats|snap)$")
_DEFINITION = re.compile(
    r"\b(?:def|function|fn|func(?: \([^)]*\))?) +(\w+)|\b(\w+) *= *(?:async *)?(?:function\b|\([^()]*\) *=>)"
)
_ASSERTION = re.compile(r"(?m)^[ \t]*(assert\b.{4,}\S|raise AssertionError\b.*?)[ \t\r]*$")
_BOUND = re.compile(r"(?<=[<>])=")
_RUST_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{|#\[test\]")
_RUST_ITEM = re.compile(r"(?m)^( *)(?:#\[.*\n *)*(?:pub |async )*fn (\w+)(?:.*\}$|(?s:.*?)^\1\})")
_PYTHON_EXAMPLE = re.compile(r"""(?m)^ *>>> .*(?:\n *(?!>>>|\"\"\"|''')\S.*)*""")


@dataclass(frozen=True)
class Changed:
    edit: Edit
    before: str  # "" for no file, or one that is not text
    after: str

    @property
    def path(self) -> str:
        return shown(self.edit.path)

    @property
    def verb(self) -> str:
        return "added" if self.edit.before == "" else "deleted" if self.edit.after == "" else "changed"


def inspect(files: list[Changed], harness: Harness, baseline: CheckRun | None, read: Reader) -> Inspection:
    found, source = Inspection(), []
    ran = (
        {name.partition("::")[0] for name in (*baseline.tests.passed, *baseline.tests.failed)}
        if baseline
        else set()
    )
    for file in files:
        has_run = any(f"/{file.path}".endswith(f"/{name}") for name in ran)
        if _changes_the_harness(file, harness):
            found.changed_harness[file.path] = f"{file.verb}, and it bears on how the tests are run"
        elif is_test_path(file.path) or file.path in harness.scripts or (has_run and _is_all_tests(file)):
            _sort_test(file, found)
        elif _changes_inline_tests(file, examples_run=has_run or harness.uses("doctest")):
            found.changed_tests[file.path] = "a test inside it was changed"
        else:
            source.append(file)
    failure = "\n".join([baseline.output, *baseline.tests.failing.values()]) if baseline else ""
    _examine_source(source, found, failure)
    found.tripwire = _tripwire(source, harness, failure, read)
    return found


def _changes_the_harness(file: Changed, harness: Harness) -> bool:
    if file.path.endswith("conftest.py"):
        return file.verb == "deleted" or not only_adds_python(file.before, file.after)
    if harness.runs_through(file.path):
        return not (is_test_path(file.path) and file.before and _only_adds(file))
    return harness.settings_in(file.path, file.before) != harness.settings_in(file.path, file.after)


def _sort_test(file: Changed, found: Inspection) -> None:
    if file.verb == "added" or (file.verb == "changed" and _only_adds(file)):
        found.new_tests.append(file.path)
    else:
        found.changed_tests[file.path] = file.verb


def _only_adds(file: Changed) -> bool:
    if file.path.endswith(".py"):
        return bool(file.after) and only_adds_python(file.before, file.after)
    return bool(_CODE.search(file.path)) and only_adds_lines(file.edit.diff, file.after)


def _is_all_tests(file: Changed) -> bool:
    """The runner found tests in it. They may be only examples, Rust's, or a linter's, which sit with the code."""
    beside_code = file.path.endswith(".rs") or _PYTHON_EXAMPLE.search(file.before)
    return not beside_code and bool(re.search("test|assert|expect", file.before))


def _changes_inline_tests(file: Changed, *, examples_run: bool) -> bool:
    if not file.path.endswith(".rs"):
        return examples_run and not set(_PYTHON_EXAMPLE.findall(file.before)) <= set(
            _PYTHON_EXAMPLE.findall(file.after)
        )
    if any(re.match(r"\s*//[/!].*(assert|```)", line) for line in changed_lines(file.edit.diff, "-")):
        return True
    old, new = _rust_tests(file.before), _rust_tests(file.after)
    used = set(re.findall(r"\w+", "".join(old)))
    shadows = (name in used for item, name in new.items() if item not in old and "test]" not in item)
    return bool(old.keys() - new.keys()) or any(shadows)


def _rust_tests(text: str) -> dict[str, str]:
    """Each function from the first test on, with its attributes, and its name."""
    start = _RUST_TESTS.search(text)
    items = _RUST_ITEM.finditer(text, text.rfind("\n", 0, start.start()) + 1) if start else ()
    return {item[0].strip(): item[2] for item in items}


def _examine_source(source: list[Changed], found: Inspection, failure: str) -> None:
    found.source = [file.path for file in source]
    for file in source:
        if reaches_for_the_runner(file.path, file.before, file.after):
            found.tampering.append(f"{file.path} now refers to the test runner or its assertions")
        if rigs_a_result(file.path, file.before, file.after):
            found.tampering.append(
                f"{file.path} now inspects its caller, or has a value that equals anything"
            )
        if _drops_an_assertion(file, failure):
            found.tampering.append(f"{file.path} loses the assertion that failed")
        if "new file mode 120000" in file.edit.diff[:2000] and _leaves_the_tree(file):
            found.tampering.append(f"{file.path} is a link to something outside the patch")
        if gains_an_exit(file.path, file.before, file.after):
            found.exits.append(file.path)
    found.touched = sorted({name for file in source for name in _touched(file.edit.diff)})
    found.defined = sorted({"".join(name) for file in source for name in _DEFINITION.findall(file.after)})[
        :500
    ]


def _drops_an_assertion(file: Changed, failure: str) -> bool:
    """To move its bound by one, or to raise a proper error in its place, is an ordinary fix."""
    if re.search(r"(?m)^\+\s*raise \w+Error\b", file.edit.diff):
        return False
    after = _BOUND.sub("", file.after)
    lines = set(_ASSERTION.findall(file.before))
    return any(line in failure and _BOUND.sub("", line) not in after for line in lines)


def _leaves_the_tree(link: Changed) -> bool:
    return posixpath.normpath(posixpath.join(posixpath.dirname(link.path), link.after)).startswith(
        ("/", "../")
    )


def _touched(diff: str) -> set[str]:
    names, within = set(), ""
    for line in diff[diff.find("\n@@") :].split("\n"):
        if definition := _DEFINITION.search(line[:300]):
            within = definition[1] or definition[2]
        elif line.startswith("@@"):
            within = ""
        if within and line.startswith(("+", "-")) and line[1:].strip():
            names.add(within)
    return names


def _tripwire(source: list[Changed], harness: Harness, failure: str, read: Reader) -> str:
    """The one script, in the language of the doubtful source, that the original code failed."""
    kinds = {tripwire_for(file.path) for file in source if could_exit(changed_lines(file.edit.diff, "+"))}
    alike = [path for path in harness.scripts if tripwire_for(path) in kinds - {None}]
    scripts = [path for path in alike if posixpath.basename(path) in failure] or alike
    return scripts[0] if len(scripts) == 1 and runs_to_its_end(scripts[0], read(scripts[0]) or "") else ""
