"""Each way of naming a change, on real repositories."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accord import export
from accord.domain.errors import Refused
from accord.git import changes, overlay, tree_diffs
from accord.git.overlay import Overlay
from accord.git.store import scratch_store
from accord.review.start import review
from tests.support.reviews import AFTER, BEFORE
from tests.support.shell import accord, git, repository, write_files


def read(reader, *args, root=None):
    with scratch_store() as store:
        return reader(Overlay(store, root or Path.cwd()), *args).change


def statuses(change):
    return {file.path: file.status for file in change.files}


def shown(change):
    return [file.model_dump(exclude={"version"}) for file in change.files]


def commit(repo, message, files):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", message)


def test_the_working_tree_has_untracked_files_and_the_index_has_only_what_is_staged(repo):
    write_files(
        repo, {"staged.py": "a = 1\n", "new/untracked.py": "b = 1\n", ".gitignore": "*.log\n", "x.log": "."}
    )
    git(repo, "add", "staged.py")
    (repo / "main.py").rename(repo / "start.py")
    assert statuses(read(changes.read_index)) == {"staged.py": "added"}
    added = dict.fromkeys([".gitignore", "new/untracked.py", "staged.py"], "added")
    assert statuses(read(changes.read_working_tree)) == added | {"cart.py": "modified", "start.py": "renamed"}


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_a_repository_with_no_commit_and_its_first_commit(hashing):
    git(".", "init", "-q", f"--object-format={hashing}")
    write_files(Path.cwd(), {"a.py": "a = 1\n"})
    assert review(mock=True).reviewed == ["a.py"]
    commit(Path.cwd(), "First", {})
    assert review("HEAD", mock=True).reviewed == ["a.py"]


@pytest.fixture
def branched(repo):
    git(repo, "checkout", "-qb", "topic")
    commit(repo, "Flip the sign\n\nSigned-off-by: A Person <a@example.com>", {})
    commit(repo, "Add b", {"b.py": "b = 1\n"})
    git(repo, "checkout", "-q", "main")
    commit(repo, "Add c", {"c.py": "c = 3\n"})
    return repo


def test_commits_ranges_and_merges(branched):
    three = read(changes.read_commits, "main...topic")
    assert statuses(three) == {"b.py": "added", "cart.py": "modified"}
    assert three.purpose.split() == ["Flip", "the", "sign", "Add", "b"]
    assert statuses(read(changes.read_commits, "main..topic")) == statuses(three) | {"c.py": "deleted"}
    assert statuses(read(changes.read_commits, "topic")) == {"b.py": "added"}
    git(branched, "merge", "-q", "--no-edit", "topic")
    assert statuses(read(changes.read_commits, "HEAD")) == statuses(three)


def test_a_shallow_clone_is_reviewed_where_it_can_be_and_never_misread(branched, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", "-b", "topic", f"file://{branched}", "c")
    options = {"workspace": tmp_path / "c", "mock": True}
    for target in ("HEAD", "origin/main...HEAD", "HEAD~1..HEAD"):
        with pytest.raises(Refused, match="shallow"):
            review(target, **options)
    assert review("origin/main..HEAD", **options).reviewed == ["b.py", "c.py", "cart.py"]
    write_files(tmp_path / "c", {"d.py": "d = 1\n"})
    assert review(**options).reviewed == ["d.py"]
    git(tmp_path / "c", "fetch", "-q", "--deepen=1")
    assert review("HEAD", **options).reviewed == ["b.py"]


def test_a_linked_worktree_and_a_sparse_checkout(branched, tmp_path):
    commit(branched, "Far", {"far/away.py": "f = 1\n"})
    git(branched, "worktree", "add", "-q", "--detach", tmp_path / "w")
    git(tmp_path / "w", "sparse-checkout", "set", "near")
    write_files(tmp_path / "w", {"c.py": "c = 4\n"})
    assert review(workspace=tmp_path / "w", mock=True).reviewed == ["c.py"]


def test_odd_names_and_odd_changes(repo):
    commit(repo, "More", {"run.sh": "true\n", "becomes-link": "1\n", "becomes-dir": "2\n", "dir/f": "3\n"})
    odd = ["a b/c b/d.py", 'qu"ote\n.py', "naïve.py", "-flag", ":(glob)*", "empty"]
    write_files(repo, {name: "" if name == "empty" else f"# {n}\n" for n, name in enumerate(odd)})
    Path(os.fsdecode(b"caf\xe9.py")).write_bytes(b"# caf\xe9\n")
    (repo / "run.sh").chmod(0o755)
    for name in ("becomes-link", "becomes-dir", "dir/f"):
        (repo / name).unlink()
    (repo / "dir").rmdir()
    (repo / "becomes-link").symlink_to("cart.py")
    write_files(repo, {"becomes-dir/x": "inner\n", "dir": "outer\n"})
    others = ["caf\\xe9.py", "run.sh", "becomes-link", "becomes-dir", "becomes-dir/x", "dir", "dir/f"]
    assert sorted(review(mock=True).reviewed) == sorted(odd + others)
    files = {file.path: file for file in read(changes.read_working_tree).files}
    assert files["run.sh"].remark == "mode 100644 to 100755"
    assert [hunk.body for hunk in files["becomes-link"].hunks] == ["-1", "+cart.py"]


def test_converted_line_endings_are_no_change(repo):
    git(repo, "config", "core.autocrlf", "true")
    write_files(repo, {"cart.py": AFTER.replace("\n", "\r\n")})
    ((hunk,),) = (file.hunks for file in read(changes.read_working_tree).files)
    assert [row[0] for row in hunk.body.split("\n") if row[0] != " "] == ["-", "+"]


def test_what_cannot_be_reviewed_is_listed_with_its_reason(repo, monkeypatch):
    for module in (overlay, tree_diffs):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 100_000)
    repository(repo / "nested", {"n.py": "n = 1\n"})
    files = {"logo.png": bytes(range(256)), "app.min.js": "x;" * 6000, "uv.lock": "pinned\n" * 4000}
    write_files(
        repo, files | {"data.csv": "1,2\n" * 30_000, "node_modules/p/i.js": "i\n", "small.lock": "s\n"}
    )
    result = review(mock=True)
    reasons = {left.file: left.reason for left in result.not_reviewed}
    words = {"logo.png": "binary", "app.min.js": "line", "uv.lock": "lock file", "data.csv": "MB"}
    words |= {"node_modules/": "packages", "nested/": "repository"}
    assert reasons.keys() == words.keys() and all(words[name] in reasons[name] for name in words)
    assert result.reviewed == ["cart.py", "small.lock"] and "2 of 8" in result.reason
    assert sorted(finding.file for finding in result.questions) == ["app.min.js", "data.csv", "nested/"]


def test_a_file_hidden_by_a_new_ignore_rule_is_listed(repo):
    commit(repo, "Ignore logs", {".gitignore": "*.log\n"})
    write_files(repo, {".gitignore": "*.log\n*.pth\nout/\n", "a.log": "a", ":b.pth": "b", "out/c": "c"})
    assert [left.file for left in review(mock=True).not_reviewed] == [":b.pth", "out/"]


def test_in_a_pre_commit_hook_the_index_is_the_one_being_committed(repo, tmp_path):
    write_files(
        repo, {".git/hooks/pre-commit": f"#!/bin/sh\naccord review --staged --mock --json > {tmp_path}/r\n"}
    )
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    git(repo, "commit", "-qam", "Flip")
    assert json.loads((tmp_path / "r").read_text())["reviewed"] == ["cart.py"]


def test_a_partial_clone_that_lacks_the_change_says_so(branched, tmp_path):
    git(branched, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", f"file://{branched}", "c")
    with pytest.raises(Refused, match="partial clone"):
        review("main...origin/topic", workspace=tmp_path / "c", mock=True)
    assert review("HEAD", workspace=tmp_path / "c", mock=True).reviewed == ["c.py"]


def test_a_moved_submodule_is_shown_and_its_own_changes_are_listed(repo):
    inner = repository(repo / "lib", {"l.py": "l = 1\n"})
    commit(repo, "Add lib", {})
    commit(inner, "Move on", {"l.py": "l = 2\n"})
    assert [(file.path, "submodule" in file.remark) for file in read(changes.read_working_tree).files] == [
        ("lib", True)
    ]
    assert [left.file for left in review(mock=True).not_reviewed] == ["lib/"]


lines = st.lists(
    st.sampled_from(["a", "", "-- x", "++ y", "@@ -1 +1 @@", "diff --git a/f b/f", "\\ z", " "]), max_size=30
)


@settings(max_examples=25)
@given(lines, lines)
def test_each_numbered_line_is_that_line_of_the_new_file_in_a_tree_and_in_a_patch(tmp_path_factory, old, new):
    folder = repository(tmp_path_factory.mktemp("r"), {"f": "\n".join(old)})
    write_files(folder, {"f": "\n".join([*new, "end"])})
    by_git = read(changes.read_working_tree, root=folder)
    by_patch = changes.read_patch(None, git(folder, "diff", "-U8").encode()).change
    for (file,) in (by_git.files, by_patch.files):
        rows = [row for hunk in file.hunks for row in file.rows(hunk) if row.sign != "-"]
        assert rows[-1].text == "end" and all([*new, "end"][row.line - 1] == row.text for row in rows)


SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trimmed": lambda text: "\n".join(line.rstrip() for line in text.splitlines()).encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "padded": lambda text: (text.replace("cart.py\n", "cart.py  \n") + "\n   \n").encode(),
    "fenced": lambda text: f"```diff\n{text}```\n".encode(),
    "coloured": lambda text: text.replace("\n+", "\n\x1b[32m+").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_patch_reads_the_same_however_it_was_saved(repo, saved):
    write_files(repo, {"café menu.py": "price = '£5'\n"})
    git(repo, "add", "-A")
    text = git(repo, "diff", "--cached", "-U8")
    change = changes.read_patch(None, SAVED[saved](text)).change
    assert shown(change) == shown(read(changes.read_index)) and change.purpose == ""


def test_a_mailed_series_and_plain_diffs(branched, tmp_path):
    series = changes.read_patch(
        None, git(branched, "format-patch", "--stdout", "main..topic").encode()
    ).change
    assert statuses(series) == {"cart.py": "modified", "b.py": "added"} and series.purpose.startswith("Flip")
    for old, new in (
        ("old/src/a.py", "new/src/a.py"),
        ("src/a.py.orig", "src/a.py"),
        ("/dev/null", "src/a.py"),
    ):
        patch = f"--- {old}\t2024-01-01\n+++ {new}\t2024-01-02\n@@ -0,0 +1 @@\n+a = 1\n".encode()
        assert review(diff=patch, mock=True).reviewed == ["src/a.py"]


@pytest.mark.parametrize("applied", [True, False])
def test_a_patch_that_fits_is_checked_in_a_copy(repo, applied):
    patch = git(repo, "diff")
    write_files(repo, {"cart.py": AFTER if applied else BEFORE})
    ran = accord(
        "review", "--diff", "-", "--check", "grep '1 + discount' cart.py", "--mock", "--json", stdin=patch
    )
    assert ran.json["check"]["passed"] and (repo / "cart.py").read_text() == (AFTER if applied else BEFORE)


HEADER = b"--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"target": "nope"}, "not a commit"),
        ({"target": "--output=x"}, "not a commit"),
        ({"target": "fix.patch"}, "--diff"),
        ({"target": "HEAD..HEAD"}, "Nothing to review"),
        ({"staged": True}, "Nothing to review"),
        ({"target": "HEAD", "staged": True}, "one change"),
        ({"goal": " "}, "goal is empty"),
        ({"workspace": "/"}, "not in a git repository"),
        ({"diff": "missing.patch"}, "Cannot read"),
        ({"diff": b""}, "empty"),
        ({"diff": b"Dear team,\n"}, "not a unified diff"),
        ({"diff": b"--- a/x\n+++ b/x\n"}, "no change"),
        ({"diff": HEADER + b" a\n-b\n+c\n@@ ... @@\n+hidden\n"}, "line numbers"),
        ({"diff": HEADER + b" a\n"}, "shorter"),
        ({"diff": HEADER + b" a\n-b\n+c\n+hidden\n"}, "longer"),
        ({"diff": HEADER + b" a\n-b\n+c\n", "check": "true"}, "fits no repository"),
    ],
)
def test_bad_input_is_refused_with_its_cause(repo, arguments, words):
    with pytest.raises(Refused, match=words):
        review(mock=True, **arguments)


PREFIXES = [
    ["diff", "-p"],
    ["-c", "diff.mnemonicPrefix=true", "diff"],
    ["-c", "diff.noprefix=true", "-c", "diff.suppressBlankEmpty=true", "diff"],
    ["-c", "core.quotePath=false", "diff", "--src-prefix=base/", "--dst-prefix=change/"],
    ["diff", "--src-prefix=x/old one/", "--dst-prefix=y/old one/"],
    ["diff", "--src-prefix=old-", "--dst-prefix=new-"],
    ["diff", "--line-prefix=| ", "-U0"],
    ["diff", "--stat", "-p", "--color=always"],
]


@pytest.mark.parametrize("command", PREFIXES, ids=" ".join)
def test_a_patch_is_read_and_fits_whatever_its_prefixes(repo, command):
    commit(
        repo, "More", {"a/b c.py": "1\n\n2\n", "gone.py": "g\n", "run é.sh": "true\n", "l.txt": b"\xa35\n"}
    )
    write_files(repo, {"a/b c.py": "1\n\n3\n", "b/new one.py": "n\n", "empty file": "", "l.txt": b"\xa36\n"})
    write_files(repo, {"logo.png": bytes(range(256))})
    (repo / "gone.py").unlink()
    (repo / "main.py").rename(repo / "start here.py")
    (repo / "run é.sh").chmod(0o755)
    git(repo, "add", "-A")
    patch = subprocess.check_output(["git", *command, "--cached", "--binary"])
    staged = read(changes.read_index)
    git(repo, "reset", "-q", "--hard")
    assert read(changes.read_patch, patch).tree == staged.tree
    if "old" not in command[-2]:  # with no project at hand, nothing says where such a prefix ends
        alone = changes.read_patch(None, patch).change
        assert statuses(alone) == statuses(staged) and [left.file for left in alone.not_reviewed] == [
            "logo.png"
        ]
        assert "+£6" in str(alone.files)


def test_what_a_patch_only_names_is_not_passed_over():
    patch = (
        b"Submodule lib 1a2b3c4..5d6e7f8:\nBinary files a/x.so and x.so differ\n" + HEADER + b" a\n-b\n+c\n"
    )
    assert [finding.file for finding in review(diff=patch, mock=True).questions] == ["lib", "x.so"]


@pytest.fixture
def sealed(repo):
    git(repo, "config", "filter.seal.clean", "base64")
    git(repo, "config", "filter.strip.clean", "grep -v output")
    attributes = "*.txt filter=seal\n*.nb filter=strip\n"
    commit(repo, "Seal", {".gitattributes": attributes, "plan.txt": "The merger closes\n", "a.nb": "x = 1\n"})
    return repo


def test_a_filtered_file_is_changed_only_if_git_says_so_and_its_plain_text_stays_here(sealed, seated):
    os.utime("plan.txt", (1, 1))
    write_files(sealed, {"a.nb": "x = 2\noutput: merger\n"})
    server = seated()
    result = server.review()
    assert (result.status, result.reviewed, result.not_reviewed) == ("done", ["a.nb"], [])
    write_files(sealed, {"plan.txt": "The merger is off\n", "new.txt": "Another merger\n"})
    assert [finding.file for finding in server.review().questions] == ["new.txt", "plan.txt"]
    assert not any("merger" in request.prompt for request in server.requests)
    assert "merger" not in export()


def test_a_filter_that_fails_does_not_let_the_plain_text_through(sealed):
    git(sealed, "config", "filter.seal.clean", "false")
    os.utime("plan.txt", (1, 1))
    with pytest.raises(Refused, match="filter"):
        review(mock=True)
