"""Running one protocol for the command line."""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import typer

import accord
from accord.cli.output import emit
from accord.cli.progress import Progress
from accord.cli.shared import Output
from accord.domain.errors import NoWorker
from accord.domain.options import WorkerOptions
from accord.domain.results import Result

S = TypeVar("S", bound=Result)


def perform(verb: Callable[..., S], options: WorkerOptions, output: Output, *, quiet: bool = False) -> S:
    """Call the verb with progress on standard error, unless `quiet`.

    If no worker is found, a person at a terminal is offered `local`.
    """
    progress = Progress()
    try:
        with progress:
            return verb(**vars(replace(options, on_event=None if quiet else progress)))
    except KeyboardInterrupt:
        if output.json and progress.run_id:
            emit(accord.show(progress.run_id), Output(json=True))
        raise
    except NoWorker:
        offer = "No worker was found. Run a small model on this machine instead (a 3.4 GB download, once)?"
        if not (on_terminal() and typer.confirm(offer, err=True)):
            raise
    return perform(verb, replace(options, workers=["local"]), output, quiet=quiet)


def on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()
