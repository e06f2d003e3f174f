"""A quotation may begin or end at any cell of a CSV row, though a comma elsewhere is part of a number."""

import pytest

from accord.decide.verdict.evidence import Material
from accord.domain.context import Document, Passage

ROWS = (
    'Arm,Visitors,Orders,Value,Free,Spend\nControl,60000,1200,$58.00,0%,"1,250"\nTest,300,720,$63.00,70%,90\n'
)


def cite(quote, text=ROWS, name="test.csv"):
    return Material([Document(name=name, passages=[Passage(text=text)])]).cite(quote)


@pytest.mark.parametrize("name", ["test.csv", "stdin"])
def test_every_run_of_whole_cells_is_found(name):
    for number, cells in (
        (2, ["Control", "60000", "1200", "$58.00", "0%"]),
        (3, ["Test", "300", "720", "$63.00"]),
    ):
        for start in range(len(cells)):
            for end in range(start + 1, len(cells) + 1):
                assert cite(",".join(cells[start:end]), name=name) == f"{name}, line {number}"


@pytest.mark.parametrize("quote", ["Control,6000", "1200,$58.5", '0%,"1', "Test,720"])
def test_part_of_a_number_or_another_cell_is_not(quote):
    assert cite(quote) is None


def test_in_prose_a_comma_stays_inside_its_number():
    assert cite("costs $1", "It costs $1,200 a year.", "note.md") is None
