"""accord serve"""

from typer import Typer

import accord
from accord.cli.options import grouped
from accord.fleet.options import ServeOptions


def register(app: Typer) -> None:
    app.command()(grouped(serve))


def serve(given: ServeOptions) -> int:
    """Solve the tasks that `solve --batch --temporal` sends, with this machine's workers."""
    import logging

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", level=logging.ERROR)
    logging.getLogger("accord").setLevel(logging.INFO)
    accord.serve(**vars(given))
    return 0
