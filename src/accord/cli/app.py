"""The `accord` command, and the one place where an error becomes a message and an exit code."""

import gc
import importlib
import json
import os
import signal
import sys
from typing import Annotated

import typer

from accord import __version__
from accord.cli.commands import COMMANDS
from accord.cli.streams import prepare_streams
from accord.domain.errors import EXIT_CODES, AccordError, Refused, StorageError, Unfilled
from accord.reports.text import plain

INTERRUPTED = 130
AFTER_A_BUG = "`accord log` shows what was stored, and ACCORD_DEBUG=1 shows the cause."


def build_app(word: str = "") -> typer.Typer:
    """With only what is needed to act on `word`, the first on the command line."""
    # Plain help, because typer's rich help alone would double the time of `--help`.
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    if word in ("-h", "--help"):
        for lines in COMMANDS.values():
            for name, line in lines.items():
                app.command(name, help=line)(lambda: None)
        return app
    for module in [module for module, lines in COMMANDS.items() if word in lines] or COMMANDS:
        importlib.import_module(f"accord.cli.commands.{module}").register(app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"accord {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Put a decision or a code change before independent model seats, and seal the record."""


def main() -> None:
    # Importing an SDK makes objects that all live on; collecting among them took a quarter of the start-up.
    # The older generations keep up, or a batch would hold every row's discarded reply types.
    gc.set_threshold(100_000, 0, 0)
    prepare_streams()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, _as_interrupt)
    code = _run()
    gc.freeze()  # nor is a last collection worth the wait
    sys.exit(code)


def _run() -> int:
    try:
        code = build_app("".join(sys.argv[1:2]))(prog_name="accord", standalone_mode=False)
        sys.stdout.flush()
        return int(code or 0)
    except typer.TyperException as error:
        return _fail(Refused(error.format_message()))
    except AccordError as error:
        return _fail(error)
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except OSError as error:
        return _fail(StorageError(f"Could not read or write: {error}."))
    except Exception as error:
        if os.environ.get("ACCORD_DEBUG"):
            raise
        # Python would exit 1, which a script reads as a rejection.
        return _fail(Unfilled(f"Accord failed unexpectedly ({type(error).__name__}). {AFTER_A_BUG}"))


def _as_interrupt(*_: object) -> None:
    """Stop as on Ctrl-C, so that the run is stored and its children end."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)


def _fail(error: AccordError) -> int:
    print(plain(str(error)), file=sys.stderr)
    if "--json" in sys.argv:
        from accord.cli.output import failure

        print(json.dumps(failure(sys.argv[1], error), indent=2))
    return EXIT_CODES[error.status]
