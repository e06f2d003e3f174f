"""A result on standard output, and in the files that the user asked for."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, cast

import accord
from accord.cli.shared import Output, ReviewOutput
from accord.domain.base import Json
from accord.domain.errors import AccordError, Refused, StorageError
from accord.domain.results import Result

if TYPE_CHECKING:
    from accord.review.results import ReviewResult


def require_a_review(output: ReviewOutput, run: str) -> None:
    """Refuse --out-sarif for any other kind of run, before it is shown or resumed."""
    if output.out_sarif and (kind := accord.show(run).kind) != "review":
        raise Refused(f"--out-sarif is for a review, and that run is a {kind}.")


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}. `accord show` has the result.") from error


def emit(result: Result, output: Output) -> int:
    """Print a result and return its exit code. Files are written first, so a closed pipe loses none."""
    from accord.engine.memos import memo_of

    as_json = json.dumps(result.to_json(), indent=2) + "\n"
    if output.out_json:
        write_file(output.out_json, as_json)
    if output.out_md:
        from accord.reports.markdown import to_markdown

        write_file(output.out_md, to_markdown(memo_of(result)))
    if output.out_html:
        from accord.api.pages import page_of

        write_file(output.out_html, page_of(result))
    if isinstance(output, ReviewOutput) and output.out_sarif:
        from accord.review.sarif import sarif

        write_file(output.out_sarif, sarif(cast("ReviewResult", result)))
    if output.json:
        sys.stdout.write(as_json)
    else:
        from accord.reports.terminal import print_memo

        print_memo(memo_of(result), result.status, sys.stdout)
    return result.exit_code


def failure(command: str, error: AccordError) -> Json:
    """What `--json` prints when there is no result: the same keys, empty."""
    from accord.engine.protocols import PROTOCOLS
    from accord.engine.stored import kind_named
    from accord.evals.results import EvalResult

    other = EvalResult if command == "eval" else Result
    result = kind_named(command).blank() if command in PROTOCOLS else other(kind=command)
    result.end(error.status, str(error).encode(errors="replace").decode())
    result.run_id, result.calls, result.resumable = error.run_id, error.calls, bool(error.run_id)
    result.cost_usd = 0 if error.status == "refused" else None
    return result.to_json()
