from itertools import combinations_with_replacement, product

import pytest

from accord.domain.blocking import why_advisory
from accord.git.change import FileChange, Hunk
from accord.review.replies import Citation, Comment, Confirmation, Defect
from accord.review.results import SEATS
from accord.review.verdict import reach
from accord.review.verdict.causes import merge, name_families
from accord.review.verdict.citations import Place, in_diff, in_text, known_path
from accord.review.verdict.findings import admit, block, confirm, is_agreed, ordered
from accord.review.verdict.table import table
from tests.support.reviews import comment, defect, opinion, ruling
from tests.support.shell import git, shared, write_files

VERDICTS = ("approve", "comment", "reject")
TERMS = ("G1", "C1")
ROWS = {
    "One or more `reject`": (lambda v: "reject" in v, "fix"),
    "No `reject`, one or more `approve`": (
        lambda v: "reject" not in v and "approve" in v,
        "done with advisory surfaced",
    ),
    "Three `comment`": (
        lambda v: v.count("comment") == 3,
        "explicit user decision or another bounded review pass",
    ),
}


def expected(verdicts):
    (exit,) = [exit for holds, exit in ROWS.values() if holds(verdicts)]
    return exit


def raised(seat="quality", fault=None, **fields):
    item = Defect(**defect(**fields))
    return admit(seat, item, Place(file=item.file, line=item.line, fault=fault), TERMS)


def test_the_rows_are_those_of_the_reference():
    section = shared("reference/sshx.md").read_text().split("## 7.")[1].split("\n\n")[0]
    assert section.splitlines()[3:] == [f"| {row} | `{exit}` |" for row, (_, exit) in ROWS.items()]


def test_every_triple_of_verdicts_meets_exactly_its_row():
    for verdicts in product(VERDICTS, repeat=3):
        assert table(verdicts) == expected(verdicts)


@pytest.mark.slow
def test_a_whole_review_ends_as_the_table_says(repo, seated):
    for verdicts in combinations_with_replacement(VERDICTS, 3):
        replies = [opinion(verdict, *[defect()] * (verdict == "reject")) for verdict in verdicts]
        git(repo, "checkout", "-qb", "-".join(verdicts))
        assert seated(**dict(zip(SEATS, replies, strict=True))).review().exit == expected(verdicts)


def test_approval_of_one_part_says_nothing_of_another(repo, seated):
    def reply(ask):
        return opinion("comment" if "1 + discount" in ask.prompt else "approve")

    write_files(repo, {"big.py": "value = 1\n" * 220})
    result = seated(**dict.fromkeys(SEATS, reply)).review(part_chars=4200)
    assert result.status == "needs_human" and [finding.files for finding in result.questions] == [["cart.py"]]


def test_every_combination_of_grounds():
    paths = ("ordinary-operation", "nonstandard-deliberate", "malicious")
    cases = product(("G1", "none"), ("seen", " "), ("untrusted", "trusted"), paths, ("none", "incident 12"))
    for term, evidence, actor, path, occurrence in cases:
        authority = term == "G1" and evidence == "seen"
        triggered = path == "ordinary-operation" or occurrence != "none"
        eligible = (path, actor) != ("malicious", "trusted")
        fields = {"trigger_actor": actor, "trigger_path": path, "recorded_occurrence": occurrence}
        grounds = Defect(**defect(goal_term=term, evidence=evidence, **fields))
        assert (why_advisory(grounds, TERMS) is None) == (authority and triggered and eligible)


@pytest.mark.parametrize(
    "said", ["", "None.", "N/A", "(none)", "none known", "None, but it could happen", "-"]
)
def test_other_ways_to_say_none_are_no_occurrence(said):
    finding = raised(trigger_actor="trusted", trigger_path="nonstandard-deliberate", recorded_occurrence=said)
    assert not finding.blocking and "no recorded occurrence" in finding.downgraded
    assert finding.problem == "A discount raises the price."


def test_evidence_may_begin_with_none():
    assert not raised(evidence="None is returned where callers expect a list.").downgraded


FILE = FileChange(
    path="a.py",
    hunks=[
        Hunk(start=10, body=" def f(x):\n-    check(x)\n+    y = g(x,\n+          1)\n     return y\n z = 1")
    ],
)


@pytest.mark.parametrize(
    ("line", "quote", "found"),
    [
        (11, "y = g(x,", 11),
        (13, "y = g(x,", 11),
        (11, "y = g(x, 1)", 11),
        (11, "check(x)", 11),
        (11, "11 +    y = g(x,\n12 +          1)", 11),
        (11, "-    check(x)\n+    y = g(x,", 11),
        (13, "`return y`", 13),
        (13, "```python\nreturn y\n```", 13),
        (10, "def f(x): ... return y", 10),
        (14, "1", 14),
        (0, "return y", 13),
        (999, "return y", 13),
    ],
)
def test_a_true_quotation_is_found_however_it_is_wrapped(line, quote, found):
    assert in_diff(Citation(file="a.py", line=line, quote=quote), FILE) == Place(file="a.py", line=found)


