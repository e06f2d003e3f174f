"""A run of `solve` as a memo: what became of the patch, the evidence for it, and how the run got there."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from accord.checks.output import excerpt
from accord.domain.patches import Outcome
from accord.git.diffs import LOCK_FILES
from accord.git.edits import edits_in, only, shown, without
from accord.plan.panel_report import add_goal, add_panel, add_plan
from accord.reports.blocks import Block, Bullets, Code, Item, Memo, Paragraph, Steps, bullets
from accord.reports.text import count, dollars, shortened, some
from accord.review.report import add_findings
from accord.screening.secrets import redact
from accord.solve.pass_results import Pass, Termination
from accord.solve.results import Difference, Solution, Try
from accord.solve.verdict.ladder import fit_to_accept

MOST_LINES = 400
FAILURE_CHARS = 3000
MOST_NAMES = 50

_NAMES: dict[Outcome, str] = {
    "verified": "Verified patch",
    "harmless": "Unverified patch that breaks nothing",
    "unchecked": "Unchecked patch",
    "changes_tests": "Patch that changes the tests",
    "suspect": "Patch that no examiner has approved",
    "partial": "Patch that leaves old failures",
}


def memo(result: Solution) -> Memo:
    page = Memo(_headline(result), _subject(result), result.reason)
    panel, verdict = result.panel, result.verdict
    if result.undone:
        _add_next(page, result)
        return page
    if panel and not panel.plan:
        page.add("What remains", bullets(list(filter(None, (panel.goal_gap, panel.next_iteration_question)))))
        page.add("Options", Bullets([Item(text, f"Option {n}.") for n, text in enumerate(panel.options, 1)]))
    if verdict and not (result.verified or result.applied):
        page.add("In doubt", bullets([each for each in verdict.doubts if each not in result.reason]))
    page.add("Where a second solution differs", Bullets(list(map(_difference, result.differences))))
    for review in (*result.examinations[-1:], *result.reviews[-1:]):
        add_findings(page, review, result.goal.terms if result.goal else {})
    page.add("The check, on your tree as it now is", Code(excerpt(result.recheck, FAILURE_CHARS)))
    page.add("Deletes what git cannot bring back", bullets(result.deletes[:MOST_NAMES]))
    if result.patch:
        _add_patch(page, result, result.patch, verdict.protected if verdict else {})
    if result.packages:
        advice = Paragraph("They were installed only in the copy. Install them as usual to use the patch.")
        page.add("New packages", bullets(result.packages), advice)
    page.add("Check", *_check(result))
    said = "\n".join(each.summary for review in result.examinations[-1:] for each in review.verdicts)
    page.add("Examiner", *(Paragraph(line) for line in said.splitlines() if line.strip()))
    _add_history(page, result)
    if result.plan:
        add_plan(page, result.plan)
    if result.goal and (result.plan or panel or result.passes):
        add_goal(page, result.goal)
    add_panel(page, panel.rounds if panel else [])
    _add_next(page, result)
    return page


def _subject(result: Solution) -> str:
    """The first paragraph, which is a pasted issue's title. A reply's patch answers the reply, not the task."""
    asked = (
        result.goal.revisions[-1].change
        if result.parent and result.goal and result.goal.revisions
        else result.task
    )
    return shortened(asked.strip().replace("\r\n", "\n").partition("\n\n")[0], 400)


def _headline(result: Solution) -> str:
    name = _NAMES.get(result.verdict.outcome) if result.verdict else "Tested fixes" if result.patch else None
    if result.undone:
        return "Patch taken out"
    if result.resumable:
        return f"{name}, not applied: the run stopped early" if name else "Stopped before it was solved"
    if result.question:
        return "The implementer has a question"
    if result.panel and not (result.plan or result.applied):
        return "No plan: this needs a person"
    if not name:
        return "Not solved" if result.attempts else "Nothing was tried"
    if result.applied:
        return f"{name}, {'applied' if result.status == 'done' else 'still applied'}"
    return f"{name}, {'not applied' if result.status == 'done' else 'not applied: a person must decide'}"


def _add_history(page: Memo, result: Solution) -> None:
    """One attempt is told by the worker's account alone, since its verdict is the run's."""
    attempts = result.attempts
    if len(attempts) > 1:
        path = Steps([_name(attempt) for attempt in attempts])
        page.add("Attempts", path, Bullets(list(map(_attempt, attempts))), only="text")
    elif attempts and attempts[0].summary and attempts[0].summary not in result.reason:
        page.add("The worker's own account", Paragraph(shortened(attempts[0].summary, 600)), only="text")
    page.add("The ladder", *_ladder(result), only="page")
    page.add("Reviews", Bullets(list(_reviews(result))))
    page.add("Turned down", Bullets([_pass(number, each) for number, each in enumerate(result.passes, 1)]))
    page.add("Termination gate", Bullets(list(map(_termination, result.terminations)), tree=True))


def _difference(each: Difference) -> Item:
    rulings = {
        "first": "This patch is right",
        "second": "The second is right",
        "either": "The task rules it out",
    }
    ruling = f'{rulings[each.right]}: "{each.quote}"' if each.right else "The task does not say."
    return Item(
        each.input,
        "Input:",
        [Item(each.first, "This patch:"), Item(each.second, "The second:"), Item(ruling)],
    )


def _add_patch(page: Memo, result: Solution, patch: str, protected: dict[str, str]) -> None:
    if protected:
        page.add("Changed expectations", *_diff(only(patch, protected), result))
    failed = result.verdict and not (fit_to_accept(result.verdict) or result.question)
    page.add("The best patch, which failed" if failed else "Patch", *_diff(without(patch, protected), result))


def _diff(patch: str, result: Solution) -> Iterator[Block]:
    """Without git's blob ids, the body of a binary file, or a credential, since a report is passed around."""
    lines = []
    # Lock files come last, so that their bulk never pushes the code past the cut.
    for edit in sorted(edits_in(patch), key=lambda edit: PurePosixPath(edit.path).name in LOCK_FILES):
        text, binary, _ = edit.diff.partition("GIT binary patch")
        lines += [
            line for line in redact(text + binary).rstrip("\n").split("\n") if not line.startswith("index ")
        ]
    yield Code("\n".join(line[:1000] for line in lines[:MOST_LINES]), "diff")
    if len(lines) > MOST_LINES or any(len(line) > 1000 for line in lines):
        files = some([shown(edit.path) for edit in edits_in(patch)])
        yield Paragraph(
            f"Cut short. It changes {files}. `accord apply {result.run_id} --print` gives it whole."
        )


