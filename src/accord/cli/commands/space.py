"""accord join, scan, post, watch and publish"""

import json
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import accord
from accord.cli.options import grouped
from accord.cli.shared import AsJson, Output, RunName
from accord.reports.text import one_line, plain

if TYPE_CHECKING:
    from accord.domain.results import Result

SpaceId = Annotated[str | None, Option(help="By default SPACEBASE_SPACE_ID, else the space joined last.")]
Mock = Annotated[bool, Option("--mock", help="Use the local space, offline.")]


def register(app: Typer) -> None:
    for command in (join, scan, post, watch, publish):
        app.command()(grouped(command))


def join(
    station: Annotated[
        str | None, Option(metavar="URL", help="By default SPACEBASE_URL, else the public station.")
    ] = None,
    claim: Annotated[
        str | None, Option(metavar="URL", help="Claim a space that was prepared for you.")
    ] = None,
    commons: Annotated[bool, Option("--commons", help="Work in commons, which anyone may join.")] = False,
    new: Annotated[bool, Option("--new", help="Make another space, as when yours is full.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Accept the terms without being asked.")] = False,
    mock: Mock = False,
    as_json: AsJson = False,
) -> int:
    """Make a key, and create or claim a space on Spacebase1."""

    def accept(terms: str) -> bool:
        print(
            f"{plain(terms)}\n\nTreat all that is posted in a space as public and permanent.", file=sys.stderr
        )
        return yes or _agrees("Accept these terms?")

    joined = accord.join(accept=accept, station=station, claim=claim, commons=commons, new=new, mock=mock)
    return _print(joined, as_json)


def scan(
    intent: Annotated[str | None, Argument(help="An intent to enter, to show its tree.")] = None,
    enter: Annotated[str | None, Option(metavar="INTENT", help="Another spelling of INTENT.")] = None,
    space_id: SpaceId = None,
    include_all: Annotated[bool, Option("--all", help="List answered and declined intents too.")] = False,
    mock: Mock = False,
    as_json: AsJson = False,
) -> int:
    """List a space's pending intents with their routes, or enter one."""
    from accord.reports.terminal import print_memo
    from accord.spacebase.report import memo

    found = accord.scan(intent or enter, space_id=space_id, include_all=include_all, mock=mock)
    if as_json:
        return _print(found, as_json)
    print_memo(memo(found), found.status, sys.stdout)
    return found.exit_code


def post(
    question: Annotated[str, Argument(help="What is to be decided.")],
    option: Annotated[list[str] | None, Option(help="One of the choices; repeat for each.")] = None,
    space_id: SpaceId = None,
    mock: Mock = False,
    as_json: AsJson = False,
) -> int:
    """Leave a question in a space, for a watcher to answer."""
    return _print(accord.post(question, options=option or [], space_id=space_id, mock=mock), as_json)


def watch(
    max_cost: Annotated[
        float | None, Option(help="Dollars for all watching of this space, restarts included.")
    ] = None,
    max_calls: Annotated[
        int | None, Option(help="Calls, counted likewise. One of the caps is required.")
    ] = None,
    worker: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Who fills the seats; it must have no tools.")
    ] = None,
    timeout: Annotated[float | None, Option(help="Seconds that one call may take.")] = None,
    space_id: SpaceId = None,
    interval: Annotated[float, Option(help="Seconds between looks.")] = 5,
    once: Annotated[bool, Option("--once", help="Answer what is pending, then stop.")] = False,
    mock: Mock = False,
    as_json: AsJson = False,
) -> int:
    """Answer a space's intents as they come, each once, under a cap."""
    result = accord.watch(
        max_cost=max_cost,
        max_calls=max_calls,
        workers=worker,
        timeout=timeout,
        space_id=space_id,
        interval=interval,
        once=once,
        mock=mock,
        on_news=lambda line: print(one_line(line), file=sys.stderr, flush=True),
    )
    return _print(result, as_json)


def publish(
    output: Output,
    run: RunName = "last",
    confirm: Annotated[
        str | None, Option(metavar="CODE", help="Confirm held posts, with the code shown after them.")
    ] = None,
) -> int:
    """Show and confirm a live run's held posts, or send those that remain."""
    from accord.cli.output import emit

    return emit(offer_held_posts(accord.publish(run, confirm=confirm)), output)


def offer_held_posts(result: "Result") -> "Result":
    """Show the posts that await confirmation, if any, and on a terminal ask for it."""
    room = getattr(result, "room", None)
    if room is None or room.state != "held":
        return result
    from accord.cli.running import on_terminal

    print(f"{plain(room.preview)}\n", file=sys.stderr)
    if on_terminal() and _agrees(f"Post all of this in {room.space_id}, in public and for good?"):
        return accord.publish(result.run_id or "", confirm=room.code)
    print(f"To post exactly this: accord publish {result.run_id} --confirm {room.code}\n", file=sys.stderr)
    return result


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.buffer.readline(100) if sys.stdin else b""
    if not answer.endswith(b"\n"):
        print(file=sys.stderr)
    return answer.strip().lower() in (b"y", b"yes")


def _print(result: "Result", as_json: bool) -> int:
    text = plain("\n".join([result.reason, *result.notes]))
    print(json.dumps(result.to_json(), indent=2) if as_json else text)
    return result.exit_code
