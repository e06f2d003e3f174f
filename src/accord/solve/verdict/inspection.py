"""Sorting a patch's files into tests, data and source, which decides what is run next.

The runner says which files are tests. A name alone can only make a file `data`, which at most earns an examiner.
"""

import posixpath
import re
from collections.abc import Sequence

from accord.checks.following import Reader
from accord.checks.harness import Harness, is_test_path
from accord.domain.checks import CheckRun, Tests
from accord.domain.patches import Inspection
from accord.solve.verdict import doubts
from accord.solve.verdict.changed import Changed
from accord.solve.verdict.inner_tests import tests_in

_ASSERTS = re.compile(
    r"(?i)assert|expect|\.should\b|\bt\.(is|ok|equal|deepEqual|same)\(|@Test\b|\[(Fact|Test)\]"
)
_DEFINES_TESTS = re.compile(r"(?m)^\s*(async )?def test|^class Test|TestCase\)")
_PROSE = (".md", ".rst", ".adoc")
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "Cargo.toml",
    "go.mod",
    "go.sum",
    ".lock",
    "-lock.json",
    "-lock.yaml",
)


def inspect(files: Sequence[Changed], harness: Harness, runs: Sequence[CheckRun], read: Reader) -> Inspection:
    """`runs` are the baseline and the run on the patch, or none if there is no check."""
    found, named = Inspection(), {path for run in runs for path in _files_of(run.tests)}
    for file in files:
        if _is_harness(file, harness):
            found.harness[file.path] = file.verb
        elif file.path in harness.scripts or _is_test(file, named):
            found.tests[file.path] = file.verb
        elif _changes_inner_tests(file, examples_run=_is_named(file.path, named) or harness.uses("doctest")):
            found.mixed.append(file.path)
        elif _may_hold_expectations(file, named):
            found.data.append(file.path)
        else:
            found.source.append(file.path)
    source = [file for file in files if file.path in {*found.source, *found.mixed}]
    tests = [file for file in files if file.path in found.tests]
    found.doubts = [*doubts.about_source(source), *doubts.about_tests(tests)]
    if runs:
        old = [file for file in files if found.test_side.get(file.path, "added") != "added"]
        found.held = None if found.harness else _held_in(old, runs[0].tests)
        found.doubts += doubts.about_the_fix(source, runs, harness, read)
        found.tripwire = doubts.tripwire(source, harness, runs[0].output, read)
    return found


def _files_of(tests: Tests) -> set[str]:
    """Some runners give a file from the folder that they ran in, as the first part of a test's name."""
    names = (*tests.passed, *tests.failed, *tests.skipped)
    first_parts = {name.partition("::")[0] for name in names if "::" in name} | set(tests.unloaded)
    return set(tests.files) or {part for part in first_parts if "." in posixpath.basename(part)}


def _is_named(path: str, named: set[str]) -> bool:
    return any(f"/{path}".endswith(f"/{name}") for name in named)


def _is_harness(file: Changed, harness: Harness) -> bool:
    if posixpath.basename(file.path) == "conftest.py" or harness.runs_through(file.path):
        return True
    return harness.settings_in(file.path, file.before) != harness.settings_in(file.path, file.after)


def _is_test(file: Changed, named: set[str]) -> bool:
    path, text = file.path, f"{file.before}\n{file.after}"
    if path.endswith(".go"):
        return path.endswith("_test.go")  # the go tool's own rule
    if path.endswith(".rs"):  # cargo names a crate's root, whichever of its files the tests are in
        return "test]" in text and "#[cfg(test)]" not in text and is_test_path(path)
    if path.endswith(".snap"):  # jest and vitest name it after its test file
        return posixpath.basename(path).removesuffix(".snap") in map(posixpath.basename, named)
    if _is_named(path, named):  # a doctest or a linter's plugin makes pytest name source files too
        return not path.endswith(".py") or bool(_DEFINES_TESTS.search(text))
    return not named and file.is_code and is_test_path(path) and bool(_ASSERTS.search(text))


def _changes_inner_tests(file: Changed, *, examples_run: bool) -> bool:
    if file.verb != "changed" or not (file.path.endswith(".rs") or examples_run):
        return False
    return tests_in(file.path, file.before) != tests_in(file.path, file.after)


def _may_hold_expectations(file: Changed, named: set[str]) -> bool:
    if not file.is_code:
        return is_test_path(file.path) or not file.path.endswith((*_PROSE, *_MANIFESTS))
    top = file.path.partition("/")[0]
    return is_test_path(file.path) and (not named or any(f"/{top}/" in f"/{name}" for name in named))


def _held_in(files: Sequence[Changed], tests: Tests) -> list[str] | None:
    held = []
    for file in files:
        if not (own := [name for name in (*tests.passed, *tests.failed) if _holds(file, name)]):
            return None
        held += own
    return held


def _holds(file: Changed, test: str) -> bool:
    place, _, title = test.partition("::")
    if file.path.endswith("_test.go"):
        return f"func {title.partition('/')[0]}(" in file.before
    if title:
        return f"/{file.path}".endswith(f"/{place}")
    return file.path.endswith(".py") and posixpath.basename(file.path)[:-3] in test.split(".")
