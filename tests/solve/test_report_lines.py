"""The lines of a report that a person reads first."""

import accord
from accord.engine.memos import memo_of
from accord.reports.blocks import Paragraph
from accord.reports.markdown import to_markdown
from tests.support.solving import FIXED, returning


def test_a_pasted_issue_is_named_by_its_title_and_a_reply_by_its_own_words(calc, team):
    issue = "add subtracts\r\n\r\n**To reproduce**\r\nCall it."
    first = team(FIXED, returning("sum((a, b))")).solve(issue)
    assert memo_of(first).subject == "add subtracts" and "Call it." in first.task
    assert memo_of(accord.reply("last", "Use sum")).subject == "Use sum"
    assert accord.log()[0].title == "Use sum"


def test_the_verdict_names_one_fixed_test_and_the_check_names_the_rest(calc, team):
    cases = "".join(f"def test_{n}():\n    assert add({n}, 1) == {n + 1}\n" for n in range(3))
    calc.with_name("test_calc.py").write_text(f"from calc import add\n{cases}")
    result = team(FIXED).solve(check="python -m pytest -q")
    assert [name in result.reason for name in result.verdict.fixed] == [True, False, False]
    assert "2 more" in result.reason and "::test_2" in to_markdown(memo_of(result)).replace("\\", "")


def test_an_examiners_line_for_each_part_stays_a_line(calc, team):
    approval = {"verdict": "approve", "summary": "Sums: done.\n\nTests: not gamed."}
    blocks = memo_of(team(returning(3), examiner=[approval]).solve()).blocks
    assert Paragraph("Sums: done.") in blocks and Paragraph("Tests: not gamed.") in blocks


def test_a_long_lock_file_does_not_push_the_code_out_of_the_report(calc, team):
    calc.with_name("Cargo.lock").write_text("")
    result = team(FIXED).solve(fix="seq 500 > Cargo.lock")
    assert result.patch.index("+500") < result.patch.index("a + b")
    assert "a + b" in to_markdown(memo_of(result))
