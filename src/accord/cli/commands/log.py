"""accord log"""

import json
import sys
from typing import Annotated

from typer import Option, Typer

import accord


def register(app: Typer) -> None:
    app.command()(log)


def log(
    limit: Annotated[int, Option("-n", "--limit", min=1, metavar="N", help="How many runs.")] = 20,
    everywhere: Annotated[
        bool, Option("--all", help="The runs of every project, not only this one's.")
    ] = False,
    kind: Annotated[str | None, Option(metavar="KIND", help="Only decide, solve, plan or review.")] = None,
    status: Annotated[
        str | None, Option(metavar="STATUS", help="Only this status, such as needs_human.")
    ] = None,
    since: Annotated[str | None, Option(metavar="WHEN", help="Only since a date, or 7d or 12h ago.")] = None,
    search: Annotated[str | None, Option(metavar="TEXT", help="Only runs with this in their title.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """List the latest runs, with their replies, rulings and total cost."""
    from accord.config.project import current_project
    from accord.reports.log import log_lines, total_line
    from accord.reports.text import plain

    entries = accord.log(limit, everywhere=everywhere, kind=kind, status=status, since=since, search=search)
    if as_json:
        print(json.dumps([vars(entry) for entry in entries], indent=2))
        return
    for line in log_lines(entries):
        print(line)
    # On standard error, so that standard output stays one line for each run.
    project = "" if everywhere else current_project()
    scope = f" This is the project {plain(project)}; --all lists every project's runs." * bool(project)
    nothing = "No run matches." if any((kind, status, since, search)) else "No runs yet."
    sys.stdout.flush()
    print(f"{total_line(entries) if entries else nothing}{scope}", file=sys.stderr)
