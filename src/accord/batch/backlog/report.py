"""A batch of tasks, summed up."""

from accord.batch.backlog.results import BacklogResult, TaskResult
from accord.batch.report import AGAIN, estimate_blocks
from accord.reports.blocks import Code, Memo, Paragraph, Table
from accord.reports.text import count, dollars

ROWS_SHOWN = 20


def memo(result: BacklogResult) -> Memo:
    written = (
        f"Wrote {count(result.rows, 'row')} to {result.out}. Your files are unchanged." if result.out else ""
    )
    page = Memo(result.reason, standing=f"{written} {AGAIN}" if result.resumable else written)
    if result.estimate and not result.out:
        page.add("Estimate", *estimate_blocks(result.estimate))
    verified = [task for task in result.tasks if task.verified]
    rows = [[str(task.line), task.task, dollars(task.cost_usd), task.run_id or ""] for task in verified]
    together = f"{len(result.pass_together):,} of them pass their checks together."
    page.add(
        "Verified",
        *_shortened(["Line", "Task", "Cost", "Run"], rows),
        Paragraph(together) if result.pass_together else None,
    )
    clashes = [
        [str(task.line), _lines(task.conflicts_with), _lines(task.fails_with)]
        for task in verified
        if task.conflicts_with or task.fails_with
    ]
    page.add(
        "Patches that do not go together", *_shortened(["Line", "Conflicts with", "Fails with"], clashes)
    )
    others = [
        [str(task.line), task.outcome, task.run_id or "", task.reason]
        for task in result.tasks
        if not task.verified
    ]
    page.add("Not verified", *_shortened(["Line", "Outcome", "Run", "Reason"], others))
    if steps := _next_steps(result.tasks, result.signers):
        page.add("Next", Code("\n".join(steps)))
    return page


def _shortened(headings: list[str], rows: list[list[str]]) -> tuple[Table, Paragraph | None]:
    more = len(rows) - ROWS_SHOWN
    return Table(headings, rows[:ROWS_SHOWN]), Paragraph(f"And {more:,} more.") if more > 0 else None


def _lines(lines: list[int]) -> str:
    return ", ".join(map(str, lines))


def _next_steps(tasks: list[TaskResult], signers: list[str]) -> list[str]:
    """One example of each."""
    steps = []
    if good := next((task for task in tasks if task.verified), None):
        steps.append(f"git merge {good.branch}" if good.branch else f"accord apply {good.run_id}")
        if signers:
            steps.append(f"accord verify {good.run_id} {' '.join(f'--key {key}' for key in signers)}")
    if stopped := next((task for task in tasks if task.run_id and task.outcome == "not verified"), None):
        steps += [f"accord show {stopped.run_id}", f'accord reply {stopped.run_id} "Your correction"']
    return steps
