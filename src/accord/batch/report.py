"""A batch's summary, and the estimate that comes before any job of many runs."""

from accord.batch.results import BatchResult, Estimate
from accord.inputs.templates import listing
from accord.reports.blocks import Block, Memo, Paragraph, Table
from accord.reports.progress import PAYS
from accord.reports.text import count, dollars

AGAIN = "The same command goes on from what is stored, and pays for nothing twice."


def memo(result: BatchResult) -> Memo:
    written = f"Wrote {count(result.rows, 'row')} to {result.out}." if result.out else ""
    page = Memo(result.reason, standing=f"{written} {AGAIN}" if result.resumable else written)
    if result.estimate and not result.out:
        page.add("Estimate", *estimate_blocks(result.estimate))
    rows = [[str(trouble.line), trouble.status, trouble.reason] for trouble in result.troubles]
    left = result.rows - result.statuses.get("done", 0) - len(rows) if result.out else 0
    more = Paragraph(f"The file has {left:,} more.") if left else None
    page.add("Rows that are not done", Table(["Line", "Status", "Reason"], rows), more)
    return page


def estimate_line(estimate: Estimate) -> str:
    stored = f" ({estimate.stored:,} already on record)" if estimate.stored else ""
    workers = ", ".join(f"{name} ({PAYS[share.billing]})" for name, share in estimate.by_worker.items())
    return (
        f"{count(estimate.runs, 'run')}{stored}. Estimate, if nothing is contested: "
        f"{count(estimate.calls, 'call')}{workers and f' to {workers}'}, cost {dollars(estimate.cost_usd)}. "
        f"It pauses at {dollars(estimate.max_cost)} of known cost."
    )


def columns_line(estimate: Estimate) -> str:
    """Empty for a job that names no columns."""
    if not (estimate.sent or estimate.unsent):
        return ""
    return (
        f"Columns sent: {listing(estimate.sent) or 'none'}. Not sent: {listing(estimate.unsent) or 'none'}."
    )


def estimate_blocks(estimate: Estimate) -> list[Block]:
    rows = [
        [name, f"{share.calls:,}", f"{share.chars:,}", dollars(share.cost_usd)]
        for name, share in estimate.by_worker.items()
    ]
    lines = filter(None, (columns_line(estimate), estimate_line(estimate)))
    return [*map(Paragraph, lines), Table(["Worker", "Calls", "Characters", "Estimate"], rows)]
