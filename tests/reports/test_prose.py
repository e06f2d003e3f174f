"""A model's Markdown keeps its shape, and stays text."""

import io
import random
import re

import pytest
from markdown_it import MarkdownIt

from accord.reports.blocks import Memo
from accord.reports.markdown import to_markdown
from accord.reports.prose import blocks_of
from accord.reports.terminal import print_memo

PIECES = [
    *(
        "**",
        "*",
        "\n",
        "\n\n",
        "\n- ",
        "\n## ",
        "\n  - ",
        "\n> ",
        "\n```\n",
        "\n| ",
        "\n|-|\n",
        " ",
        "`",
        "\\",
        "_",
        "\x1b[2J",
    ),
    *("[a](http://x.test)", "![a](x.png)", "<img src=x>", "<http://x.test>", "@someone", "word", "$470"),
]
TABLE_TAGS = ("table", "thead", "tbody", "tr", "th", "td")


def memo(markdown):
    return Memo("Title", blocks=blocks_of(markdown))


def printed(markdown):
    print_memo(memo(markdown), "done", out := io.StringIO())
    return out.getvalue().removeprefix("Title\n")


def test_headings_lists_tables_and_bold_come_back_as_they_were_written():
    page = "## Why\n\nIt is **cheap**, and near.\n\n1. **Sign** it.\n   - Today.\n2. Pay.\n\n"
    page += "| a | b |\n|---|---|\n| c | **d** |\n"
    assert to_markdown(memo(page)) == f"# Title\n\n{page}"


@pytest.mark.parametrize(
    "text", ["3*4*5", "2**3**2", "(1+2)*(3+4)*(5)", "10%*2*3", "a * b * c", "rate_a_b", "__init__"]
)
def test_arithmetic_is_not_taken_for_emphasis(text):
    assert printed(text) == f"{text}\n"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("2027. That is when it ends.", "2027. That is when"),
        ("1. Quartal\n3. Quartal", "3. Quartal"),
        ("- Fristen\n  1. März", "1. März"),
        ("```text\n+ 420,000\n- 5,000\n```", "+ 420,000\n- 5,000"),
        ("| a | b |\n|---|---|\n| $4.25 | order | $3.35 |", "$3.35"),
    ],
)
def test_no_number_is_dropped_or_changed(written, kept):
    assert kept in printed(written)


@pytest.mark.parametrize(
    "written",
    ["- So:\n| a | b |\n|---|---|\n| c | d e |", "| a | b |\n|-|\n| c | d e |", "|a|b\n|--|--\n|c|d<br>e"],
)
def test_an_untidy_table_is_still_a_table(written):
    assert to_markdown(memo(written)).endswith("| a | b |\n|---|---|\n| c | d e |\n")


def test_bold_needs_no_spaces_around_it():
    (paragraph,) = blocks_of("**结论。**我们应该签约**高**3倍")
    assert paragraph.text.parts == ["", "结论。", "我们应该签约", "高", "3倍"]


def test_a_deep_list_is_flattened_and_loses_nothing():
    shown = printed("\n".join(f"{'  ' * depth}- level{depth}" for depth in range(40)))
    assert re.findall(r"level(\d+)", shown) == list(map(str, range(40)))


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_written_becomes_no_link_image_tag_or_escape_and_keeps_its_numbers(seed):
    draw, github = random.Random(seed), MarkdownIt("commonmark").enable("table")
    for _ in range(100):
        written = "".join(draw.choices(PIECES, k=20))
        shown = to_markdown(memo(written))
        tags = set(re.findall(r"<(\w+)", github.render(shown)))
        assert tags <= {"h1", "h2", "p", "ul", "ol", "li", "strong", *TABLE_TAGS}, written
        assert "\x1b" not in shown + printed(written) and not re.search(r"(?<!\w)@\w", shown), written
        assert shown.count("470") == written.count("470"), written
