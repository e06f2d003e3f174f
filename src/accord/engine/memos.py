"""The memo for any result: its own kind's sections, then what every run reports."""

from accord.domain.results import DryRun, Result
from accord.domain.signoff import Signoff
from accord.engine.protocols import module_of
from accord.reports.blocks import Code, Memo, Paragraph, Table, Tone, bullets
from accord.reports.cost import cost_line
from accord.reports.stored import StoredResult
from accord.reports.text import count, dollars


def memo_of(result: Result) -> Memo:
    if isinstance(result, Signoff):
        standing = f"A ruling on run {result.about}, sealed as record {result.run_id}."
        badge: tuple[str, Tone] = ("Approved", "good") if result.approved else ("Rejected", "bad")
        if result.finding:
            standing, badge = (
                f"{standing} It counts from the next review, until that code changes.",
                ("Dismissed", ""),
            )
        return Memo(result.reason, standing=standing, badge=badge)
    if result.dry_run:
        return _dry_run(result, result.dry_run)
    memo = own_memo(result)
    if any(worker.placeholder for worker in result.workers):
        memo.headline += f" (mock: no model was consulted{' for some seats' * (len(result.workers) > 1)})"
        memo.badge = ("Mock run", "")
    if result.warnings:
        memo.standing = " ".join(filter(None, [*result.warnings, memo.standing]))
    memo.add("Notes", bullets([note for note in result.notes if note not in result.warnings]))
    memo.add("Cost", Paragraph(cost_line(result)), only="text")
    if result.parent:
        memo.add("In reply to", Paragraph(f"Run {result.parent}."))
    if result.run_id:
        verb, words = (
            ("resume", "To go on from what is stored:") if result.resumable else ("verify", "To check it:")
        )
        flags = "--restart" if result.needs_restart else result.resume_with
        command = Code(f"accord {verb} {result.run_id} {flags}".rstrip())
        memo.add("Record", Paragraph(f"Run {result.run_id}. {words}"), command, only="text")
    return memo


def own_memo(result: Result) -> Memo:
    """The sections that belong to the result's kind. These are sealed with it."""
    if isinstance(result, StoredResult):
        return result.memo()
    memo: Memo = module_of(result.kind, "report").memo(result)
    return memo


def _dry_run(result: Result, plan: DryRun) -> Memo:
    likely = (
        f"If nothing is contested: {count(len(plan.calls), 'call')}, likely cost {dollars(plan.cost_usd)}."
    )
    caps = f"The run would pause at {plan.limits.max_calls} calls or {dollars(plan.limits.max_cost)}."
    standing = " ".join([*result.warnings, likely, f"Worst case: {dollars(plan.worst_usd)}.", caps])
    memo = Memo(result.reason, standing=standing, badge=("Dry run", ""))
    rows = [
        [call.seat, call.worker, call.access, f"{call.chars:,}", dollars(call.cost_usd)]
        for call in plan.calls
    ]
    memo.add("Calls", Table(["Seat", "Worker", "Access", "Characters", "Likely cost"], rows))
    memo.add("Material that would be sent", bullets(plan.material))
    memo.add("Notes", bullets([note for note in result.notes if note not in result.warnings]))
    return memo
