"""Later reviews of one branch, rulings and replies."""

import json

import pytest

import accord
from accord.domain.errors import Refused
from tests.support import shell
from tests.support.reviews import AFTER, BEFORE, FIX, SCRIPT, comment, opinion, ruling, sees_the_bug
from tests.support.shell import git, write_files

BUG = "4 +    return sum(prices) * (1 + discount)"


@pytest.fixture
def push(repo):
    git(repo, "checkout", "-qb", "topic")

    def commit(files):
        write_files(repo, files)
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Work")
        return "main...topic"

    commit({"notes.py": "def note():\n    return 1\n"})
    return commit


def states(result):
    return [(finding.id, finding.state) for finding in (*result.findings, *result.fixed)]


@pytest.mark.parametrize(
    "replies",
    [
        {"tests": opinion(comments=[comment()])},
        {"quality": sees_the_bug()},
        {"quality": sees_the_bug(), "confirmer": ruling("cannot_tell")},
        {"quality": sees_the_bug(), "confirmer": ruling("refuted")},
        dict.fromkeys(("architecture", "quality", "tests"), opinion("comment")),
    ],
)
def test_an_unchanged_head_costs_no_call_and_ends_alike(push, seated, replies):
    server = seated(**replies)
    first, again = server.review("main...topic"), server.review("main...HEAD")
    assert (again.calls, again.status, again.earlier) == (0, first.status, first.run_id)
    assert (
        states(again) == [("F1", "open")] and again.reviewed == first.reviewed and accord.verify().recomputed
    )
    assert server.review("main...topic", fresh=True).calls == first.calls


def test_a_finding_keeps_its_id_until_it_is_fixed_and_no_id_is_used_twice(push, seated):
    server = seated(quality=sees_the_bug())
    assert states(server.review("main...topic")) == [("F1", "new")]
    elsewhere = server.review(push({"notes.py": "def note():\n    return 2\n"}))
    assert (elsewhere.status, elsewhere.calls, elsewhere.reused) == ("blocked", 3, ["cart.py"])
    assert states(elsewhere) == [("F1", "open")] and BUG not in server.requests[-1].prompt
    moved = server.review(push({"cart.py": f"import math\n{AFTER}"}))
    assert states(moved) == [("F1", "open")] and moved.findings[0].line == 5
    fixed = server.review(push({"cart.py": f"import math\n{BEFORE}"}))
    assert (fixed.status, states(fixed)) == ("done", [("F1", "fixed")]) and accord.verify().recomputed
    assert states(server.review(push({"cart.py": AFTER}))) == [("F2", "new")]


@pytest.mark.parametrize(
    ("said", "state", "status"),
    [("upheld", "open", "blocked"), ("cannot_tell", "open", "blocked"), ("refuted", "fixed", "done")],
)
def test_seats_that_miss_an_open_finding_do_not_close_it(push, seated, said, state, status):
    seated(quality=sees_the_bug()).review("main...topic")
    result = seated(confirmer=ruling(said)).review(push({"cart.py": f"import math\n{AFTER}"}))
    assert (states(result), result.status) == ([("F1", state)], status)


def test_a_script_says_when_its_finding_is_fixed(push, seated):
    seated(quality=sees_the_bug(reproduction=SCRIPT, fix=FIX)).review("main...topic", check="true")
    server = seated()
    reworded = server.review(push({"cart.py": AFTER.replace("1 + discount", "discount + 1")}), check="true")
    assert (reworded.status, states(reworded), reworded.patch) == ("blocked", [("F1", "open")], None)
    guarded = AFTER.replace("    if not prices:\n        return 0", "    discount = -discount")
    assert states(server.review(push({"cart.py": guarded}), check="true")) == [("F1", "fixed")]


def test_a_push_to_one_of_fifty_files_costs_a_fifth_at_most(push, seated):
    def module(n, step=1):
        return "".join(f"def f{n}_{k}(value):\n    return value + {step}\n\n\n" for k in range(10))

    server = seated()
    first = server.review(push({f"m{n}.py": module(n) for n in range(48)}))
    second = server.review(push({"m7.py": module(7, 2)}))
    assert (
        len(second.reviewed) == len(second.reused) + 1 == 50 and second.input_tokens * 5 <= first.input_tokens
    )


def test_a_file_that_uses_what_the_push_or_the_base_changed_is_read_again(push, repo, seated):
    server = seated()
    server.review(push({"user.py": "from notes import note\n\nnote()\n", "tax.py": "print(rate())\n"}))
    assert server.review(push({"notes.py": "def note():\n    return None\n"})).reused == ["cart.py", "tax.py"]
    git(repo, "checkout", "-q", "main")
    push({"rates.py": "def rate():\n    return 2\n"})
    git(repo, "rebase", "-q", "main", "topic")
    assert server.review("main...topic").reused == ["cart.py", "notes.py", "user.py"]


def test_a_pass_holds_only_on_its_own_terms_and_its_own_branch(push, repo, seated):
    server = seated()
    accord.review("main...topic", mock=True)
    other_terms = ({}, {"goal": "Be fast"}, {"check": "true"}, {"workers": [server.spec("m2")]})
    assert [server.review("main...topic", **terms).calls for terms in other_terms] == [3] * 4
    git(repo, "checkout", "-qb", "other")
    assert server.review("main...other").earlier is None


def test_an_unfinished_review_or_one_of_another_key_is_no_earlier_pass(push, seated, home):
    server = seated()
    assert server.review("main...topic", max_calls=1).resumable and server.review("main...topic").calls == 3
    next(home.rglob("signing.key")).unlink()
    assert server.review("main...topic").calls == 3


