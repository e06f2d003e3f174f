"""Running one protocol for the command line."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import typer

import accord
from accord.cli.output import emit
from accord.cli.progress import Progress
from accord.cli.shared import Output
from accord.domain.errors import NoWorker, Refused
from accord.domain.options import RunOptions, WorkerOptions, listed
from accord.domain.results import Result
from accord.reports.text import one_line
from accord.screening.refusal import ScreenedOut

S = TypeVar("S", bound=Result)


def perform(verb: Callable[..., S], options: WorkerOptions, output: Output, *, quiet: bool = False) -> S:
    """Call the verb with progress on standard error, unless `quiet`.

    A person at a terminal is offered `local` if no worker is found, and the ways on if screening stops the run.
    """
    progress = Progress()
    try:
        with progress:
            return verb(**vars(replace(options, on_event=None if quiet else progress)))
    except KeyboardInterrupt:
        if output.json and progress.run_id:
            emit(accord.show(progress.run_id), Output(json=True))
        raise
    except ScreenedOut as stop:
        if not (on_terminal() and isinstance(options, RunOptions) and _can_be_read_again(options)):
            raise
        return perform(verb, _as_chosen(options, stop), output, quiet=quiet)
    except NoWorker:
        offer = "No worker was found. Run a small model on this machine instead (a 3.4 GB download, once)?"
        if not (on_terminal() and typer.confirm(offer, err=True)):
            raise
    return perform(verb, replace(options, workers=["local"]), output, quiet=quiet)


def _as_chosen(options: RunOptions, stop: ScreenedOut) -> RunOptions:
    """The options with the flags that the user picks. Anything but a clear yes stops."""
    choices = {"a": "let the workers see it (--allow)", "s": "stop"}
    if stop.maskable and not options.redact:
        choices = {"r": "go on without it (--redact)"} | choices
    lines = [*stop.found().split("\n"), "", *(f"  {key}  {meaning}" for key, meaning in choices.items())]
    typer.echo("\n".join("  " * line.startswith(" ") + one_line(line) for line in lines), err=True)
    answer = typer.prompt("Which?", default="s", err=True).strip().lower()
    if answer in ("r", "redact") and "r" in choices:
        return replace(options, redact=True)
    if answer in ("a", "allow"):
        return replace(options, allow=[*listed(options.allow), *stop.allow])
    raise Refused(f"Nothing was sent or stored. {stop.advice()}")


def _can_be_read_again(options: RunOptions) -> bool:
    """A shell's `<(command)` is a pipe, and has been emptied."""
    return not any(Path(file).is_fifo() for file in listed(getattr(options, "files", None)))


def on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()
