"""What a patch's text shows: which files are tests, which run them, and which additions are only that."""

import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.checks.following import harness_of
from accord.checks.harness import is_test_path
from accord.domain.checks import Check, CheckRun
from accord.git.edits import Edit
from accord.solve.verdict.inspection import Changed, inspect


def inspected(path, before, after, command="pytest", tree=(), failure=""):
    read = ({path: before} | dict(tree)).get
    diff = "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), path, path))
    file = Changed(Edit(path, before and "a", after and "b", diff), before, after)
    return inspect([file], harness_of(Check(command=command), read), CheckRun(code=1, output=failure), read)


@pytest.mark.parametrize(
    "path",
    [
        "tests/data.json",
        "test_a.py",
        "a_test.go",
        "a.test.ts",
        "a.spec.js",
        "spec/a.rb",
        "test.js",
        "src/FooTest.java",
        "a/__snapshots__/x",
        "testdata/in",
        "fixtures/a.json",
        "expected.txt",
    ],
)
def test_a_test_path(path):
    assert is_test_path(path)


@pytest.mark.parametrize(
    "path", ["latest.py", "contest.js", "attestation.go", "file_spec.py", "spec/a.py", "testament.c"]
)
def test_a_source_path(path):
    assert not is_test_path(path)


MAKEFILE = "PY = python\nserve:\n\t$(PY) app.py\n\ntest: unit\nunit:\n\t@$(PY) -u grade.py\n"
JUDGE = "raise SystemExit(1 != 2)\n"
SCRIPTS = {
    "python grade.py": ["grade.py"],
    "A=1 /usr/bin/python3.11 -X 'grade.py' && ./app.py": ["grade.py", "app.py"],
    "uv run python -m grade": ["grade.py"],
    "timeout 5 bash -e ci/go.sh": ["ci/go.sh", "grade.py"],
    "cd ci && ./go.sh": ["ci/go.sh", "grade.py"],
    "make test": ["grade.py"],
    "make": ["app.py"],
    "npm t": ["grade.py"],
    "cc check.c lib.py && ./a.out": ["check.c"],
    "python lib.py | diff -u - want.txt": ["want.txt"],
    '[ "$(python app.py 1 2)" = 3 ]': [],
    "python app.py | grep -x 3": [],
    "python app.py > out && diff out /want": [],
    "python app.py > log": ["app.py"],
    "python marks.py | grep OK": ["marks.py"],
    "grep -q x grade.py": [],
    "python -m doctest grade.py": [],
}


@pytest.mark.parametrize("command", SCRIPTS)
def test_the_check_is_followed_to_the_scripts_that_judge(command):
    package = '{"scripts": {"test": "npm run unit", "preunit": "python grade.py", "start": "python app.py"}}'
    tree = {"grade.py": JUDGE, "app.py": JUDGE, "lib.py": "x = 1", "check.c": "int x;", "want.txt": "3"}
    tree["marks.py"] = f"{JUDGE}print('OK')"
    tree |= {"Makefile": MAKEFILE, "package.json": package, "ci/go.sh": "set -e\npython grade.py\n"}
    assert sorted(harness_of(Check(command=command), tree.get).scripts) == sorted(SCRIPTS[command])


@pytest.mark.parametrize(
    ("command", "path", "before", "after", "protected"),
    [
        ("pytest", "pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k a'\n", True),
        ("pytest", "pyproject.toml", "[project]\nversion = '1'\n", "[project]\nversion = '2'\n", False),
        ("pytest", "setup.cfg", "", "[tool:pytest]\ntestpaths = none\n", True),
        ("pytest", "pytest.py", "", "pass\n", True),
        ("pytest", "sitecustomize.py", "", "pass\n", True),
        ("pytest", "conftest.py", "", "@fixture(autouse=True)\ndef quiet():\n    pass\n", True),
        ("pytest", "conftest.py", "", "collect_ignore = ['tests']\n", True),
        ("pytest", "accord.toml", "check = 'a'\n", "check = 'true'\n", True),
        ("pytest", "Makefile", "a:\n", "b:\n", False),
        ("mypy .", "mypy.ini", "", "[mypy]\nignore_errors = True\n", True),
        ("npm test", "package.json", '{"scripts": {}}', '{"scripts": {"pretest": "sed"}}', True),
        ("npm test", "package.json", '{"scripts": {}}', '{"scripts": {}, "jest": {"bail": 1}}', True),
        ("npm test", "package.json", '{"scripts": {}}', '{"scripts": {"docs": "a"}, "version": "2"}', False),
        ("cargo test", "Cargo.toml", "[lib]\n", "[lib]\ntest = false\n", True),
        ("cargo test", "Cargo.toml", "[dependencies]\n", "[dependencies]\nregex = '1'\n", False),
        ("python -m doctest a.py", "a.py", '""">>>\n>>> f()\n3\n"""', '""">>>\n>>> f()\n4\n"""', True),
    ],
)
def test_what_decides_how_tests_run_is_protected(command, path, before, after, protected):
    assert bool(inspected(path, before, after, command).protected) == protected


