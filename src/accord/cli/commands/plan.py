"""accord plan"""

from typer import Typer

import accord
from accord.cli.options import grouped
from accord.cli.shared import Output
from accord.plan.options import PlanOptions


def register(app: Typer) -> None:
    app.command()(grouped(plan))


def plan(given: PlanOptions, output: Output) -> int:
    """Have six isolated planners and a judge agree on one plan."""
    from accord.cli.output import emit
    from accord.cli.running import perform
    from accord.cli.stdin import with_stdin

    return emit(perform(accord.plan, with_stdin(given), output), output)
