import fcntl
import os
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from accord.domain.errors import Refused
from accord.inputs.context import MAX_FILE_BYTES, MAX_FILES, read_context
from accord.inputs.readers.parts import MAX_CHARACTERS
from accord.inputs.text import as_text, decode
from tests.support.shell import repository, write_files

TEXT = "Café budget\n£5 — “about” €6\n"


def names(context):
    return [document.name for document in context.documents]


def skipped(context):
    return {unread.name: unread.reason for unread in context.unread}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, newline):
    Path("a.md").write_text(TEXT, encoding=encoding, newline=newline)
    (passage,) = read_context(["a.md"]).documents[0].passages
    assert (passage.text, passage.place) == (TEXT, "")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("£5")
@example("# coding: cp1252\né")
def test_unicode_is_never_misread(text):
    assert {decode(text.encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")} == {text}


@pytest.mark.parametrize("line", ["{}5", "Price,{}500", "The cost is 12 {} a unit"])
@pytest.mark.parametrize("sign", "£€é§•—“½°µ")
def test_windows_1252_is_read_however_short(line, sign):
    assert decode(line.format(sign).encode("cp1252")) == line.format(sign)


def test_standard_input_is_a_document_unless_blank():
    assert names(read_context(["-"], b"notes")) == ["stdin"]
    assert read_context([], "a\udcffb").documents[0].passages[0].text == "a\ufffdb"
    assert not read_context([], b" \n").documents
    with pytest.raises(Refused, match="nothing came"):
        read_context(["-"])


def test_colour_codes_in_piped_output_are_dropped():
    (passage,) = read_context([], b"\x1b[1;34mpassword\x1b[0m: \x1b[32mx\x1b[m\x1b[K").documents[0].passages
    assert passage.text == "password: x"


def test_a_missing_file_is_refused_and_an_empty_one_is_listed():
    with pytest.raises(Refused, match=r"nope\.md: no such file"):
        read_context(["nope.md"])
    Path("empty.md").touch()
    assert skipped(read_context(["empty.md"])) == {"empty.md": "it is empty"}


def test_names_are_relative_and_distinct_and_a_file_is_read_once(tmp_path):
    write_files(tmp_path, {"x/a.md": "1", "y/a.md": "2", "z/b.md": "3"})
    write_files(Path(), {"docs/c.md": "4"})
    paths = [tmp_path / "x/a.md", tmp_path / "y/a.md", tmp_path / "z", Path("docs/c.md").absolute(), "docs"]
    assert names(read_context(paths)) == ["a.md", "y/a.md", "z/b.md", "docs/c.md"]


def test_a_name_cannot_carry_control_codes_or_stray_bytes():
    write_files(Path(), {os.fsdecode(b"d/a\x1b[2J\n\xff.md"): "1"})
    assert names(read_context(["d"])) == ["d/a\ufffd[2J\ufffd\ufffd.md"]


def test_a_folder_lists_all_that_it_skips(tmp_path):
    repository(
        Path(), {".gitignore": "*.log\nbuild/\n", "d/a.md": "1", "d/.env": "A=1", "d/.env.example": "A="}
    )
    write_files(
        Path("d"), {"new.md": "2", "x.log": "3", "build/b.md": "4", "p.png": b"\0", "node_modules/m.js": "5"}
    )
    repository(Path("d/inner"), {".gitignore": "private.md", "private.md": "6"})
    write_files(tmp_path, {"outside.md": "7"})
    Path("d/out").symlink_to(tmp_path)
    Path("d/out.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo("d/pipe")
    context = read_context(["d"])
    assert names(context) == ["d/.env.example", "d/a.md", "d/inner/.gitignore", "d/new.md"]
    assert {name: reason.split(",")[0] for name, reason in skipped(context).items()} == {
        "d/.env": "held back",
        "d/build": "ignored by git",
        "d/inner/.git": "version control data",
        "d/inner/private.md": "ignored by git",
        "d/node_modules": "installed or generated files",
        "d/out": "a link",
        "d/out.md": "a link",
        "d/p.png": "it is binary",
        "d/pipe": "it is a pipe",
        "d/x.log": "ignored by git",
    }


def test_an_ignored_folder_is_read_when_it_is_named():
    repository(Path(), {".gitignore": "out/\n", "out/deep/a.md": "1"})
    assert names(read_context(["out"])) == names(read_context(["out/deep"])) == ["out/deep/a.md"]


def test_a_folder_with_nothing_to_read_is_refused():
    write_files(Path(), {"d/id_rsa": "1"})
    with pytest.raises(Refused, match=r"nothing in it.*held back"):
        read_context(["d"])


def test_only_the_shells_own_pipe_is_read():
    os.mkfifo("pipe")
    with pytest.raises(Refused, match="pipe"):
        read_context(["pipe"])
    reader, writer = os.pipe()
    high = fcntl.fcntl(reader, fcntl.F_DUPFD, 63)
    os.write(writer, b"piped")
    os.close(writer)
    assert read_context([f"/dev/fd/{high}"]).documents[0].passages[0].text == "piped"
    os.close(reader)
    os.close(high)


def test_each_limit_is_named():
    with Path("big.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(Refused, match="50 MiB"):
        read_context(["big.txt"])
    write_files(Path(), {f"two/{name}": "x" * (MAX_CHARACTERS // 2 + 1) for name in "ab"})
    with pytest.raises(Refused, match="4,000,000 characters at two/b"):
        read_context(["two"])
    write_files(Path(), {f"many/{number}": "" for number in range(MAX_FILES + 1)})
    with pytest.raises(Refused, match="5,000 files"):
        read_context(["many"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Выручка упала на двенадцать процентов.", "cp1251"),
        ("Выручка упала на двенадцать процентов.", "koi8-r"),
        ("第三季度销售额下降了百分之十二。", "gbk"),
        ("第3四半期の売上は減少しました。", "cp932"),
        ("Przychody spadły, a zarząd żąda wyjaśnień.", "cp1250"),
    ],
)
def test_other_code_pages_are_read(text, encoding):
    assert decode(("id,note\n" + "1,fine\n" * 50 + text).encode(encoding)).endswith(text)


def test_utf_8_with_a_stray_byte_is_refused_by_its_line():
    with pytest.raises(Refused, match="line 3"):
        read_context([], "€480\nplain\n".encode() + b"caf\xe9\n")


@given(st.lists(st.binary(max_size=6).map(lambda line: b">" + line)))
def test_any_bytes_read_the_same_alone_and_among_others(lines):
    assert as_text(b"\n".join([b"\xa35", *lines])) == "\n".join(["£5", *map(as_text, lines)])
    assert as_text(b"".join(lines)).encode().startswith(b">" * bool(lines))
