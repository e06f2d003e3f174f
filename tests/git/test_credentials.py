"""A credential that only lies near a change stays out of the patch, and so out of the record."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from accord.config.home import data_dir
from accord.git.applying import apply_patch
from accord.solve.project import Project
from tests.support.attempts import BROKEN, FIXED, attempt
from tests.support.shell import git, repository

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
SECRET = f'TOKEN = "{TOKEN}"\n'


def test_it_is_in_neither_the_result_nor_the_ledger():
    root = repository(Path.cwd(), {"calc.py": SECRET + BROKEN, "far.py": SECRET + "\n" * 5})
    edits = {"calc.py": SECRET + FIXED, "far.py": SECRET + "\n" * 5 + "x = 1\n"}
    result = attempt(edits, check="grep -q 'a + b' calc.py")
    assert result.applied and (root / "calc.py").read_text() == SECRET + FIXED
    assert TOKEN not in result.model_dump_json() and accord.verify(result.run_id).verified
    ledger = b"".join(file.read_bytes() for file in data_dir().rglob("ledger.sqlite*"))
    assert b"a + b" in ledger and TOKEN.encode() not in ledger


async def patch_to(root, text):
    project = Project("run", root, None)
    project.take_snapshot()
    ((await project.open("")) / "file").write_text(text)
    patch = await project.collect()
    project.close(keep_snapshot=False)
    return patch


@settings(max_examples=40, deadline=None)
@given(st.lists(st.sampled_from("ss  -+"), max_size=12), st.booleans())
async def test_git_still_applies_the_patch(tmp_path_factory, signs, final_newline):
    lines = [(sign, SECRET if sign == "s" else f"line {n}\n") for n, sign in enumerate(signs)]
    old, new = ("".join(line for sign, line in lines if sign != other) for other in "+-")
    old, new = (text if final_newline else text.rstrip() for text in (old, new))
    root = tmp_path_factory.mktemp("tree")
    (root / "file").write_text(old)
    patch = await patch_to(root, new)
    (root / "patch").write_text(patch)
    git(root, "apply", "--allow-empty", "patch")
    assert (root / "file").read_text() == new
    needed = not final_newline or any(pair in "".join(signs) for pair in ("-s", "+s"))
    assert needed or TOKEN not in patch


async def test_a_patch_that_fits_both_ways_is_not_taken_for_applied():
    root = repository(Path.cwd(), {"file": f"{SECRET}bad\nend\n"})
    patch = await patch_to(root, f"{SECRET}end\n")
    (root / "file").write_text(f"mine\n{SECRET}bad\nend\n")
    assert apply_patch(root, patch, merge=True).conflicts == ["file"]
