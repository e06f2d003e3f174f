"""Which of a project's notes for agents a seat is quoted."""

from pathlib import Path

import pytest

from accord.engine.conventions import MOST_CHARS, conventions
from accord.git.snapshots import snapshot_tree
from accord.git.store import scratch_store
from tests.support.shell import repository

NESTED = {"AGENTS.md": "root rule", "api/AGENTS.md": "api rule", "web/.claude/CLAUDE.md": "web rule"}


def quoted_from(files, paths=(), links=()):
    for name, target in links:
        Path(name).symlink_to(target)
    root = repository(Path.cwd(), files)
    with scratch_store() as store:
        return conventions(store, snapshot_tree(store, root).tree, paths)


@pytest.mark.parametrize(
    ("paths", "rules"),
    [((), "root api web"), (["api/a.py"], "root api"), (["web/b.ts", "apis/c.py"], "root web")],
)
def test_a_nested_file_is_quoted_where_it_applies(paths, rules):
    text = quoted_from(NESTED, paths)
    assert [name for name in ("root", "api", "web") if f"{name} rule" in text] == rules.split()


def test_a_project_without_any_adds_nothing():
    assert quoted_from({"NOTAGENTS.md": "x", "AGENTS.md": " \n"}) == ""


def test_a_link_is_followed_once_and_never_to_a_secret_or_out_of_the_tree(tmp_path):
    (tmp_path / "private").write_text("outside")
    for folder in ("a", "b"):
        Path(folder).mkdir()
    links = [("CLAUDE.md", "AGENTS.md"), ("a/AGENTS.md", "../.env"), ("b/AGENTS.md", tmp_path / "private")]
    text = quoted_from({"AGENTS.md": "root rule", ".env": "MODE=hidden"}, links=links)
    assert (text.count("root rule"), "hidden" in text, "outside" in text) == (1, False, False)


def test_a_credential_is_masked_and_what_does_not_fit_is_named():
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    text = quoted_from({"AGENTS.md": f"Push with {token}", "big/AGENTS.md": "word " * MOST_CHARS})
    assert token not in text and "big/AGENTS.md" in text and len(text) < 2000
