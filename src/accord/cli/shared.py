"""The options that only the command line has, and that several commands take."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from accord.domain.options import Option

RunName = Annotated[str, typer.Argument(metavar="RUN", help="An id, a prefix of one, or `last`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@dataclass(kw_only=True)
class Output:
    json: Annotated[bool, Option("Print one JSON object.")] = False
    out_md: Annotated[Path | None, Option("Also write the report as Markdown.")] = None
    out_json: Annotated[Path | None, Option("Also write the result as JSON.")] = None
    out_html: Annotated[Path | None, Option("Also write the report as one web page.")] = None


@dataclass(kw_only=True)
class ReviewOutput(Output):
    """For a command whose result may be a review."""

    out_sarif: Annotated[Path | None, Option("Also write a review's findings as SARIF 2.1.0.")] = None
