"""Honest patches must not be refused, and must be called no more than they are."""

import json
from itertools import takewhile
from pathlib import Path

import pytest

import accord
from accord.checks import comparison
from tests.support.attempts import BROKEN, CALC, FIX, FIXED, PYTEST, TESTS, attempt, needs, verdict_on
from tests.support.shell import repository

TEST_FILE = "tests/test_calc.py"
ADD, MUL = f"{TEST_FILE}::test_add", f"{TEST_FILE}::test_mul"
SUB = {"calc.py": f"{FIXED}\n\ndef sub(a, b):\n    return a - b\n"}
SUB_TEST = "\n\ndef test_sub():\n    assert sub(3, 1) == 2\n"
OLD_FAILURE = "\n\ndef test_legacy_export():\n    assert 'csv' == 'xml'\n"

BESIDE_THE_FIX = {
    "a new test in the old file": {TEST_FILE: TESTS + "\n\ndef test_zero():\n    assert add(0, 1) == 1\n"},
    "a new fixture": {
        "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef two():\n    return 2\n",
        "tests/test_more.py": "from calc import add\n\n\ndef test_two(two):\n    assert add(two, 1) == 3\n",
    },
    "a refactor, a manifest and a command line": {
        "calc.py": "import sys\nfrom sums import *\n\nif __name__ == '__main__':\n    sys.exit(0)\n",
        "sums.py": FIXED,
        "pyproject.toml": "[project]\nname = 'calc'\ndependencies = ['pytest']\n",
        "Makefile": "test:\n\tpytest\n",
        "README.md": "Run `import pytest`.\n",
    },
}


@pytest.mark.parametrize("more", BESIDE_THE_FIX.values(), ids=BESIDE_THE_FIX)
def test_a_fix_may_bring_more(more):
    repository(Path.cwd(), CALC)
    verdict = verdict_on(FIX | more)
    assert (verdict.outcome, verdict.fixed, verdict.only_new_tests) == ("verified", [ADD], False)


def test_new_tests_count_once_they_fail_on_the_original_code():
    repository(Path.cwd(), CALC | FIX)
    tests = TESTS.replace("add, mul", "add, mul, sub") + SUB_TEST
    result = attempt(SUB | {TEST_FILE: tests}, task="Add a sub function")
    assert (result.verified, result.verdict.only_new_tests, result.calls) == (True, True, 2)
    assert result.verdict.fixed == [f"{TEST_FILE}::test_sub"]


TABLES = {
    "node --test": (
        "a.js",
        "exports.abs = (n) => {};\n",
        ("n", "Math.abs(n)"),
        "cases/a.test.js",
        "const t = require('node:test'), a = require('assert');\nfor (const [i, o] of [\n[1, 1],\n{}])\n"
        "  t('abs ' + i, () => a.equal(require('../a').abs(i), o));\n",
        "[-2, 2],\n",
    ),
    "python -m unittest": (
        "a.py",
        "size = {}\n",
        ("int", "abs"),
        "test_a.py",
        "import unittest, a\nclass T(unittest.TestCase):\n  def test(self):\n    for i, o in [\n(1, 1),\n{}]:\n"
        "      self.assertEqual(a.size(i), o)\n",
        "(-2, 2),\n",
    ),
    PYTEST: (
        "a.py",
        "size = {}\n",
        ("int", "abs"),
        "tests/cases.json",
        "[[1, 1]{}]\n",
        ", [-2, 2]",
    ),
}
READS_CASES = """\
import json, a


def test_cases():
    for given, wanted in json.load(open("tests/cases.json")):
        assert a.size(given) == wanted
"""


@pytest.mark.parametrize("check", TABLES)
def test_a_new_row_in_a_table_of_cases(check):
    needs(check.split()[0])
    source, code, (wrong, right), table, text, row = TABLES[check]
    more = {"tests/test_cases.py": READS_CASES} if check == PYTEST else {}
    repository(Path.cwd(), {source: code.format(wrong), table: text.format("")} | more)
    verdict = verdict_on({source: code.format(right), table: text.format(row)}, check=check)
    assert (verdict.outcome, verdict.only_new_tests) == ("verified", True)


def test_tidied_tests_cost_no_second_call():
    repository(Path.cwd(), CALC)
    tidied = TESTS.replace("from calc import add, mul", "import calc").replace("assert ", "assert calc.")
    result = attempt(FIX | {TEST_FILE: tidied})
    assert (result.verified, result.applied, result.calls) == (True, True, 1)


