"""Finding the earlier reviews of a branch or a pull request: in the user's ledger, or in a file that they name.

Nothing is read from the repository, so nothing in a change can pose as an earlier pass or as a ruling.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from accord.domain.errors import AccordError, Refused, StorageError
from accord.engine.stored import current_kind
from accord.git.revisions import fork_point
from accord.record.ledger import Ledger
from accord.record.rulings import rulings_on
from accord.record.seal import public_key
from accord.review.memory import Memory, memory_of, with_rulings
from accord.review.results import Dismissal, Finding, Line, ReviewRequest, ReviewResult
from accord.review.verdict.findings import mark_dismissed

MOST_RUNS = 200  # of one branch; a ruling is also passed from each review to the next
_SCOPE = "~reviews"


def note_review(ledger: Ledger, line: Line, run_id: str) -> None:
    runs = [*(ledger.side.get(_SCOPE, line.key) or []), [run_id, line.to_json()]]
    ledger.side.put(_SCOPE, line.key, runs[-MOST_RUNS:])


def from_ledger(ledger: Ledger, request: ReviewRequest) -> Memory:
    line = request.line
    runs = [
        (run, Line.model_validate(other)) for run, other in reversed(ledger.side.get(_SCOPE, line.key) or [])
    ]
    finished = (memory_in(ledger, run) for run, other in runs if _goes_on(other, line))
    memory = next(filter(None, finished), Memory())
    return _with_rulings_on(ledger, [run for run, _ in runs], memory, request)


def from_file(ledger: Ledger, file: Path, request: ReviewRequest) -> Memory:
    if request.origin and file.resolve().is_relative_to(request.origin.root):
        raise Refused(
            "--memory must lie outside the repository, where the change under review cannot write it."
        )
    try:
        memory = Memory.model_validate_json(file.read_bytes() or b"{}") if file.exists() else Memory()
    except OSError as error:
        raise Refused(f"Cannot read {file}: {error.strerror}.") from error
    except ValidationError:
        raise Refused(f"{file} is not a review's memory. Name a new file to start afresh.") from None
    return _with_rulings_on(ledger, [memory.run] if memory.run else [], memory, request)


def to_file(file: Path, request: ReviewRequest, result: ReviewResult) -> None:
    try:
        file.write_text(memory_of(request, result).model_dump_json(exclude_defaults=True), encoding="utf-8")
    except OSError as error:
        raise StorageError(f"Cannot write {file}: {error.strerror}. `accord show` has the result.") from error


def memory_in(ledger: Ledger, run: str) -> Memory | None:
    """None unless it is a whole review, by today's rules, that this user's key sealed."""
    with suppress(AccordError, ValidationError):
        record = ledger.record(run)
        if record.final and record.seal and record.seal.key == public_key() and current_kind(record):
            request = ReviewRequest.model_validate(record.start["request"])
            return memory_of(request, ReviewResult.model_validate(record.result))
    return None


def _goes_on(earlier: Line, line: Line) -> bool:
    """Whether the two are one change at two times, and not two changes on one branch."""
    if earlier.base != line.base and not (line.since and earlier.since == line.since):
        return False
    if line.branch or earlier.head == line.head or not (earlier.head and line.head):
        return True
    return fork_point(Path(line.root), earlier.head, line.head) == earlier.head


def _with_rulings_on(ledger: Ledger, runs: list[str], memory: Memory, request: ReviewRequest) -> Memory:
    change = request.change
    paths = [file.path for file in change.files] + [left.file for left in change.not_reviewed]
    return with_rulings(memory, (finding for run in runs for finding in dismissed_in(ledger, run)), paths)


def dismissed_in(ledger: Ledger, run: str) -> Iterator[Finding]:
    rulings = {ruling.finding: ruling for ruling in rulings_on(ledger, run) if ruling.finding}
    memory = memory_in(ledger, run) if rulings else None
    for finding in memory.findings if memory else []:
        if ruling := rulings.get(finding.id):
            finding.dismissal = Dismissal(by=ruling.by, note=ruling.note, at=ruling.at)
            mark_dismissed(finding, finding)
            yield finding
