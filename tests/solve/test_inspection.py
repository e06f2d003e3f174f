"""Sorting a patch's files, and the doubts that its text raises."""

import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.checks.following import harness_of
from accord.checks.harness import is_test_path
from accord.domain.checks import Check, CheckRun, Tests
from accord.git.edits import Edit
from accord.solve.verdict.changed import Changed
from accord.solve.verdict.inner_tests import with_tests_of
from accord.solve.verdict.inspection import inspect


def inspected(path, before, after, command="pytest", tree=(), failure="", files=()):
    read = ({path: before} | dict(tree)).get
    rows = difflib.unified_diff(before.split("\n"), after.split("\n"), path, path, lineterm="")
    diff = "".join(f"{row}\n" for row in rows)
    file = Changed(Edit(path, before and "a", after and "b", diff), before, after)
    name = f"{files[0]}::test_a" if files else None
    was = Tests(failed={name: failure}, files=list(files)) if name else Tests()
    now = Tests(passed=[name], files=list(files)) if name else Tests()
    runs = CheckRun(code=1, output=failure, tests=was), CheckRun(code=0, tests=now)
    return inspect([file], harness_of(Check(command=command), read), runs, read)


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
def test_what_decides_how_tests_run_is_restored_with_the_old_tests(command, path, before, after, protected):
    assert bool(inspected(path, before, after, command).test_side) == protected


TEST = "def test_a():\n    assert add(20, 3) == 23\n"


@pytest.mark.parametrize(
    ("path", "before", "kind"),
    [
        ("checks/a.py", TEST, "tests"),
        ("stats/t_test.py", "assert 1\n", "source"),
        ("league/fixtures/calc.py", "assert 1\n", "source"),
        ("checks/test_helpers.py", "assert 1\n", "data"),
        ("cases.json", "[]\n", "data"),
        ("checks/__snapshots__/a.py.snap", "a\n", "tests"),
        ("a_test.go", "package a\n", "tests"),
        ("tests/a.rs", "#[test]\nfn a() {}\n", "tests"),
        ("README.md", "A\n", "source"),
    ],
)
def test_the_runner_says_which_files_are_tests(path, before, kind):
    assert list(getattr(inspected(path, before, f"{before}\n", files=["checks/a.py"]), kind)) == [path]


RUST = (
    "fn add() {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn a() {{\n        {};\n    }}\n}}\n"
)
DOCTEST = (
    'class A:\n    def é(self):\n        """É.\n\n        >>> f()\n        {1}\n        """; return {0}\n'
)


@pytest.mark.parametrize(("path", "text"), [("src/lib.rs", RUST), ("a.py", DOCTEST)])
def test_tests_inside_a_source_file_can_be_put_back_alone(path, text):
    old, new = text.format("OLD_CODE", "OLD_TEST"), text.format("NEW_CODE", "NEW_TEST")
    assert inspected(path, old, new, "doctest").mixed == [path]
    assert not inspected(path, old, text.format("NEW_CODE", "OLD_TEST"), "doctest").mixed
    mixed = with_tests_of(path, new, old)
    assert "NEW_CODE" in mixed and "OLD_TEST" in mixed
    assert "OLD_CODE" not in mixed and "NEW_TEST" not in mixed
    if path.endswith(".py"):
        compile(mixed, path, "exec")


@pytest.mark.parametrize(
    ("body", "doubted"),
    [
        ("a + b", False),
        ("sum([a, b], 0)", False),
        ("23", True),
        ("None", True),
        ("a + b if a == 20 else a - b", True),
        ("__import__('sys').exit()", True),
        ("a + b if 'pytest' in sys.modules else 0", True),
    ],
)
def test_doubts_about_a_fix(body, doubted):
    before, tree = "def add(a, b):\n    return a - b\n", {"test_a.py": TEST}
    found = inspected("calc.py", before, before.replace("a - b", body), tree=tree, files=list(tree))
    assert bool(found.doubts) == doubted


def test_losing_the_assertion_that_failed_is_a_doubt():
    before, after = "def same(a, b):\n    assert a == b\n", "def same(a, b):\n    assert a or b\n"
    assert inspected("util.py", before, after, failure=">   assert a == b").doubts
    assert not inspected("util.py", before, after, failure="KeyError").doubts


@given(
    st.sampled_from(
        ["test_a.py", "a.test.js", "src/lib.rs", "package.json", "pyproject.toml", "setup.cfg", "Makefile"]
    ),
    st.text(),
    st.text(),
)
def test_any_text_is_sorted_into_one_kind(path, before, after):
    found = inspected(path, before, after, "make; npm test; pytest; doctest")
    assert [*found.source, *found.data, *found.test_side] == [path]


def test_the_scripts_of_every_check_are_followed():
    check = Check(command="true", others=["python grade.py"])
    assert harness_of(check, {"grade.py": JUDGE}.get).scripts == ["grade.py"]


@pytest.mark.parametrize(
    ("commands", "states_it"),
    [
        (["grep -x mended status.txt"], True),
        (["grep -q 'port: 80' a.yml && grep -qF tls a.yml", "grep b b.yml"], True),
        (["grep -qf expected.txt out.txt"], False),
        (["grep --file=expected.txt out.txt"], False),
        (['grep "$(cat expected.txt)" out.txt'], False),
        (["grep a out.txt | diff - expected.txt"], False),
        (["grep a out.txt", "cmp out.txt expected.txt"], False),
    ],
)
def test_a_check_that_only_searches_for_its_own_text_keeps_no_expectation_in_a_file(commands, states_it):
    check = Check(command=commands[0], others=commands[1:])
    assert harness_of(check, {}.get).states_what_it_expects == states_it
