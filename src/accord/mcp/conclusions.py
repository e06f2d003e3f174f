"""A run's ending in few words: what the host must act on or pass on. The rest stays in the record."""

import shlex
import shutil
import sys
from collections.abc import Callable
from typing import Any

from accord.decide.report import front_page
from accord.decide.results import Decision
from accord.domain.base import Json
from accord.domain.errors import NeedsNetwork
from accord.domain.results import Result
from accord.engine.memos import memo_of
from accord.engine.stored import result_of
from accord.mcp.tickets import Ticket
from accord.plan.results import PlanResult
from accord.record.records import Record
from accord.reports.cost import cost_line
from accord.reports.markdown import to_markdown
from accord.reports.stored import StoredResult
from accord.reports.text import shortened
from accord.review.results import Finding, ReviewResult
from accord.solve.results import Solution

MOST_CHARS = 500
MOST_ITEMS = 15
WHOLE_CHARS = 10_000  # a memo, a plan or a patch is of use only whole


def conclusion(record: Record, ticket: Ticket) -> Json:
    result = result_of(record)
    answer = result.model_dump(include={"run_id", "kind", "status", "reason", "calls", "cost_usd"})
    if record.result is None:
        answer |= {"status": "interrupted", "reason": ticket.fault or result.reason}
    if result.resumable and ticket.cancelled:
        answer["status"] = "cancelled"
    if result.resumable:
        # Nothing of what the seats said: a round may be half in, and the run may go on.
        details: Json = {"resumable": True, "next": "Tell the user. If they agree, resume goes on with it."}
        details |= {"check": ticket.check} if ticket.check else {}
        if result.resume_with == NeedsNetwork.resume_with:
            command = f"{_accord()} resume {result.run_id} {result.resume_with}"
            details["next"] = f"Only the user can grant this. Give them the command: {command}"
    elif isinstance(result, StoredResult):  # an earlier release's, whose fields may differ
        details = {"headline": memo_of(result).headline}
    else:
        details = {"headline": memo_of(result).headline, **_DETAILS[result.kind](result)}
    answer |= _clipped(details) | {"notes": _clipped(result.notes), "cost": cost_line(result)}
    if result.warnings:
        answer["warnings"] = _clipped(result.warnings)
    if result.status == "needs_human" and not result.resumable:
        answer.setdefault("next", "Put this to the user. Pass on their answer with reply.")
    if result.parent:
        answer["parent"] = result.parent
    if found := record.start["found"]:
        answer["worker_found_through"] = found
    return answer | _whole_parts(result) | {"report": f"{_accord()} show {result.run_id}"}


def _whole_parts(result: Result) -> Json:
    """What is never clipped: a memo, a plan or a patch."""
    answer: Json = {}
    if isinstance(result, Decision) and result.summary and not result.resumable:
        page = to_markdown(front_page(result))
        answer["memo"] = page if len(page) <= WHOLE_CHARS else "It is long: see the report."
    if isinstance(result, PlanResult) and result.plan and len(result.plan.model_dump_json()) <= WHOLE_CHARS:
        answer["plan"] = result.plan.to_json()
    if isinstance(result, Solution) and result.patch and not (result.applied or result.resumable):
        answer["patch"] = result.patch if len(result.patch) <= WHOLE_CHARS else "It is long: see the report."
        answer["user_applies_with"] = f"{_accord()} apply {result.run_id}"
    if isinstance(result, ReviewResult) and result.patch:
        answer["user_applies_tested_fixes_with"] = f"{_accord()} apply {result.run_id}"
    return answer


def _decision(decision: Decision) -> Json:
    keys = {"choice", "none_of_these", "conditions", "score", "outcome", "state", "route", "questions"}
    backers = [each for each in decision.positions if each.choice == decision.choice]
    written = decision.summary.recommendation if decision.summary else ""
    why = written or (backers[0].reasoning if backers else None)
    return decision.model_dump(include={*keys, "unchecked_figures", "unread"}) | {
        "why": why,
        "objections": [each.model_dump(include={"claim", "ruling"}) for each in decision.objections],
        "dissent": [each.choice for each in decision.positions if each.choice != decision.choice],
    }


def _plan(result: PlanResult) -> Json:
    return result.model_dump(include={"exit", "plan", "options", "goal_gap", "changed"})


def _review(result: ReviewResult) -> Json:
    return result.model_dump(include={"exit", "not_reviewed", "sandbox"}) | {
        "findings": [_finding(each) for each in sorted(result.findings, key=lambda each: not each.blocking)],
        "fixed": [each.id for each in result.fixed],
        "check": result.check and result.check.summary,
    }


def _finding(finding: Finding) -> Json:
    return finding.model_dump(
        include={"id", "file", "line", "blocking", "undecided", "evidence", "state", "problem", "remedy"}
    )


def _solution(result: Solution) -> Json:
    answer = result.model_dump(include={"verified", "applied", "conflicts", "sandbox"})
    answer |= result.model_dump(include={"question", "differences", "packages"}, exclude_defaults=True)
    if result.verdict:
        answer |= result.verdict.model_dump(include={"still_failing", "newly_broken", "protected"})
    if result.panel and result.panel.options:
        answer["options"] = result.panel.options
    if reviews := result.reviews or result.examinations:
        answer["findings"] = [_finding(each) for each in reviews[-1].findings if each.stands]
    if result.next_command:
        answer["next"] = (
            f"A panel takes about {result.next_calls} more calls. If the user agrees, solve with from_run."
        )
    return answer | {
        "attempts": [
            {"rung": each.rung, "worker": each.worker, "check": each.check.outcome}
            for each in result.attempts
        ],
    }


_DETAILS: dict[str, Callable[[Any], Json]] = {
    "decide": _decision,
    "plan": _plan,
    "review": _review,
    "solve": _solution,
}


def _clipped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _clipped(part) for key, part in value.items()}
    if isinstance(value, list):
        more = len(value) - MOST_ITEMS
        return [*map(_clipped, value[:MOST_ITEMS]), *[f"and {more:,} more in the report"] * (more > 0)]
    return shortened(value, MOST_CHARS) if isinstance(value, str) and len(value) > MOST_CHARS else value


def _accord() -> str:
    """The command that runs this Accord. A plugin's copy is not on the PATH."""
    return "accord" if shutil.which("accord") else f"{shlex.quote(sys.executable)} -Pm accord"
