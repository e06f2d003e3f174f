"""Reading documents: time and memory at two sizes, and on small files that are built to swell."""

import os
import sys
import tempfile
from email.message import EmailMessage
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness import measure, print_table, scrubbed
from tests.inputs.files import calc, drawn, excel, word, written

LINE = "The supplier shall deliver 4,500 units to the depot within thirty days of each order."
READ = """
import json, sys
from accord.domain.errors import Refused
from accord.inputs.context import read_context
try:
    found = read_context([sys.argv[1]]).documents
    print(json.dumps(f"{sum(len(part.text) for each in found for part in each.passages):,} characters"))
except Refused as refusal:
    print(json.dumps("refused" + " by a limit" * ("limit" in str(refusal))))
"""


def pdf(pages, name="a.pdf"):
    page = "".join(written(72, 740 - 14 * line, LINE, size=10) for line in range(45))
    return drawn(*[page] * pages, name=name)


def room(files):
    Path("room").mkdir()
    for number in range(files):
        pdf(30, f"room/{number}.pdf")
    return "room"


def model(rows):
    cells = "<c><v>1200.5</v></c>" * 8 + "<c><f>A1*B1</f><v>7</v></c>" * 2
    return excel(f"<sheetData>{f'<row>{cells}</row>' * rows}</sheetData>")


def saved(name, text):
    Path(name).write_text(text)
    return name


def mail(paragraphs):
    message = EmailMessage()
    message.set_content(f"{LINE}\n\n" * paragraphs, cte="base64")
    return saved("a.eml", str(message))


def merges(count):
    ranges = "".join(f'<mergeCell ref="A{row}:XFD{row}"/>' for row in range(1, count))
    return excel(
        f'<sheetData><row><c r="XFD{count}"><v>1</v></c></row></sheetData><mergeCells>{ranges}</mergeCells>'
    )


SIZED = [
    ("PDF, {:,} pages", 90, pdf),
    ("DOCX, {:,} paragraphs", 4000, lambda count: word(f"<w:p><w:r><w:t>{LINE}</w:t></w:r></w:p>" * count)),
    ("XLSX, {:,} rows of 10 cells", 3000, model),
    ("HTML, {:,} paragraphs", 4000, lambda count: saved("a.html", f"<p><b>1.</b> {LINE}" * count)),
    ("EML, {:,} paragraphs", 4000, mail),
]
REPEATED = '<table:table-cell table:number-columns-repeated="16384"><text:p>1</text:p></table:table-cell>'
OTHERS = {
    "30 PDFs of 30 pages": lambda: room(30),
    "DOCX, 10,000,000 empty paragraphs": lambda: word("<w:p/>" * 10_000_000),
    "DOCX, 3,900,000 empty paragraphs": lambda: word("<w:p/>" * 3_900_000),
    "DOCX, 1,900,000 attributes": lambda: word('<w:p w:a="1"/>' * 1_900_000),
    "XLSX, 10,000,000 empty cells": lambda: excel(f"<sheetData><row>{'<c/>' * 10_000_000}</row></sheetData>"),
    "XLSX, 2,400,000 filled cells": lambda: model(240_000),
    "XLSX, 100,000 merged rows": lambda: merges(100_000),
    "ODS, one cell repeated everywhere": lambda: calc(
        f'<table:table-row table:number-rows-repeated="1048576">{REPEATED}</table:table-row>'
    ),
    "PDF, a page of 84 MB unpacked": lambda: drawn("0 0 m 1 1 l S " * 6_000_000),
    "HTML, 200,000 unclosed tags": lambda: saved("a.html", "<div>x" * 200_000),
}


def built(build):
    """In another process, since a child's peak memory starts from its parent's."""
    builder = get_context("fork").Process(target=lambda: Path("name").write_text(build()))
    builder.start()
    builder.join()
    return Path("name").read_text()


def main():
    cases = {
        title.format(count): lambda build=build, count=count: build(count)
        for title, size, build in SIZED
        for count in (size, size * 10)
    }
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        rows = []
        for title, build in (cases | OTHERS).items():
            outcome, wall, cpu, peak = measure([sys.executable, "-c", READ, built(build)], scrubbed(home))
            rows.append((title, outcome, f"{wall:.2f} s", f"{cpu:.2f} s", f"{peak:.0f} MB"))
        print_table(("Input", "Outcome", "Wall", "CPU", "Peak memory"), rows)


if __name__ == "__main__":
    main()
