"""Each real runner's per-test results in the sandbox: one test fixed, one old failure, one that passes throughout."""

import sys
from pathlib import Path

import pytest

from accord.checks.comparison import compare
from accord.domain.checks import Check
from tests.support.shell import repository
from tests.support.workspaces import Copied, run_outside, use_program, use_registries

CASES = [("add", "add(1, 2)", 3), ("zero", "add(0, 0)", 0), ("legacy", "1", 2)]
PYTHON = "def add(a, b):\n    return a - b\n"
JAVASCRIPT = "exports.add = (a, b) => a - b;\n"
RUNNERS = {"jest": "jest@29.7.0", "mocha": "mocha@10.8.2", "vitest run --globals": "vitest@2.1.9"}
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
SUBTESTS = """\
import unittest


class Parts(unittest.TestCase):
    def each(self, *steps):
        for step in steps:
            with self.subTest():
                step("why")

    def test_one_skips(self):
        self.each(str, self.skipTest)

    def test_all_skip(self):
        self.each(self.skipTest, self.skipTest)

    def test_two_fail(self):
        self.each(self.fail, self.skipTest, self.fail)
"""


def each(template):
    return "".join(template % case + "\n" for case in CASES)


UNITTEST = "import unittest\nfrom calc import add\n\n\nclass Calc(unittest.TestCase):\n" + each(
    "    def test_%s(self):\n        self.assertEqual(%s, %d)"
)


def javascript(command, head=""):
    head += "const assert = require('assert');\nconst { add } = require('../calc');\n"
    tests = "describe('calc', () => {\n" + each("it('%s', () => assert.strictEqual(%s, %d));") + "});\n"
    package = f'{{"scripts": {{"test": "{command}"}}}}'
    return {"calc.js": JAVASCRIPT, "test/calc.test.js": head + tests, "package.json": package}


def tells_tests_apart(files, source, check, *, holding=None, selects=False):
    root = repository(Path.cwd(), files | {".gitignore": "node_modules\ntarget\n"})
    with Copied(root) as copy:
        before = copy.baseline(check)
        tree = copy.edited({source: files[source].replace("a - b", "a + b")})
        verdict = compare(before, after := copy.check(check, tree))
        assert len(verdict.fixed) == len(verdict.still_failing) == 1, after.output
        assert verdict.fixed[0].endswith("add") and verdict.still_failing[0].endswith("legacy")
        assert not (before.obstacle or verdict.lost or verdict.newly_broken)
        assert holding is None or after.tests.files == [holding]
        if selects:
            alone = copy.check(check, tree, only=verdict.fixed)
            assert alone.green and alone.tests.passed == verdict.fixed, alone


@pytest.fixture
def install(outer_environment, monkeypatch):
    use_program("npm", outer_environment, monkeypatch)
    use_registries(outer_environment, monkeypatch)
    cache = f"{outer_environment['HOME']}/.npm"
    return lambda release: run_outside(
        f"npm i --prefix=. --no-audit --prefer-offline --cache {cache} {release}"
    )


@pytest.mark.parametrize("check", [PYTEST, f"{PYTEST} --junitxml=own.xml", "PYTHONPATH=. python -m unittest"])
def test_python(check):
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST}
    tells_tests_apart(files, "calc.py", check, holding="test_calc.py", selects=True)


@pytest.mark.slow
def test_pytest_in_several_processes():
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST}
    tells_tests_apart(
        files, "calc.py", f"{PYTEST} -p xdist.plugin -n 2", holding="test_calc.py", selects=True
    )


def test_a_pytest_that_the_plugin_cannot_reach():
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST, "check": f"PYTHONPATH=. {PYTEST}"}
    tells_tests_apart(files, "calc.py", "sh check", holding="test_calc.py")


@pytest.mark.parametrize("check", [PYTEST, "python -m unittest"])
def test_a_test_with_a_skipped_subtest_has_run(check):
    with Copied(repository(Path.cwd(), {"test_parts.py": SUBTESTS})) as copy:
        tests = copy.check(check).tests
    names = [
        [name.rpartition("test_")[2] for name in group]
        for group in (tests.passed, tests.skipped, tests.failed)
    ]
    assert names == [["one_skips"], ["all_skip"], ["two_fail"]]


def test_a_wanted_file_that_does_not_import_does_not_run_the_rest():
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST, "test_new.py": "from calc import mul\n"}
    with Copied(repository(Path.cwd(), files)) as copy:
        tests = copy.check(PYTEST, only=["test_new.py::test_mul"]).tests
    assert list(tests.failing) == ["test_new.py"] and not tests.passed


