"""Findings as comments on their lines, with tested fixes as suggestions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from accord.domain.base import Json
from accord.git.change import version
from accord.git.unified import Damaged, parse_diff, parse_hunks
from accord.reports.blocks import Memo
from accord.reports.markdown import to_markdown
from accord.reports.text import count
from accord.review.github.api import PullRequest
from accord.review.report import finding_blocks
from accord.review.results import Finding, ReviewResult
from accord.review.verdict.citations import squeeze

MOST_COMMENTS = 50
MOST_CHARS = 30_000
_MARKER = re.compile(r"<!-- accord-finding (F\d+) (\w+) -->")


class Suggestion(NamedTuple):
    path: str
    first: int
    last: int
    lines: list[str]


def publish(pull: PullRequest, result: ReviewResult, commit: str) -> None:
    """A finding on a line that GitHub's diff does not show is in the summary alone."""
    if not (unposted := list(_unposted(pull, result.findings))):
        return
    shown = {file["filename"]: _ranges(file.get("patch", "")) for file in pull.files()}
    comments = [comment for finding in unposted if (comment := _comment(finding, result.terms, shown))]
    if comments := comments[:MOST_COMMENTS]:
        pull.review(commit, f"Accord has {count(len(comments), 'finding')} to show on the lines.", comments)


def suggestion(patch: str) -> Suggestion | None:
    """GitHub takes one run of whole lines in one file."""
    sections = parse_diff(patch)
    if len(sections) != 1 or len(sections[0].hunks) != 1 or sections[0].added or sections[0].deleted:
        return None
    (hunk,) = sections[0].hunks
    if any(line[0] == "\\" or "\r" in line for line in hunk.lines):
        return None
    changed = [n for n, line in enumerate(hunk.lines) if line[0] != " "]
    start, end = changed[0], changed[-1] + 1
    if all(line[0] == "+" for line in hunk.lines[start:end]):  # it needs a line to stand on
        start, end = (start - 1, end) if start else (start, end + 1)
    lines, first = hunk.lines[start:end], hunk.old_start + start
    last = first + sum(line[0] != "+" for line in lines) - 1
    return Suggestion(sections[0].path, first, last, [line[1:] for line in lines if line[0] != "-"])


def _unposted(pull: PullRequest, findings: Sequence[Finding]) -> Iterator[Finding]:
    """One is known by its id while the memory lasts, and otherwise by the code that it quotes."""
    marked = [(_MARKER.match(comment["body"]), comment) for comment in pull.inline_comments]
    posted = [found.groups() for found, comment in marked if found and pull.is_ours(comment)]
    ids, unclaimed = {id for id, _ in posted}, Counter(code for _, code in posted)
    for finding in sorted(findings, key=lambda finding: finding.state == "new"):
        unclaimed[_code(finding)] -= 1
        known = unclaimed[_code(finding)] >= 0 or (finding.state != "new" and finding.id in ids)
        if not known and finding.located and finding.line and (finding.stands or not finding.downgraded):
            yield finding


def _code(finding: Finding) -> str:
    return version(finding.kind, finding.file or "", squeeze(finding.quote))


def _comment(finding: Finding, terms: dict[str, str], shown: dict[str, list[range]]) -> Json | None:
    def is_shown(path: str, first: int, last: int) -> bool:
        return any(first in lines and last in lines for lines in shown.get(path, []))

    offer = suggestion(finding.tested_fix) if finding.tested_fix else None
    if offer and not (offer.path == finding.file and is_shown(*offer[:3])):
        offer = None
    path, first, last = offer[:3] if offer else (finding.file or "", finding.line or 0, finding.line or 0)
    if not is_shown(path, first, last):
        return None
    body = f"<!-- accord-finding {finding.id} {_code(finding)} -->\n{_text(finding, terms, offer)}"
    span = {"start_line": first, "start_side": "RIGHT"} if first < last else {}
    return (
        {"path": path, "line": last, "side": "RIGHT", "body": body, **span}
        if len(body) <= MOST_CHARS
        else None
    )


def _text(finding: Finding, terms: dict[str, str], offer: Suggestion | None) -> str:
    title = "Blocking" if finding.blocking else "For a person to decide" if finding.undecided else "Advice"
    parts = ["###" + to_markdown(Memo(title, blocks=list(finding_blocks(finding, terms, fix=not offer))))]
    if offer:
        lines = "".join(f"{line}\n" for line in offer.lines)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", lines))])
        parts.append(
            f"**Tested fix:** With it, the script and the check pass.\n\n{fence}suggestion\n{lines}{fence}\n"
        )
    if finding.stands:
        parts.append(f"To overrule it, reply `/accord dismiss {finding.id} REASON` and run the job again.")
    return "\n".join(parts)


def _ranges(patch: str) -> list[range]:
    """The new version's lines in each hunk. GitHub gives the hunks without a header."""
    try:
        hunks = parse_hunks(f"--- a\n+++ b\n{patch}")
    except Damaged:
        return []
    return [
        range(hunk.new_start, hunk.new_start + sum(line[0] in " +" for line in hunk.lines)) for hunk in hunks
    ]
