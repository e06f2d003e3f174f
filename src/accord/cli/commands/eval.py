"""accord eval"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import accord
from accord.cli.options import grouped
from accord.cli.shared import Output
from accord.evals.options import EvalOptions


def register(app: Typer) -> None:
    app.command("eval")(grouped(evaluate))


def evaluate(
    given: EvalOptions,
    output: Output,
    out_svg: Annotated[Path | None, Option(help="Also write the plot as SVG.")] = None,
) -> int:
    """Measure whether extra calls pay on your own questions."""
    from accord.cli.meter import Meter
    from accord.cli.output import emit, write_file
    from accord.cli.running import perform
    from accord.evals.report import plot_of
    from accord.reports.plot import to_svg

    with Meter() as meter:
        result = perform(accord.eval, replace(given, watcher=meter), output, quiet=True)
    if out_svg and result.policies:
        write_file(out_svg, to_svg(plot_of(result)))
    return emit(result, output)