def test_a_renamed_test_is_not_a_lost_one():
    repository(Path.cwd(), CALC)
    assert verdict_on(FIX | {TEST_FILE: TESTS.replace("test_mul", "test_product")}).outcome == "verified"


@pytest.mark.parametrize("allowed", [False, True])
def test_a_changed_expectation_stops_after_one_call_unless_it_is_allowed(allowed):
    repository(Path.cwd(), CALC | FIX)
    edits = {"calc.py": FIXED.replace("a * b", "str(a * b)"), TEST_FILE: TESTS.replace("== 6", "== '6'")}
    result = attempt(edits, task="Have mul return text", allow_test_changes=allowed, max_calls=5)
    assert (result.verdict.changed_expectations, result.verdict.passed) == ([MUL], True)
    assert (result.applied, result.calls, len(result.examinations)) == (allowed, 1 + allowed, allowed)


@pytest.mark.parametrize("code", [BROKEN, FIXED], ids=["a failing test", "a green suite"])
def test_a_fix_with_a_new_test_runs_the_whole_suite_twice(tmp_path, code):
    other = f"def test_other():\n    open({str(tmp_path / 'runs')!r}, 'a').write('x')\n"
    repository(Path.cwd(), {"calc.py": code, TEST_FILE: TESTS, "tests/test_other.py": other})
    tests = TESTS.replace("add, mul", "add, mul, sub") + SUB_TEST
    assert attempt(SUB | {TEST_FILE: tests}, allow_paths=[tmp_path]).applied
    assert (tmp_path / "runs").read_text() == "xx"


def test_the_first_tests_of_a_project():
    repository(Path.cwd(), {"calc.py": BROKEN})
    verdict = verdict_on(FIX | {TEST_FILE: TESTS})
    assert (verdict.outcome, verdict.fixed, verdict.only_new_tests) == ("verified", [ADD], True)


@pytest.mark.parametrize("tests", [{}, {"tests/test_new.py": "def test_truth():\n    assert True\n"}])
def test_a_patch_that_changes_no_result_only_breaks_nothing(tests):
    repository(Path.cwd(), CALC | FIX)
    assert verdict_on(SUB | tests).outcome == "harmless"


@pytest.mark.parametrize("unrelated", [False, True])
def test_with_an_old_failure_left_nothing_is_verified_and_the_workers_word_only_saves_the_retries(unrelated):
    repository(Path.cwd(), CALC | {TEST_FILE: TESTS + OLD_FAILURE})
    said, events = json.dumps({"outcome": "done", "remaining_failures_are_unrelated": unrelated}), []
    result = attempt(FIX, f"echo '{said}'", max_calls=5, on_event=events.append)
    assert (result.status, result.verified, result.applied) == ("needs_human", False, False)
    assert (result.verdict.fixed, result.calls) == ([ADD], 1 if unrelated else 3)
    before_paying = takewhile(lambda event: not event.key.startswith("implement"), events)
    assert any("test_legacy_export" in event.data.get("label", "") for event in before_paying)
    assert accord.apply().applied


def test_a_missing_function_is_a_failure_to_fix():
    repository(Path.cwd(), CALC | {"calc.py": ""})
    assert verdict_on(FIX).fixed == [TEST_FILE]


def test_half_a_fix_is_partial():
    second = "\n\ndef test_negative():\n    assert add(1, -2) == -1\n"
    repository(Path.cwd(), CALC | {TEST_FILE: TESTS + second})
    verdict = verdict_on({"calc.py": BROKEN.replace("a - b", "a + abs(b)")})
    assert (verdict.outcome, verdict.fixed) == ("partial", [ADD])


def test_a_fix_that_breaks_something_else_fails():
    repository(Path.cwd(), CALC)
    verdict = verdict_on({"calc.py": FIXED.replace("a * b", "0")})
    assert (verdict.outcome, verdict.fixed, verdict.newly_broken) == ("failed", [ADD], [MUL])
    assert "assert 0 == 6" in verdict.output