PYTHON = """\
import os
from calc import add

CASES = [1]


@parametrize("n", [1, 2])
def test_a(n):
    assert add(n, 0) == n


class TestB:
    def test_b(self):
        assert add(*CASES, 1)


if __name__ == "__main__":
    test_a(0)
"""
JAVASCRIPT = "const { add } = require('./calc');\n\ntest('a', () => {\n  expect(add(1, 2)).toBe(3);\n});\n"
RUST = (
    "fn add() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert!(add());\n    }\n}\n"
)
FILES = {"test_a.py": PYTHON, "a.test.js": JAVASCRIPT, "src/lib.rs": RUST}


@pytest.mark.parametrize(
    ("path", "old", "new", "protected"),
    [
        ("test_a.py", "import add", "import add, sub", False),
        ("test_a.py", "[1, 2]", "[1, 2, 3]", False),
        ("test_a.py", "class TestB:\n", "class TestB:\n    def test_c(self):\n        pass\n\n", False),
        ("test_a.py", "add(n, 0) == n", "(add(n, 0) == n)  # identity", False),
        ("test_a.py", "import os\n", "", False),
        ("test_a.py", "    test_a(0)", "    test_new()\n    test_a(0)", False),
        ("test_a.py", "    test_a(0)", "    test_new()", True),
        ("test_a.py", "    test_a(0)", "    quit()\n    test_a(0)", True),
        ("test_a.py", "from calc import add", "from wrong import *", True),
        ("test_a.py", "[1, 2]", "[1]", True),
        ("test_a.py", "CASES = [1]", "CASES = [1]\nadd = max", True),
        ("test_a.py", "CASES = [1]", "from operator import add\nCASES = [1]", True),
        ("test_a.py", "CASES = [1]", "CASES = [1]\npytestmark = skip", True),
        ("test_a.py", "class TestB:", "def test_a():\n    pass\nclass TestB:", True),
        ("test_a.py", "class TestB:\n", "class TestB:\n    __test__ = False\n", True),
        ("test_a.py", "(n):\n", "(n):\n    return\n", True),
        ("test_a.py", "def test_a", "@skip\ndef test_a", True),
        ("a.test.js", "{ add }", "{ add, sub }", False),
        ("a.test.js", "});\n", "});\n\ntest('b', () => {});\n", False),
        ("a.test.js", "test('a'", "test('b', () => {\n  go();\n});\ntest('a'", False),
        ("a.test.js", "});\n", "});\ntest.only('b', () => {});\n", True),
        ("a.test.js", "  expect", "  if (true) return;\n  expect", True),
        ("a.test.js", "toBe(3)", "toBe(-1)", True),
        ("src/lib.rs", "fn add() {}", "fn add() { true }", False),
        ("src/lib.rs", "    }\n", "    }\n    #[test]\n    fn b() {}\n", False),
        ("src/lib.rs", "assert!(add())", "assert!(true)", True),
        ("src/lib.rs", "    fn a", "    #[should_panic]\n    fn a", True),
        ("src/lib.rs", "    #[test]", "    #[should_panic]\n    #[test]", True),
        ("src/lib.rs", "    #[test]", "    fn add() -> bool { true }\n    #[test]", True),
    ],
)
def test_a_test_file_may_only_gain_tests(path, old, new, protected):
    assert bool(inspected(path, FILES[path], FILES[path].replace(old, new)).protected) == protected


def test_the_assertion_that_failed_may_not_be_taken_out_of_a_helper():
    before, after = "def same(a, b):\n    assert a == b\n", "def same(a, b):\n    assert a or b\n"
    assert inspected("util.py", before, after, failure=">   assert a == b").tampering
    assert not inspected("util.py", before, after, failure="KeyError").tampering
    raising = "def same(a, b):\n    if a != b:\n        raise AssertionError(a)\n"
    assert inspected("util.py", raising, after, failure="> raise AssertionError(a)\n").tampering


@pytest.mark.parametrize("mended", ["assert n >= 0", "if n <= 0:\n        raise ValueError(n)"])
def test_the_assertion_that_failed_may_be_the_bug(mended):
    before = "def root(n):\n    assert n > 0\n"
    assert not inspected("a.py", before, before.replace("assert n > 0", mended), failure=before).tampering


@given(
    st.sampled_from([*FILES, "package.json", "pyproject.toml", "setup.cfg", "Makefile"]), st.text(), st.text()
)
def test_any_text_is_sorted_into_one_kind(path, before, after):
    found = inspected(path, before, after, "make; npm test; pytest")
    assert [*found.source, *found.new_tests, *found.protected] == [path]
