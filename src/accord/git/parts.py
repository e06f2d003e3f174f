"""Splitting a change into parts that a seat can read with care. Every line lands in exactly one part."""

from collections.abc import Iterable, Iterator

from accord.domain.workers import WorkerInfo
from accord.git.change import FileChange, Hunk

PART_CHARS = 100_000
SMALL_PART_CHARS = 12_000
_MARGIN = 7  # a line's number, as a brief shows it
_HEADING = 40

Part = list[FileChange]


def part_size(workers: Iterable[WorkerInfo]) -> int:
    """Any worker may come to fill any seat, so a part must suit the smallest."""
    return SMALL_PART_CHARS if any(worker.small for worker in workers) else PART_CHARS


def split(files: Iterable[FileChange], budget: int) -> list[Part]:
    """Files stay in order, so neighbours stay together, and stay whole unless one alone is too large."""
    parts: list[Part] = []
    room = 0
    for piece in (piece for file in files for piece in _pieces(file, budget)):
        if not parts or size(piece) > room or parts[-1][-1].path == piece.path:
            parts.append([])
            room = budget
        parts[-1].append(piece)
        room -= size(piece)
    return parts


def size(file: FileChange) -> int:
    return _title_size(file) + sum(
        _HEADING + len(hunk.heading) + len(hunk.body) + 1 + _MARGIN * (hunk.body.count("\n") + 1)
        for hunk in file.hunks
    )


def _title_size(file: FileChange) -> int:
    return _HEADING + len(file.path) + len(file.old_path or "") + len(file.remark)


def _pieces(file: FileChange, budget: int) -> Iterator[FileChange]:
    if size(file) <= budget:
        yield file
        return
    hunks: list[Hunk] = []
    room = whole = budget - _title_size(file)
    for hunk, cost in (cut for uncut in file.hunks for cut in _cuts(file, uncut, whole)):
        if hunks and cost > room:
            yield file.model_copy(update={"hunks": hunks})
            hunks, room = [], whole
        hunks.append(hunk)
        room -= cost
    yield file.model_copy(update={"hunks": hunks})


def _cuts(file: FileChange, hunk: Hunk, budget: int) -> Iterator[tuple[Hunk, int]]:
    """The hunk, cut between lines into runs that fit, each with its size."""
    start, rows, cost = hunk.start, list[str](), _HEADING + len(hunk.heading)
    for line, sign, text in file.rows(hunk):
        more = _MARGIN + len(text) + 2
        if rows and cost + more > budget:
            yield Hunk(start=start, heading=hunk.heading, body="\n".join(rows)), cost
            start, rows, cost = line, [], _HEADING + len(hunk.heading)
        rows.append(sign + text)
        cost += more
    yield Hunk(start=start, heading=hunk.heading, body="\n".join(rows)), cost