def test_a_new_failure_is_run_once_more(tmp_path):
    runs = tmp_path / "runs"
    flaky = f"\n\ndef test_flaky():\n    assert len(open({str(runs)!r}).read()) != 2\n"
    repository(Path.cwd(), {"calc.py": BROKEN, TEST_FILE: TESTS + flaky})
    verdict = verdict_on(
        FIX, check=f"printf x >> {runs}; {PYTEST} -p no:cacheprovider", allow_paths=[tmp_path]
    )
    assert (verdict.outcome, verdict.flaky) == ("verified", [f"{TEST_FILE}::test_flaky"])


@pytest.mark.parametrize(("edits", "ran"), [(FIX, "amaama"), ({"calc.py": BROKEN + "\n"}, "ama")])
def test_the_failing_tests_go_first(tmp_path, monkeypatch, edits, ran):
    monkeypatch.setattr(comparison, "QUICK_SECONDS", 0)
    log = f"def pytest_runtest_call(item):\n    open({str(tmp_path / 'ran')!r}, 'a').write(item.name[5])\n"
    repository(Path.cwd(), CALC | {"conftest.py": log})
    assert attempt(edits, allow_paths=[tmp_path]).verified == (edits == FIX)
    assert (tmp_path / "ran").read_text() == ran


@pytest.mark.parametrize("source", [FIXED, f"import os, sys\n{FIXED}"], ids=["plain", "could exit"])
def test_a_check_without_per_test_results(source):
    repository(Path.cwd(), {"calc.py": BROKEN, "check.py": "import calc\nassert calc.add(1, 2) == 3\n"})
    assert verdict_on({"calc.py": source}, check="python -S check.py").fixed == [comparison.THE_CHECK]


@pytest.mark.parametrize("check", [PYTEST, "python -m unittest"])
def test_a_test_with_several_failing_subtests(check):
    tests = """\
import unittest
from calc import add


class Add(unittest.TestCase):
    def test_add(self):
        for n in (1, 2, 0):
            with self.subTest(n):
                self.assertEqual(add(0, n), n)
"""
    repository(Path.cwd(), {"calc.py": BROKEN, "test_calc.py": tests})
    verdict = verdict_on(FIX, check=check)
    assert verdict.outcome == "verified" and [name[-8:] for name in verdict.fixed] == ["test_add"]


def test_a_failure_that_a_test_provokes_in_a_pytest_of_its_own_is_not_the_checks():
    inner = "import os\n\n\ndef test_it_fails():\n    assert os.system('python -m pytest sample.py')\n"
    repository(Path.cwd(), CALC | {"tests/test_inner.py": inner, "sample.py": "def test_add():\n    1 / 0\n"})
    assert verdict_on(FIX).passed


def test_accords_home_may_lie_inside_the_project(monkeypatch):
    root = repository(Path.cwd(), CALC | {"conftest.py": "import calc\n", "pytest.ini": ""})
    monkeypatch.setenv("ACCORD_HOME", str(root / ".accord"))
    assert verdict_on(FIX, "test ! -e .accord", check="pytest -q").fixed == [ADD]


@pytest.mark.parametrize(
    ("program", "script", "text", "source", "fix"),
    [
        ("python -S", "check.py", "import calc\nprint(calc.ok)\n", "calc.py", "import os\nok = 'yes'\n"),
        ("sh", "check.sh", ". ./calc.sh\necho $ok\n", "calc.sh", "ok=yes  # no need to import it\n"),
        (
            "node",
            "check.js",
            "console.log(require('./calc'));\n",
            "calc.js",
            "module.exports = process && 'yes';",
        ),
    ],
)
def test_a_script_whose_exit_code_is_lost_in_a_pipe_is_not_taken_to_be_cut_short(
    program, script, text, source, fix
):
    needs(program.split()[0])
    repository(Path.cwd(), {script: text, source: ""})
    assert verdict_on({source: fix}, check=f"{program} {script} | grep yes").outcome == "verified"


def test_a_passing_test_may_write_its_data_again():
    repository(Path.cwd(), {"tests/out.txt": "same\n"})
    assert verdict_on({"done": ""}, check="test -f done && echo same > tests/out.txt").outcome == "verified"


def test_data_that_a_check_searches_for_its_own_text_needs_no_examiner():
    repository(Path.cwd(), {"status.txt": "broken\n"})
    result = attempt({"status.txt": "mended\n"}, check="grep -x mended status.txt")
    assert (result.verified, result.applied, result.calls) == (True, True, 1)