@pytest.mark.parametrize(
    ("line", "quote", "fault"),
    [
        (11, "y = h(x,", "quotation"),
        (11, "", "quotation"),
        (11, " ... ", "quotation"),
        (11, "def f(x): ... raise", "quotation"),
    ],
)
def test_a_false_citation_names_its_fault(line, quote, fault):
    assert fault in in_diff(Citation(file="a.py", line=line, quote=quote), FILE).fault


def test_the_nearest_of_several_occurrences_is_meant():
    assert in_text(Citation(file="a", line=4, quote="x"), "a", "x\n\n\n\nx\n").line == 5


def test_paths_as_seats_spell_them():
    paths = {"src/a.py", "b/c.py"}
    assert {known_path(cited, paths) for cited in ("./src/a.py", "b/src/a.py", "`src/a.py:3`")} == {
        "src/a.py"
    }
    assert known_path("b/c.py", paths) == "b/c.py"
    assert known_path("../src/a.py", paths) is None
    assert known_path("/tmp/desk/shop/src/a.py", paths | {"a.py"}) == known_path("a.py", paths) == "src/a.py"
    assert known_path("a.py", paths | {"lib/a.py"}) is known_path("lib/a.py", paths) is None


def test_one_defect_in_two_like_wordings_is_agreed():
    other = raised("tests", line=3, problem="The price grows with the discount, so customers pay more.")
    (finding,) = merge([raised(), other])
    assert is_agreed(finding) and finding.echoes[0].problem == other.problem


def test_neither_a_line_nor_a_kind_of_mistake_makes_an_agreement():
    assert len(merge([raised(), raised("tests", problem="Floats lose cents.")])) == 2


def test_a_report_with_a_slip_is_no_part_of_an_agreement():
    (finding,) = merge([raised("tests", goal_term="none"), raised()])
    assert not is_agreed(finding) and finding.echoes[0].downgraded == "it names no goal term"


def test_different_points_stay_apart():
    advice = Comment(**comment(problem="Round to cents."))
    points = [
        raised(),
        raised(problem="It overflows.", mechanism_family="overflow"),
        raised("tests", line=40),
        raised("tests", file="b.py"),
        admit("architecture", advice, Place(file="cart.py", line=4), TERMS),
    ]
    assert len(merge(points)) == 5
    assert len(merge([raised(), raised()])) == 1


def test_a_lone_finding_blocks_or_falls_only_by_a_ruling_with_evidence():
    rulings, faults = ("upheld", "refuted", "cannot_tell"), (None, "not there")
    for said, reason, fault, own_fault in product(rulings, ("Traced.", ""), faults, faults):
        finding, place = raised(fault=own_fault), Place(file="cart.py", line=2, fault=fault)
        confirm(finding, Confirmation(**ruling(said, evidence=reason)), place, TERMS)
        assert finding.blocking == bool(said == "upheld" and reason and not own_fault)
        assert (not finding.stands) == bool(said == "refuted" and reason and not fault)


def test_findings_are_ordered_by_their_evidence_and_then_by_the_terms():
    strengths = [
        ("claimed", "G1"),
        ("confirmed", "C1"),
        ("confirmed", "G1"),
        ("agreed", "C1"),
        ("reproduced", "C1"),
    ]
    findings = [raised(goal_term=term) for _, term in strengths]
    for finding, (strength, _) in zip(findings[1:], strengths[1:], strict=True):
        block(finding, strength)
    listed = ordered(findings, TERMS, issued=2)
    assert [(f.evidence, f.term) for f in listed] == strengths[::-1] and listed[0].id == "F3"


@pytest.mark.parametrize(
    ("heading", "body", "names"),
    [
        ("def total", "     a = 1\n+    b = 2", {"total"}),
        ("class Cart", "     def __init__(self):\n+        self.a = 1\n     def size(self):", {"Cart"}),
        ("", " func (c *Cart) Total() int {\n+\treturn 1\n }\n+const Rate = 2", {"Total", "Rate"}),
        ("", " export async function total(a) {\n-  return a\n }", {"total"}),
        ("", "   public static int total(int a) {\n+    if (a) {\n   }", {"total"}),
        ("", "+import os\n timeout: 3\n+retries: 4", {"a", "retries"}),
    ],
)
def test_a_changed_line_is_put_down_to_the_definition_that_holds_it(heading, body, names):
    assert (
        set(reach.definitions(FileChange(path="a.x", hunks=[Hunk(start=1, heading=heading, body=body)])))
        == names
    )


def test_a_family_keeps_its_id_through_rewording():
    earlier = [raised(), raised(file="b.py", mechanism_family="missing lock")]
    name_families(earlier, [])
    later = [
        raised(mechanism_family="arithmetic slip"),
        raised(file="c.py", mechanism_family="M2"),
        raised(file="d.py", mechanism_family="Lock-missing"),
        raised(file="e.py", mechanism_family="unclosed file"),
    ]
    name_families(later, earlier)
    assert [finding.family for finding in earlier + later] == ["M1", "M2", "M1", "M2", "M2", "M3"]
