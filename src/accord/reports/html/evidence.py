"""What a record holds and its result leaves out: the change that was judged, and each worker's bill."""

from collections.abc import Sequence

from accord.domain.events import Event
from accord.domain.results import Result
from accord.git.change import Change, FileChange
from accord.record.accounts import settle, workers_in
from accord.record.records import Record
from accord.reports.blocks import Block, Code, Memo, Paragraph, Table
from accord.reports.text import count, dollars

MOST_DIFF_LINES = 5000


def add_diffs(memo: Memo, record: Record) -> None:
    """The files that findings cite come first, so they are the last that the limit cuts."""
    if not (change := record.start["request"].get("change")):
        return
    cited = {finding["file"] for finding in (record.result or {}).get("findings", [])}
    blocks: list[Block] = []
    room = MOST_DIFF_LINES
    for file in sorted(Change.model_validate(change).files, key=lambda file: file.path not in cited):
        lines = _lines(file)
        if room > 0:
            blocks += [Paragraph(_about(file), file.path), Code("\n".join(lines[:room]), "diff")]
        room -= len(lines)
    if room < 0:
        blocks.append(Paragraph(f"The exported record has the other {count(-room, 'line')}."))
    memo.add("The change", *blocks)


def cost_by_worker(events: Sequence[Event]) -> Table:
    rows = []
    for name in workers_in(events):
        share = Result(kind="share")
        settle(share, [event for event in events if event.data.get("worker") == name])
        figures = (share.calls, share.input_tokens, share.output_tokens)
        rows.append([name, *(f"{figure:,}" for figure in figures), dollars(share.cost_usd)])
    return Table(["Worker", "Calls", "Tokens in", "Tokens out", "Cost"], rows)


def _lines(file: FileChange) -> list[str]:
    hunks = (f"@@ line {hunk.start} @@ {hunk.heading}\n{hunk.body}" for hunk in file.hunks)
    return [line for hunk in hunks for line in hunk.split("\n")]


def _about(file: FileChange) -> str:
    return ", ".join(
        filter(None, [f"renamed from {file.old_path}" if file.old_path else file.status, file.remark])
    )
