"""--cross-check: a second solution, a driver, and the inputs on which the two differ."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from accord.domain.checks import ScriptRun
from accord.solve.cross_check.mutation import Mutator
from accord.solve.cross_check.search import search
from tests.support.solving import BROKEN, CHECK, FIXED, returning

TASK = "Fix add. It returns the sum of any two numbers."
DRIVER = "python -S -c 'import calc, json, sys\nfor line in sys.stdin: print(calc.add(*json.loads(line)))'"
DRIVES = {"driver": DRIVER, "inputs": ["[1, 2]", "[7, 30]", "[-4, 9]", "not JSON"]}
CLAMPED = returning("abs(a + b)")


def test_two_solutions_that_agree(calc, team):
    pool = team(FIXED, returning("b + a"), examiner=[DRIVES])
    result = pool.solve(TASK, cross_check=True, workers=[pool.spec("a"), pool.spec("b"), pool.spec("c")])
    assert [call.model for call in pool.calls] == ["a", "b", "c"] and pool.found == [BROKEN, BROKEN]
    assert (result.applied, result.differences) == (True, []) and result.cross_check.compared > 100


def sides_with_the_sum(quote):
    def rule(request):
        right = "A" if "Result A: -" in request.prompt else "B"
        return {"rulings": [{"number": n, "quote": quote, "right": right} for n in (1, 2, 3)]}

    return rule


@pytest.mark.parametrize("first", [FIXED, CLAMPED], ids=["the second is wrong", "the first is wrong"])
def test_the_tasks_words_settle_a_difference(calc, team, first):
    settles = sides_with_the_sum("the sum of any two numbers")
    pool = team(first, CLAMPED if first == FIXED else FIXED, FIXED, examiner=[DRIVES, settles])
    result = pool.solve(TASK, cross_check=True)
    assert (result.applied, calc.read_text(), len(result.attempts)) == (True, FIXED, 1 + (first != FIXED))


def test_a_ruling_without_the_tasks_words_is_a_question_for_the_user(calc, team):
    pool = team(CLAMPED, FIXED, examiner=[DRIVES, sides_with_the_sum("sums may be negative")])
    result = pool.solve(TASK, cross_check=True)
    smallest = result.differences[0]
    assert (result.status, smallest.input, smallest.first, smallest.second) == (
        "needs_human",
        "[-1, 0]",
        "1",
        "-1",
    )
    answered = accord.reply("last", "The second is right")
    assert (answered.calls, calc.read_text()) == (1, FIXED) and "[-1, 0]" in pool.briefs("implementer")[-1]


def test_a_driver_that_does_not_run_is_asked_for_once_more(calc, team):
    pool = team(FIXED, examiner=[DRIVES | {"driver": "no-such-program"}])
    result = pool.solve(TASK, cross_check=True, check=CHECK)
    assert "no-such-program" in pool.briefs("examiner")[1]
    assert result.cross_check.compared == 0 and result.cross_check.problem in result.reason


def program(body, start=""):
    code = f"import json, os, random, sys\n{start}\nfor n in map(json.loads, sys.stdin):\n    {body}"

    async def drive(lines, limit):
        stdin = "".join(f"{line}\n" for line in lines)
        ran = subprocess.run(["python", "-Sc", code], input=stdin, capture_output=True, text=True)
        return ScriptRun(code=ran.returncode, stdout=ran.stdout, stderr=ran.stderr)

    return drive


@pytest.mark.parametrize(
    ("second", "smallest"),
    [
        (program("print(n + (n > 20))"), ["21"]),
        (program("print(n + (n > 20))", "print('Loading')"), ["21"]),
        (program("print(n + (n > 20) + 0 // (n - 5))"), ["21"]),
        (program("print('working'); print(n + (n == 9))"), ["9"]),
        (program("print(json.dumps({'error': 'big'} if n > 20 else n))"), []),
        (program("print('ValueError: big' if n > 20 else n)"), []),
        (program("print(n + random.random())"), []),
        (program("print(n + os.getpid())"), []),
        (program("print(n * 0.1 * 10)"), []),
    ],
    ids=["plain", "banner", "crash", "noise", "error", "error text", "random", "per process", "rounding"],
)
async def test_only_steady_results_count_and_the_smallest_input_is_found(second, smallest):
    found = await search(program("print(n)"), second, ["3", "5", "9", "70"])
    assert [each.input for each in found.differences[:1]] == smallest


LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2)
)


@settings(max_examples=50)
@given(st.lists(VALUES, min_size=1, max_size=4))
def test_any_json_can_be_mutated_the_same_way_twice_and_keeps_its_type(seeds):
    texts = Mutator(seeds).mutations(10)
    assert texts == Mutator(seeds).mutations(10)
    assert {type(json.loads(text)) for text in texts} <= set(map(type, seeds))
    assert json.dumps(seeds[0]) not in Mutator(seeds).smaller(seeds[0])
