"""A result as one web page, and the copies of it that are kept for a browser to open."""

import shutil
from pathlib import Path

from accord.config.home import cache_dir
from accord.config.private import write_private
from accord.domain.errors import StorageError
from accord.domain.results import Result
from accord.engine.memos import memo_of
from accord.record.ledger import Ledger
from accord.record.rulings import rulings_on


def page_of(result: Result) -> str:
    """Self-contained HTML. The timeline, the seal and any person's ruling come from the run's record.

    Args:
        result: What any command returned.
    """
    from accord.reports.html.page import to_html

    if not result.run_id:
        return to_html(result, memo_of(result))
    with Ledger() as ledger:
        return to_html(
            result, memo_of(result), ledger.record(result.run_id), rulings_on(ledger, result.run_id)
        )


def open_in_browser(result: Result) -> Path:
    """Write the page, open it, and return its path."""
    import webbrowser

    path = _folder() / f"{result.run_id}.html"
    try:
        write_private(path, page_of(result).encode())
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. --out-html names another place."
        ) from error
    webbrowser.open(path.as_uri())
    return path


def erase_pages() -> None:
    """Delete every cached page, since one may quote another run. `show --open` writes them again."""
    if _folder().exists():
        shutil.rmtree(_folder())


def _folder() -> Path:
    return cache_dir() / "pages"
