from itertools import product

import pytest

from accord.domain.blocking import why_advisory
from accord.git.change import FileChange, Hunk
from accord.review.results import SEATS, Citation, Comment, Confirmation, Defect, SeatVerdict
from accord.review.verdict.citations import Place, in_diff, in_text, known_path
from accord.review.verdict.findings import admit, confirm, merge, name_families, needs_confirmation, ordered
from accord.review.verdict.table import counted, review_exit, table
from tests.support.reviews import comment, defect, ruling
from tests.support.shell import shared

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


def raised(seat="quality", verdict="reject", fault=None, **fields):
    item = Defect(**defect(**fields))
    return admit(seat, verdict, item, Place(file=item.file, line=item.line, fault=fault), TERMS)


def verdicts_of(part, *verdicts):
    return [
        SeatVerdict(seat=seat, part=part, worker="w", verdict=verdict, counted=verdict, summary="")
        for seat, verdict in zip(SEATS, verdicts, strict=True)
    ]


def test_the_rows_are_those_of_the_reference():
    section = shared("reference/sshx.md").read_text().split("## 7.")[1].split("\n\n")[0]
    assert section.splitlines()[3:] == [f"| {row} | `{exit}` |" for row, (_, exit) in ROWS.items()]


def test_every_triple_of_verdicts_meets_exactly_its_row():
    for verdicts in product(VERDICTS, repeat=3):
        assert table(verdicts) == expected(verdicts)


def test_every_triple_with_every_pattern_of_downgrades():
    for said, grounded in product(product(VERDICTS, repeat=3), product((True, False), repeat=3)):
        seats = list(zip(SEATS, said, grounded, strict=True))
        findings = merge(raised(seat, v, goal_term="G1" if ok else "none") for seat, v, ok in seats)
        after = [counted(seat, verdict, findings) for seat, verdict, _ in seats]
        assert after == ["comment" if v == "reject" and not ok else v for _, v, ok in seats]
        assert review_exit(verdicts_of(1, *after), findings) == expected(after)


def test_a_split_change_gets_the_worst_exit_of_its_parts():
    worst_first = [ROWS[row][1] for row in ("One or more `reject`", "Three `comment`")] + [table(["approve"])]
    for first, second in product(product(VERDICTS, repeat=3), repeat=2):
        worst = min(expected(first), expected(second), key=worst_first.index)
        assert review_exit(verdicts_of(1, *first) + verdicts_of(2, *second), []) == worst
    assert review_exit([], []) is None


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
    finding = raised(trigger_path="nonstandard-deliberate", recorded_occurrence=said)
    assert not finding.blocking and "no recorded occurrence" in finding.downgraded
    assert finding.problem == "A discount raises the price."


def test_evidence_may_begin_with_none():
    assert raised(evidence="None is returned where callers expect a list.").blocking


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
        (0, "return y", "line"),
        (999, "return y", "line"),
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


def test_one_defect_in_two_wordings_is_one_finding_and_needs_no_confirmation():
    other = raised("tests", problem="Customers pay more.", mechanism_family="wrong operator")
    (finding,) = merge([raised(), other])
    assert finding.seats == ["quality", "tests"] and finding.echoes[0].problem == "Customers pay more."
    assert not needs_confirmation(finding)


def test_a_downgraded_duplicate_does_not_stand_in_for_a_confirmation():
    (finding,) = merge([raised("tests", goal_term="none"), raised()])
    assert finding.blocking and needs_confirmation(finding)
    assert finding.echoes[0].downgraded == "it names no goal term"


def test_different_points_stay_apart():
    advice = Comment(**comment(problem="Round to cents."))
    points = [
        raised(),
        raised(problem="It overflows.", mechanism_family="overflow"),
        raised("tests", line=40),
        raised("tests", file="b.py"),
        admit("architecture", "approve", advice, Place(file="cart.py", line=4), TERMS),
    ]
    assert len(merge(points)) == 5
    assert len(merge([raised(), raised()])) == 1


@pytest.mark.parametrize(
    ("said", "fault", "blocks"),
    [
        (ruling("upheld"), None, True),
        (ruling("refuted"), None, False),
        (ruling("refuted", evidence=""), None, True),
        (ruling("refuted"), "the quotation is not in the cited file", True),
    ],
)
def test_only_a_refutation_with_evidence_downgrades(said, fault, blocks):
    finding = raised()
    confirm(finding, Confirmation(**said), Place(file="cart.py", line=2, fault=fault))
    assert finding.blocking == blocks and bool(finding.downgraded) != blocks


def test_blocking_findings_come_first_in_the_order_of_the_terms():
    listed = ordered([raised(goal_term="none"), raised(goal_term="C1"), raised(line=9)], TERMS)
    assert [(f.id, f.term) for f in listed] == [("F1", "G1"), ("F2", "C1"), ("F3", "none")]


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
