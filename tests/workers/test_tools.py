import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.process.git import git
from accord.workers.files import FileRefused, Files
from accord.workers.tools import MAX_RESULT, Toolbox
from tests.support.shell import write_files

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def copy(tmp_path):
    hidden = ["outside.txt", "copy-2/a", "copy/.git/config", "copy/.env", "copy/lib/.git/HEAD"]
    write_files(tmp_path, dict.fromkeys(hidden, "private") | {"copy/app.py": "x = 1\n"})
    root = tmp_path / "copy"
    links = {
        "out": "..",
        "leak": "../outside.txt",
        "env": ".env",
        "meta": ".git",
        "new": "../new",
        "loop": "loop",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    return root


@pytest.fixture
def use(copy):
    return lambda name, **arguments: Toolbox(Files(copy), "write").use(name, json.dumps(arguments))


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


FORBIDDEN = "../outside.txt ../copy-2/a out/outside.txt leak new .git/config .GIT/x meta/config lib/.git/HEAD"


@pytest.mark.parametrize("path", [*FORBIDDEN.split(), ".env", "env", "lib/../.env", "loop/../leak", "a\0b"])
async def test_no_tool_reaches_what_is_off_limits(use, copy, path):
    before = everything(copy.parent)
    answers = [
        await use("read", path=path),
        await use("list", path=path),
        await use("search", text="private", path=path),
        await use("edit", path=path, new="changed"),
        await use("edit", path=path, old="private", new="changed"),
        await use("edit", path=path, new="", delete=True),
    ]
    assert all(answer.startswith("Error: ") and "private" not in answer for answer in answers), answers
    assert everything(copy.parent) == before


async def test_an_absolute_path_works_only_inside_the_copy(use, copy):
    assert await use("read", path=str(copy / "app.py")) == "1\tx = 1"
    assert "outside the workspace" in await use("read", path=str(copy.parent / "outside.txt"))


@given(
    parts=st.lists(
        st.sampled_from(["..", ".", "out", "copy", "meta", "leak", "loop", "env", "lib", "x", ".git"]),
        max_size=5,
    )
)
def test_a_located_path_is_really_inside(copy, parts):
    try:
        path = Files(copy).locate("/".join(parts))
    except FileRefused:
        return
    assert path.is_relative_to(copy)
    assert ".git" not in path.parts and path.name != ".env"
    assert not any(step.is_symlink() for step in (path, *path.parents))


async def test_list_and_search_skip_secrets_links_and_dependencies(use, copy):
    write_files(
        copy, {"node_modules/p/i.js": "private", "venv/pyvenv.cfg": "private", "pic.png": b"\0private"}
    )
    os.mkfifo(copy / "pipe")
    assert await use("search", text="private") == "No matches."
    assert not {".env", ".git/config", "venv/pyvenv.cfg"} & set((await use("list")).split())
    assert await use("list", path="node_modules") == "node_modules/p/i.js"


async def test_a_credential_in_source_is_neither_shown_nor_overwritten(use, copy):
    write_files(copy, {"app.py": f'token = "{TOKEN}"\nx = 1\n'})
    assert await use("read", path="app.py") == '1\ttoken = "[redacted]"\n2\tx = 1'
    assert await use("search", text=TOKEN[:9]) == "No matches."
    assert "Edit around it" in await use("edit", path="app.py", new='token = "[redacted]"\nx = 2\n')
    await use("edit", path="app.py", old="x = 1", new="x = 2")
    assert (copy / "app.py").read_text() == f'token = "{TOKEN}"\nx = 2\n'


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", b"a\r\nx\r\ny\r\nc\r\n"),
        (b"a\nb\nc\r\n", "a", "x\ny", b"x\ny\nb\nc\r\n"),
        (b"\xef\xbb\xbfa\r\n", "", "x\ny\n", b"\xef\xbb\xbfx\r\ny\r\n"),
        (b"# caf\xe9\na\n", "\na", "\nb", b"# caf\xe9\nb\n"),
        (b"caf\xe9 = 1\n", "café = 1", "café = '£2'", b"caf\xe9 = '\xa32'\n"),
        (b"\x93caf\xe9\x94\na\n", "", "“café”\nb\n", b"\x93caf\xe9\x94\nb\n"),
        (b"\xc3\xa9\n\xe9\r\na\n", "", "é\né\nü\n", b"\xc3\xa9\n\xe9\r\n\xc3\xbc\n"),
    ],
)
async def test_an_edit_keeps_line_ends_encoding_and_mode(use, copy, before, old, new, after):
    write_files(copy, {"my é.sh": before})
    (copy / "my é.sh").chmod(0o755)
    assert await use("edit", path="my é.sh", old=old, new=new) == "Done."
    assert ((copy / "my é.sh").read_bytes(), os.access(copy / "my é.sh", os.X_OK)) == (after, True)