def _check(result: Solution) -> Iterator[Block]:
    if not (result.check and (baseline := result.baseline)):
        if result.attempts:
            yield Paragraph("None was given or found. Name one with --check, or in accord.toml.")
        return
    counted = (
        f" ({len(baseline.failing)} failing, {count(baseline.tests, 'test')} run)" if baseline.tests else ""
    )
    before = f"{'passed' if baseline.passed else 'failed'}{counted}{', from the cache' * baseline.cached}"
    origin = f" ({result.check_origin})" if result.check_origin else ""
    commands = " and ".join(f"`{command}`" for command in result.checks or [result.check])
    confined = {None: "", "none": ", with no sandbox"}.get(
        result.sandbox, f", in the sandbox ({result.sandbox})"
    )
    yield Paragraph(f"{commands}{origin}{confined}. Before any patch it {before}.")
    if verdict := result.verdict:
        groups = {
            "Fixed:": [] if some(verdict.fixed) in result.reason else verdict.fixed,
            "Still failing:": verdict.still_failing,
            "Newly broken:": verdict.newly_broken,
            "No longer run:": verdict.lost,
            "Flaky:": verdict.flaky,
        }
        yield Bullets([Item(some(names), lead) for lead, names in groups.items() if names])
        yield Code("" if result.verified else excerpt(verdict.output, FAILURE_CHARS))


def _ladder(result: Solution) -> Iterator[Block]:
    """Each attempt with its check's output, but for the one that the section on the check has shown."""
    yield Steps([_name(attempt) for attempt in result.attempts])
    for attempt in result.attempts:
        yield Bullets([_attempt(attempt)])
        if attempt.check != result.verdict:
            yield Code(excerpt(attempt.check.output, FAILURE_CHARS))


def _name(attempt: Try) -> str:
    return f"repair {attempt.repair}" if attempt.repair else attempt.rung


def _attempt(attempt: Try) -> Item:
    again = " The same patch as before, so it was not checked again." * attempt.repeated
    told = attempt.summary and attempt.summary not in attempt.check.reason
    said = [Item(shortened(attempt.summary, 600), "Its own account:")] if told else []
    return Item(attempt.check.reason + again, f"{_name(attempt)} ({shortened(attempt.worker, 60)}):", said)


def _reviews(result: Solution) -> Iterator[Item]:
    for number, review in enumerate(result.reviews, 1):
        seats = ", ".join(dict.fromkeys(f"{each.seat}: {each.counted}" for each in review.verdicts))
        left = [Item(f"{each.reason}.", f"Not reviewed, {each.file}:") for each in review.not_reviewed[:30]]
        yield Item(f"{review.exit or 'not completed'} ({seats})", f"Review {number}:", left)


def _pass(number: int, turn: Pass) -> Item:
    gaps = [Item(shortened(gap.headline, 300), f"{gap.term} {gap.file}".strip() + ":") for gap in turn.gaps]
    return Item(
        f"{turn.course.direction}: {turn.course.reason}." if turn.course else "", f"Pass {number}.", gaps
    )


def _termination(gate: Termination) -> Item:
    seats = [
        Item(
            shortened(each.gap if each.verdict == "unsatisfied" else each.evidence, 400),
            f"{seat} ({each.verdict}):",
        )
        for seat, each in gate.audits.items()
    ]
    return Item(gate.exit, "", [*seats, *(Item(text, "Downgraded:") for text in gate.downgrades)])


def _add_next(page: Memo, result: Solution) -> None:
    blocks: list[Block] = []
    for step in result.next_steps:
        blocks += [Paragraph(f"To {step.to}:"), Code(step.command)]
    if result.next_command and result.next_calls:
        cost = result.next_cost_usd
        price = (
            "their price is unknown"
            if cost is None
            else f"about {dollars(cost)} at this run's cost for a call"
        )
        words = f"To have a panel plan from these failures ({result.next_calls} calls or more; {price}):"
        blocks += [Paragraph(words), Code(result.next_command)]
    page.add("Next", *blocks)
