"""A credential stays out of the record, whether it lies near a change or on a changed line."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from accord.config.home import data_dir
from accord.git.applying import apply_patch
from accord.record.seal import key_path
from accord.screening.encryption import decrypted, encrypted
from accord.solve.project import Project
from tests.screening.cases import PEM, R
from tests.support import shell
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


KEY = f"{PEM}\n" + "".join(f"{R}{n}\n" for n in range(12)) + "-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "value"),
    [
        ("conf.py", SECRET, "TOKEN = read()\n", TOKEN),
        ("conf.py", "x = 1\n", f"x = 2\n{SECRET}", TOKEN),
        ("key.txt", KEY, KEY.replace(f"{R}6\n", ""), R),
        ("key.txt", KEY, "gone\n", R),
    ],
    ids=["removed", "added", "inside a key", "a whole key"],
)
@pytest.mark.slow
def test_one_on_a_changed_line_is_encrypted_and_the_patch_goes_in_and_out(name, old, new, value):
    root = repository(Path.cwd(), {"calc.py": BROKEN, name: old})
    result = attempt({"calc.py": FIXED, name: new}, check="grep -q 'a + b' calc.py")
    assert result.applied and (root / name).read_text() == new
    ledger = b"".join(file.read_bytes() for file in data_dir().rglob("ledger.sqlite*"))
    assert value not in result.model_dump_json() + accord.export() and value.encode() not in ledger
    assert "encrypted:" not in accord.page_of(result).partition("<script")[0]
    accord.undo(result.run_id)
    assert (root / name).read_text() == old
    Path("patch").write_text(shell.accord("apply", result.run_id, "--print").out)
    git(root, "apply", "patch")
    assert (root / name).read_text() == new


async def test_a_file_that_is_not_utf8_hides_its_credential_too():
    root = repository(Path.cwd(), {"file": b"# \xa35\n" + SECRET.encode()})
    patch = await patch_to(root, "x = 1\n")
    assert decrypted(patch) != patch
    assert apply_patch(root, patch).applied and (root / "file").read_text() == "x = 1\n"


def test_only_its_own_key_decrypts_it_and_copied_ciphertext_stays_ciphertext():
    stored = encrypted(f"+{SECRET}")
    assert decrypted(encrypted(stored)) == stored
    key_path().unlink()
    with pytest.raises(accord.Refused, match="signing key"):
        decrypted(stored)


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
    (root / "patch").write_text(decrypted(patch))
    git(root, "apply", "--allow-empty", "patch")
    assert (root / "file").read_text() == new
    needed = not final_newline or any(pair in "".join(signs) for pair in ("-s", "+s"))
    assert TOKEN not in patch
    assert needed or decrypted(patch) == patch


async def test_a_patch_that_fits_both_ways_is_not_taken_for_applied():
    root = repository(Path.cwd(), {"file": f"{SECRET}bad\nend\n"})
    patch = await patch_to(root, f"{SECRET}end\n")
    (root / "file").write_text(f"mine\n{SECRET}bad\nend\n")
    assert apply_patch(root, patch, merge=True).conflicts == ["file"]
