"""The copy holds the tree as it is, and a patch of any kind of file comes back whole."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from accord.git.applying import apply_patch
from accord.solve.project import Project
from tests.support.attempts import attempt, briefs, changed_since, state_of, worker
from tests.support.shell import git, repository, write_files

DONE = "test -f done"


def contents(folder):
    files = state_of(folder).items()
    return {path: (mode & 0o170100, data) for path, (mode, _, data) in files if ".git" not in path.split("/")}


def test_the_copy_has_every_uncommitted_change_and_the_users_repository_is_only_read(tmp_path):
    root = repository(Path.cwd(), dict.fromkeys(["staged", "unstaged", "deleted", "stashed"], "old\n"))
    write_files(root, {"stashed": "new\n"})
    git(root, "stash")
    write_files(root, {"staged": "new\n", "unstaged": "new\n", "deep/untracked": "new\n"})
    git(root, "add", "staged")
    (root / "deleted").unlink()
    (root / "out/logs").mkdir(parents=True)
    before, expected = state_of(root), contents(root)
    uses_git = "git add -A; git commit -qm mine; git branch b; git tag t; git config a.b c; git gc -q"
    result = attempt(then=f"cp -a . {tmp_path}/seen; touch done; {uses_git}", check=f"{DONE} -a -d out/logs")
    assert contents(tmp_path / "seen") == expected
    assert result.applied and changed_since(before, root) == {"done"}


EDITS = r"""
printf '\000\377\001' > image.bin; printf '\000new' > 'new dir/é.bin'
mv 'old name.txt' 'new dir/nouveau né.txt'; rm gone/only; : > empty
chmod +x plain.sh; chmod -x tool.sh; printf '#!/bin/sh\n' > made.sh; chmod +x made.sh
printf 'one\r\nTWO\r\n' > dos.txt; printf 'caf\351!\n' > latin.txt; printf 'still no end' > no-end
printf '$Id$ x\n' > ident.c; echo x >> 'quo"te\d'; echo x > "$(printf 'line\nbreak')"; echo x > ./-rf
echo x > "$(printf 'bad\377name')"; echo 'diff --git a/x b/x' >> notes.diff
rm was-file; mkdir was-file; echo x > was-file/in; rm -r was-folder; echo x > was-folder
ln -sfn dos.txt link; rm becomes-link; ln -s empty becomes-link; touch done
"""


def test_every_kind_of_file(tmp_path):
    names = ["old name.txt", "gone/only", "plain.sh", "tool.sh", 'quo"te\\d', "was-file", "was-folder/in"]
    files = dict.fromkeys([*names, "becomes-link", "new dir/kept", "notes.diff", "ident.c"], "text\n")
    files |= {
        "image.bin": b"\0\1",
        "dos.txt": b"one\r\ntwo\r\n",
        "latin.txt": b"caf\xe9\n",
        "no-end": "no end",
    }
    root = repository(Path.cwd(), files | {".gitattributes": "* text=auto\n*.c ident\n*.txt -diff\n"})
    git(root, "config", "core.autocrlf", "true")
    (root / "tool.sh").chmod(0o755)
    (root / "link").symlink_to("plain.sh")
    before = contents(root)
    result = attempt(then=f"{EDITS}\ncp -a . {tmp_path}/left", check=DONE)
    assert not result.applied and accord.apply().applied  # no examiner can read its binary files
    assert contents(root) == contents(tmp_path / "left") and not (root / "gone").exists()
    assert accord.undo().undone and contents(root) == before


def test_a_submodule_is_copied_and_patched(tmp_path):
    library = repository(tmp_path / "library", {"lib.txt": "broken\n"})
    root = repository(Path.cwd(), {"app": ""})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/lib")
    write_files(root, {"vendor/lib/untracked": ""})
    before = state_of(root)
    result = attempt(
        {"vendor/lib/lib.txt": "fixed\n"}, check="cd vendor/lib; grep fixed lib.txt && cat untracked"
    )
    assert result.applied and changed_since(before, root) == {"vendor/lib/lib.txt"}


def test_a_start_from_a_subfolder_of_a_repository_with_no_commit(monkeypatch):
    root = Path.cwd() / "mon projet é"
    write_files(root, {"pkg/here": "", "shared": "broken\n"})
    git(root, "init", "-q")
    monkeypatch.chdir(root / "pkg")
    assert attempt({"shared": "fixed\n"}, check="test -f here && grep fixed ../shared").applied
    assert (root / "shared").read_text() == "fixed\n"


def test_a_linked_worktree(tmp_path):
    main = repository(tmp_path / "main", {"a": ""})
    git(main, "worktree", "add", "-q", Path.cwd())
    before = state_of(main)
    assert attempt({"done": ""}, "git commit -qam x --allow-empty", check=DONE).applied
    assert state_of(main) == before


def test_secret_files_reach_the_check_alone_and_its_output_is_screened(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-in-the-environment")
    root = repository(Path.cwd(), {".gitignore": ".env\nlocal.py\n", "certs/tracked.pem": "pem-material\n"})
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    write_files(
        root, {".env": "DB=plum-tree-9\nOPENAI_API_KEY=dummy-in-a-file\n", "local.py": f"T = '{token}'\n"}
    )
    (tmp_path / "outside").write_text("private")
    (root / "link").symlink_to(tmp_path / "outside")
    spec = worker(then=f"cp -a . {tmp_path}/seen; git log -p > {tmp_path}/seen/log; echo x >> a")
    shows = f"(cat .env certs/* local.py link; env) > {tmp_path}/given; cat .env certs/* local.py; false"
    result = attempt(check=shows, workers=[spec], max_calls=2, allow_paths=[tmp_path])
    given_to_check = (tmp_path / "given").read_text()
    assert all(text in given_to_check for text in ("plum-tree-9", "pem-material", token, "private"))
    assert "dummy-in" not in given_to_check and "DB=[redacted]" in briefs(spec)
    assert set(contents(tmp_path / "seen")) == {".gitignore", "log", "a"}
    told = briefs(spec) + result.model_dump_json() + (tmp_path / "seen/log").read_text()
    assert not any(text in told for text in ("plum-tree-9", "pem-material", token))


def test_a_link_in_place_of_a_folder_cannot_have_a_reset_delete_the_users_files():
    root = repository(Path.cwd(), {"web/app.js": "", ".gitignore": "node_modules\n.env\n"})
    write_files(root, {"web/node_modules/a/index.js": "a", "web/.env": "A=1"})
    before = state_of(root)
    assert attempt(then=f"rm -r web; ln -s {root}/web web", check="false", max_calls=2).attempts
    assert state_of(root) == before


def test_caches_and_installed_packages_stay_out_of_a_patch():
    repository(Path.cwd(), {"a": ""})
    litter = ["__pycache__/a.pyc", "node_modules/a/i.js", "env/pyvenv.cfg", "env/lib/a.py", ".pytest_cache/v"]
    result = attempt(dict.fromkeys([*litter, "done"], ""), check=DONE)
    assert result.patch.count("diff --git") == 1


def test_a_patch_over_the_limit_fails_its_attempt():
    repository(Path.cwd(), {"a": ""})
    result = attempt(then="yes 'some generated line' | head -c 22000000 > done", check=DONE)
    assert "over the limit of 20 MB" in result.attempts[0].check.reason


@pytest.mark.parametrize("users", [{"a": "mine\n"}, {"new/done": "mine\n"}, {"new": "a file\n"}])
def test_nothing_is_applied_over_what_the_user_did_meanwhile(users, tmp_path):
    root = repository(Path.cwd(), {"a": "old\n", "b": "old\n"})
    write_files(tmp_path, users)
    edits = {"a": "new\n", "b": "new\n", "new/done": ""}
    result = attempt(edits, f"cp -R {tmp_path}/. {root}", check="test -f new/done")
    assert (result.status, result.applied, len(result.conflicts)) == ("needs_human", False, 1)
    assert all((root / name).read_text() == text for name, text in (users | {"b": "old\n"}).items())


TREES = st.dictionaries(
    st.sampled_from(["a", "b c", "d/é", "d/e/f", '"g', "h\t"]),
    st.lists(st.sampled_from([b"x\n", b"y\r\n", b"\r", b"\0", b"\xff", b"-- ", b"\\", b"\n"])).map(b"".join),
)


@settings(max_examples=10)
@given(TREES, TREES)
async def test_a_patch_turns_any_tree_into_any_other_and_may_be_applied_twice(tmp_path_factory, old, new):
    root = tmp_path_factory.mktemp("tree")
    write_files(root, old)
    project = Project("any", root, None)
    project.take_snapshot()
    copy = await project.open("")
    for name in old:
        (copy / name).unlink()
    write_files(copy, new)
    patch, expected = await project.collect(), contents(copy)
    assert contents(await Project("any", root, None).open(patch)) == expected
    assert apply_patch(root, patch).applied and contents(root) == expected
    assert apply_patch(root, patch).already
    project.close(keep_snapshot=False)


async def test_an_edit_of_the_same_size_within_the_second_is_seen_each_time():
    project = Project("run", repository(Path.cwd(), {"a": "0\n", "b": "0\n"}), None)
    project.take_snapshot()
    for number in range(1, 6):
        copy = await project.open("")
        assert await project.collect() == ""
        (copy / "a").write_text(f"{number}\n")
        assert f"-0\n+{number}\n" in await project.collect()
    project.close(keep_snapshot=False)