@given(data=st.binary(min_size=1, max_size=60).filter(lambda data: b"\0" not in data))
def test_writing_back_what_was_shown_changes_no_byte(copy, data):
    (copy / "any").write_bytes(data)
    files = Files(copy)
    files.rewrite("any", files.read("any"))
    assert (copy / "any").read_bytes() == data


async def test_a_letter_that_a_legacy_file_cannot_hold_is_refused(use, copy):
    write_files(copy, {"old.py": b"city = 'Z\xfcrich'\n"})
    assert "cannot hold" in await use("edit", path="old.py", old="Zürich", new="Łódź")
    assert (copy / "old.py").read_bytes() == b"city = 'Z\xfcrich'\n"


async def test_what_git_ignores_is_never_shown_even_if_the_model_edits_the_rules(tmp_path):
    write_files(
        tmp_path, {".gitignore": "data/\n*.csv\n", "app.py": "x\n", "data/a": "private", "b.csv": "private"}
    )
    (tmp_path / "link").symlink_to("data/a")
    git(tmp_path, "init")
    git(tmp_path, "add", "-A")
    toolbox = Toolbox(Files(tmp_path), "write")

    def use(name, **arguments):
        return toolbox.use(name, json.dumps(arguments))

    await use("edit", path=".gitignore", new="")
    await use("edit", path="new/file.py", new="x\n")
    assert (await use("list")).split() == [".gitignore", "app.py", "link", "new/file.py"]
    assert await use("search", text="private") == "No matches."
    for path in ("data", "data/a", "b.csv", "link", "new/../b.csv"):
        for answer in (
            use("read", path=path),
            use("list", path=path),
            use("search", text="private", path=path),
        ):
            assert "Git ignores" in await answer


async def test_files_can_be_made_and_deleted(use, copy):
    await use("edit", path="pkg/__init__.py", new="")
    (copy / "alias").symlink_to("pkg/__init__.py")
    await use("edit", path="alias", new="", delete=True)
    await use("edit", path="app.py", new="", delete=True)
    assert [(copy / name).exists() for name in ("pkg/__init__.py", "alias", "app.py")] == [True, False, False]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("edit", {"path": "app.py", "old": "y", "new": "z"}, "not in that file"),
        ("edit", {"path": "app.py", "old": " ", "new": "z"}, "more than once"),
        ("edit", {"path": "app.py", "old_str": "x", "new": "z"}, "old_str"),
        ("edit", {"path": "app.py", "old": "x"}, "new: Field required"),
        ("edit", {"path": "app.py/below", "new": ""}, "Error"),
        ("read", {"path": "absent"}, "no such file"),
        ("bash", {"command": "ls"}, "the only tools are"),
    ],
)
async def test_a_mistake_is_explained_and_changes_nothing(use, copy, name, arguments, words):
    assert words in await use(name, **arguments)
    assert (copy / "app.py").read_text() == "x = 1\n"


async def test_a_long_file_is_read_in_parts_that_say_so(use, copy):
    write_files(copy, {"long": "text\n" * 20_000})
    first = await use("read", path="long")
    assert len(first) < MAX_RESULT + 100
    assert first.endswith("The file has 20000 lines: read on with `line`.]")
    assert await use("read", path="long", line=20_000) == "20000\ttext"