def test_large_reports_of_two_pytests_are_both_read():
    many = "import pytest\n@pytest.mark.parametrize('n', range(200))\ndef test_n(n): pass\n"
    with Copied(repository(Path.cwd(), {"test_a.py": many, "test_b.py": many})) as copy:
        assert len(copy.check(f"{PYTEST} test_a.py; {PYTEST} test_b.py").tests.passed) == 400


def test_a_pytest_that_a_test_starts_is_not_counted():
    outer = "import subprocess\ndef test_outer():\n    assert subprocess.call('python -m pytest inner.py', shell=True) == 1"
    with Copied(repository(Path.cwd(), {"test_a.py": outer, "inner.py": "def test_x(): assert 0"})) as copy:
        assert copy.check(PYTEST).green


def test_every_one_of_several_checks_runs_and_one_that_breaks_is_named():
    check = Check(command=PYTEST, others=["! grep BAD calc.py"])
    with Copied(repository(Path.cwd(), {"calc.py": PYTHON, "test_calc.py": UNITTEST})) as copy:
        before = copy.baseline(check)
        after = copy.check(check, copy.edited({"calc.py": PYTHON.replace("a - b", "a + b  # BAD")}))
    assert list(before.codes.values()) == [1, 0] and list(after.codes.values()) == [1, 1]
    assert compare(before, after).newly_broken == ["`! grep BAD calc.py`"] and len(after.tests.passed) == 2


@pytest.mark.slow
def test_django(outer_environment, monkeypatch):
    use_registries(outer_environment, monkeypatch)
    run_outside(
        f"uv venv -p {sys.executable} && uv pip install django && .venv/bin/django-admin startproject site1 ."
    )
    files = {
        "calc.py": PYTHON,
        "test_calc.py": UNITTEST.replace("import unittest", "from django import test as unittest"),
    }
    tells_tests_apart(files, "calc.py", "python manage.py test", holding="test_calc.py", selects=True)


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node(reporter, outer_environment, monkeypatch):
    use_program("node", outer_environment, monkeypatch)
    files = javascript("", "const { describe, it } = require('node:test');\n")
    check = f"node --test --test-reporter={reporter}"
    tells_tests_apart(files, "calc.js", check, holding="test/calc.test.js", selects=True)


@pytest.mark.slow
@pytest.mark.parametrize("command", RUNNERS)
def test_a_runner_from_npm(command, install):
    install(RUNNERS[command])
    tells_tests_apart(javascript(command), "calc.js", "npm test", holding="test/calc.test.js", selects=True)


@pytest.mark.slow
def test_a_failure_in_mochas_hook_is_recorded(install):
    install(RUNNERS["mocha"])
    hook = "describe('db', () => { before(() => { throw Error('down'); }); it('reads', () => {}); });\n"
    with Copied(repository(Path.cwd(), {"test/db.js": hook, ".gitignore": "node_modules"})) as copy:
        (detail,) = copy.check("mocha || true").tests.failing.values()
    assert "down" in detail


@pytest.mark.slow
def test_tape(install):
    install("tape@5.9.0")
    tests = each("test('%s', (t) => { if (%s !== %d) t.fail('wrong'); t.pass('ran'); t.end(); });")
    tests = f"const test = require('tape');\nconst {{ add }} = require('./calc');\n{tests}"
    tells_tests_apart({"calc.js": JAVASCRIPT, "test.js": tests}, "calc.js", "tape test.js")


@pytest.mark.slow
@pytest.mark.parametrize("check", ["cargo test", "sh quiet", "cargo nextest run --no-fail-fast"])
def test_cargo(check, outer_environment, monkeypatch):
    for program in ("cargo", "cargo-nextest")[: 1 + ("nextest" in check)]:
        use_program(program, outer_environment, monkeypatch)
    tests = each("    #[test]\n    fn test_%s() {\n        assert_eq!(%s, %d);\n    }")
    source = "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n"
    source += f"#[cfg(test)]\nmod tests {{\n    use super::*;\n{tests}}}\n"
    files = {"Cargo.toml": "[package]\nname = 'calc'\nedition = '2021'\n", "src/lib.rs": source}
    tells_tests_apart(files | {"quiet": "cargo test -q -- --quiet"}, "src/lib.rs", check)


@pytest.mark.slow
def test_go(outer_environment, monkeypatch):
    use_program("go", outer_environment, monkeypatch)
    tests = each('func Test_%s(t *testing.T) {\n\tif %s != %d {\n\t\tt.Fatal("wrong")\n\t}\n}')
    files = {"go.mod": "module calc\n", "calc_test.go": f'package calc\n\nimport "testing"\n\n{tests}'}
    files["calc.go"] = "package calc\n\nfunc add(a, b int) int { return a - b }\n"
    tells_tests_apart(files, "calc.go", "go test ./...", selects=True)