def test_a_dismissal_holds_until_that_code_changes(push, seated):
    server = seated(quality=sees_the_bug(), tests=sees_the_bug(), architecture=sees_the_bug())
    first = server.review("main...topic")
    assert (
        shell.accord("dismiss", first.run_id, "f1", "--note", "It is a surcharge.", "--by", "Ana").code == 0
    )
    assert accord.show(first.run_id).status == "blocked" and "surcharge" in accord.show(first.run_id).notes[0]
    again = server.review("main...topic")
    assert (again.status, again.calls, again.findings[0].dismissal.by) == ("done", 0, "Ana")
    nearby = server.review(push({"cart.py": f"import math\n{AFTER}".replace("no prices", "empty")}))
    assert (nearby.status, states(nearby)) == ("done", [("F1", "dismissed")]) and accord.verify().recomputed
    changed = server.review(push({"cart.py": AFTER.replace("return 0", "return None")}))
    assert (changed.status, states(changed)) == ("blocked", [("F2", "new")])


def test_a_dismissal_covers_no_other_defect_on_that_line(push, seated):
    accord.dismiss(seated(quality=sees_the_bug()).review("main...topic").run_id, "F1", note="Meant.")
    other = seated(quality=sees_the_bug(problem="Floats lose cents.", mechanism_family="rounding"))
    assert states(other.review("main...topic")) == [("F2", "new"), ("F1", "dismissed")]


def test_a_dismissal_on_the_working_tree_follows_the_code_into_a_range(repo, seated):
    git(repo, "checkout", "-qb", "topic")
    git(repo, "commit", "-qm", "Other work", "--allow-empty")
    write_files(repo, {"x.py": "x = 1\n"})
    git(repo, "add", "x.py")
    git(repo, "commit", "-qm", "More")
    server = seated(quality=sees_the_bug())
    accord.dismiss(server.review().run_id, "F1", note="Meant.")
    git(repo, "commit", "-qam", "Flip")
    for _ in range(2):
        assert states(server.review("main...topic")) == [("F1", "dismissed")]


def test_a_person_can_clear_an_unread_file_until_it_changes(push, seated):
    server = seated()
    first = server.review(push({"lib.so": bytes(200)}))
    accord.dismiss("last", first.questions[0].id, note="I built it.")
    assert server.review(push({"notes.py": "x = 1\n"})).status == "done"
    assert server.review(push({"lib.so": bytes(201)})).status == "needs_human"


def test_a_change_with_nothing_to_read_has_a_way_on(seated, repo):
    write_files(repo, {"cart.py": BEFORE, "logo.png": bytes(200)})
    first = seated().review()
    assert (first.status, first.exit) == ("needs_human", None) and "dismiss" in first.next_command
    accord.dismiss("last", "F1", note="A picture.")
    assert seated().review().status == "done"


@pytest.mark.parametrize(("finding", "note", "words"), [("F9", "No.", "It has: F1"), ("F1", " ", "--note")])
def test_a_bad_dismissal_is_refused(repo, seated, finding, note, words):
    with pytest.raises(Refused, match=words):
        accord.dismiss(seated(quality=sees_the_bug()).review().run_id, finding, note=note)


def test_memory_in_a_file_serves_another_machine_and_never_comes_from_the_change(
    push, seated, tmp_path, monkeypatch
):
    server, file = seated(quality=sees_the_bug()), tmp_path / "memory.json"
    server.review("main...topic", memory=file)
    monkeypatch.setenv("ACCORD_HOME", str(tmp_path / "other"))
    again = server.review("main...topic", memory=file)
    assert (again.calls, states(again)) == (0, [("F1", "open")])
    with pytest.raises(Refused, match="outside the repository"):
        server.review("main...topic", memory="memory.json")
    file.write_text(json.dumps(["not", "memory"]))
    with pytest.raises(Refused, match="not a review's memory"):
        server.review("main...topic", memory=file)


@pytest.mark.parametrize(
    ("said", "status"), [("refuted", "done"), ("upheld", "blocked"), ("cannot_tell", "blocked")]
)
def test_a_challenge_costs_one_call_to_the_confirmer_and_its_ruling_is_remembered(repo, seated, said, status):
    server = seated(quality=sees_the_bug(), tests=sees_the_bug(), confirmer=ruling(said))
    first = server.review(check="true")
    second = accord.reply(first.run_id, "F1: callers pass a negative number.")
    assert (second.status, second.calls, second.parent) == (
        status,
        1,
        first.run_id,
    ) and accord.verify().recomputed
    assert server.requests[-1].seat == "confirmer" and "a negative number" in server.requests[-1].prompt
    again = server.review(check="true")
    assert (again.status, again.calls) == (status, 0)


def test_other_words_go_to_the_seats(repo, seated):
    reply = lambda ask: opinion("approve" if "a surcharge" in ask.prompt else "comment")  # noqa: E731
    first = seated(architecture=reply, quality=reply, tests=reply).review()
    assert (first.status, accord.reply(first.run_id, "It is a surcharge.").status) == ("needs_human", "done")


def test_no_model_overrules_a_failing_check(repo, seated):
    with pytest.raises(Refused, match="accord dismiss"):
        accord.reply(seated().review(check=SCRIPT).run_id, "F1 is flaky.")


def test_a_challenge_to_a_finding_that_does_not_exist_is_refused(repo, seated):
    with pytest.raises(Refused, match="no finding F99"):
        accord.reply(seated().review(check=SCRIPT).run_id, "F99 is wrong.")
