"""accord reply, show, resume, export, verify, sign and delete"""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import accord
from accord.api.options import ReplyOptions, ResumeOptions
from accord.cli.commands.space import Mock, SpaceId, offer_held_posts
from accord.cli.options import grouped
from accord.cli.shared import AsJson, Output, ReviewOutput, RunName
from accord.domain.errors import Refused
from accord.reports.text import plain


def register(app: Typer) -> None:
    app.command()(grouped(reply))
    app.command()(grouped(resume, without=("profile", "allow", "redact", "dry_run")))
    for command in (show, export, verify, sign, delete):
        app.command()(grouped(command))


def show(
    output: ReviewOutput,
    run: RunName = "last",
    open_page: Annotated[bool, Option("--open", help="Open the report in a browser.")] = False,
) -> None:
    """Show a run's report."""
    from accord.cli.output import emit, require_a_review

    require_a_review(output, run)
    result = accord.show(run)
    emit(result, output)
    if open_page:
        from accord.api.pages import open_in_browser

        print(f"The page is at {open_in_browser(result)}", file=sys.stderr)


def resume(given: ResumeOptions, output: ReviewOutput) -> int:
    """Go on with a run that stopped, paying for no stored reply again."""
    from accord.cli.output import emit, require_a_review
    from accord.cli.running import perform

    require_a_review(output, given.run)
    return emit(offer_held_posts(perform(accord.resume, given, output)), output)


def reply(given: ReplyOptions, output: ReviewOutput) -> int:
    """Answer a run's questions, correct it, or challenge a finding."""
    from accord.cli.output import emit, require_a_review
    from accord.cli.running import perform
    from accord.cli.stdin import with_stdin

    require_a_review(output, given.run)
    return emit(perform(accord.reply, with_stdin(given), output), output)


def export(
    run: RunName = "last",
    out: Annotated[
        Path | None, Option("-o", "--out", help="Write to a file, not to standard output.")
    ] = None,
) -> None:
    """Print a run's sealed record, for anyone to verify."""
    from accord.cli.output import write_file

    text = accord.export(run)
    if out:
        write_file(out, text)
    else:
        sys.stdout.write(text)


def verify(
    run_or_file: Annotated[
        str, Argument(help="A run, an exported record, or an intent in a space.")
    ] = "last",
    key: Annotated[
        list[str] | None, Option(help="A signer to trust: a public key, or a file with one.")
    ] = None,
    room: Annotated[
        bool, Option("--room", "--live", help="Also read the posts back from the space, and check them.")
    ] = False,
    space_id: SpaceId = None,
    mock: Mock = False,
    as_json: AsJson = False,
) -> int:
    """Check a record's chain, seal and signer, and recompute its result."""
    from accord.api.verify import names_a_record

    if (room or space_id or run_or_file.startswith("intent-")) and not names_a_record(run_or_file):
        found = accord.verify_room(run_or_file, keys=key or [], space_id=space_id, mock=mock)
    else:
        found = accord.verify(run_or_file, keys=key or [], room=room or bool(space_id))
    print(
        json.dumps(found.to_json(), indent=2) if as_json else plain("\n".join([found.reason, *found.notes]))
    )
    return found.exit_code


def sign(
    run: RunName,
    note: Annotated[str, Option(help="The reason for the ruling.")],
    approve: Annotated[bool, Option("--approve", help="Accept the decision.")] = False,
    reject: Annotated[bool, Option("--reject", help="Turn the decision down.")] = False,
    by: Annotated[str | None, Option(help="Who rules; by default, your login name.")] = None,
    as_json: AsJson = False,
) -> int:
    """Rule on a decision, as a linked record."""
    from accord.cli.output import emit

    if approve == reject:
        raise Refused("Give either --approve or --reject.")
    return emit(accord.sign(run, approve=approve, note=note, by=by), Output(json=as_json))


def delete(run: RunName) -> None:
    """Erase a run, with its text, from the ledger."""
    run_id = accord.delete(run)
    print(f"Deleted run {run_id}.")
    if replies := [entry.run_id for entry in accord.log(10**9, everywhere=True, parent=run_id)]:
        print(f"Its replies hold their own copies of its input. To erase those, delete: {' '.join(replies)}")
