"""What one review leaves to the next of the same branch or pull request, and what of it still holds."""

import asyncio
from collections.abc import Iterable, Sequence

from accord.domain.base import Model
from accord.domain.errors import Refused
from accord.git.change import Change, version
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.tree_diffs import Trees, diff_trees
from accord.review.replies import Citation
from accord.review.results import Dismissal, Finding, Recalled, ReviewRequest, ReviewResult
from accord.review.verdict import reach
from accord.review.verdict.citations import Place, by_quotation, in_diff, in_text
from accord.review.verdict.findings import is_again, mark_dismissed


class Seen(Model):
    version: str
    names: dict[str, str] = {}  # as `reach.definitions` gives them


class Memory(Model):
    run: str | None = None
    base: str = ""
    tree: str = ""
    purpose: str = ""  # a hash
    terms: str = ""  # a hash
    files: dict[str, Seen] = {}
    findings: list[Finding] = []  # the dismissed ones too
    issued: int = 0

    def dismiss(self, id: str, dismissal: Dismissal) -> bool:
        """Whether there is such a finding."""
        found = [finding for finding in self.findings if finding.id == id]
        for finding in found:
            mark_dismissed(finding, finding.model_copy(update={"dismissal": dismissal}))
        return bool(found)


def memory_of(request: ReviewRequest, result: ReviewResult) -> Memory:
    """Of a review that ran to its end."""
    change = request.change
    return Memory(
        run=result.run_id,
        base=request.line.base,
        tree=change.tree,
        purpose=version(change.purpose),
        terms=request.terms_digest,
        files={file.path: Seen(version=file.version, names=reach.definitions(file)) for file in change.files},
        findings=result.findings,
        issued=max([request.recalled.issued, *(int(finding.id[1:]) for finding in result.findings)]),
    )


class Code:
    """The code under review, as far as it is at hand: the tree, or else the diff."""

    def __init__(self, change: Change, checkouts: ReadOnlyCheckouts) -> None:
        self._files, self._checkouts = {file.path: file for file in change.files}, checkouts
        self._texts: dict[str, str] = {}

    async def find(self, finding: Finding) -> Place:
        """Where its quotation now stands. A line that the change removes stands in the diff."""
        path = finding.file or ""
        cited = Citation(file=path, line=finding.line or 1, quote=finding.quote)
        place = in_text(cited, path, await self._text(path))
        if place.fault and finding.removed and path in self._files:
            return in_diff(cited, self._files[path])
        if place.fault and not await self._text(path):
            return by_quotation(cited, self._files.values()) or place
        return place

    async def anchor(self, finding: Finding) -> str:
        path = finding.file or ""
        lines = (await self._text(path)).split("\n")
        if not finding.located or not any(lines):
            return self._files[path].version if path in self._files else version(*lines)
        return reach.anchor(lines, finding.line or 1, finding.quote.strip().count("\n") + 1)

    async def is_removed(self, finding: Finding) -> bool:
        cited = Citation(file=finding.file or "", line=finding.line or 1, quote=finding.quote)
        return finding.located and bool(in_text(cited, cited.file, await self._text(cited.file)).fault)

    async def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = await self._checkouts.read(path) or self._from_diff(path)
        return self._texts[path]

    def _from_diff(self, path: str) -> str:
        file = self._files.get(path)
        rows = [row for hunk in file.hunks for row in file.rows(hunk) if row.sign != "-"] if file else []
        known = {row.line: row.text for row in rows if row.line <= 10**6}
        return "\n".join(known.get(n, "") for n in range(1, max(known, default=0) + 1))


async def recall(
    memory: Memory, request: ReviewRequest, trees: Trees | None, *, fresh: bool = False
) -> Recalled:
    """`fresh` keeps the ids and the rulings, and has every file read again."""
    change = request.change
    same_terms = memory.terms == request.terms_digest and not fresh
    same_code = (memory.base, memory.tree) == (request.line.base, change.tree)
    names = await asyncio.to_thread(_touched_names, memory, request, trees) if same_terms else None
    recalled = Recalled(run=memory.run, issued=memory.issued, same_code=same_code)
    recalled.unchanged = same_terms and same_code and memory.purpose == version(change.purpose)
    if names is not None:
        recalled.reused = _reused(memory, change, names, recalled.unchanged)
    with ReadOnlyCheckouts(lambda: trees) as checkouts:
        code = Code(change, checkouts)
        for finding in (old.model_copy(deep=True) for old in memory.findings):
            # A finding from elsewhere on the branch has no id yet, and so was not made on this very tree.
            if (
                finding.by_a_seat
                and not (same_code and finding.id)
                and not await _holds(finding, code, recalled)
            ):
                if finding.dismissal:
                    continue
                recalled.touched.append(finding.id)
            (recalled.dismissed if finding.dismissal else recalled.findings).append(finding)
    standing = [finding for finding in recalled.findings if finding.stands and finding.by_a_seat]
    recalled.due = [f.id for f in standing if not recalled.unchanged and _is_due(f, recalled, names)]
    return recalled


async def _holds(finding: Finding, code: Code, recalled: Recalled) -> bool:
    """Move a finding to where its code now is, and say whether that code is as it was."""
    if finding.located:
        if (place := await code.find(finding)).fault:
            recalled.gone.append(finding.id)
            return False
        finding.file, finding.line = place.file, place.line
    return finding.anchor == await code.anchor(finding)


def _is_due(finding: Finding, recalled: Recalled, names: set[str] | None) -> bool:
    """A finding is put to the confirmer again only if the push could have mended it, or any push would re-roll it."""
    if names is None or finding.file not in recalled.reused or finding.id in recalled.touched:
        return True
    if recalled.same_code:  # only the stated purpose is new
        return finding.term == "G1"
    said = (finding.problem, finding.remedy, finding.grounds.evidence if finding.grounds else "")
    return reach.mentions(said, names)


def _reused(memory: Memory, change: Change, names: set[str], unchanged: bool) -> list[str]:
    # An unchanged head costs no call, unless the last review was not the one that the user asked for.
    unsettled = [f for f in memory.findings if f.undecided and (f.kind == "shortfall" or not unchanged)]
    again = {path for finding in unsettled for path in finding.files}
    return [
        file.path
        for file in change.files
        if file.version
        and file.version == memory.files.get(file.path, Seen(version="")).version
        and file.path not in again
        and not reach.uses(file, names)
    ]


def _touched_names(memory: Memory, request: ReviewRequest, trees: Trees | None) -> set[str] | None:
    """The names whose definitions differ since then, in the change or under it. None if that cannot be told."""
    now, names = {file.path: file for file in request.change.files}, set[str]()
    for path in now.keys() | memory.files.keys():
        seen = memory.files.get(path, Seen(version=""))
        if path not in now or now[path].version != seen.version:
            names |= reach.differing(seen.names, reach.definitions(now[path]) if path in now else {})
    if memory.base == request.line.base:
        return names
    try:
        moved = (
            diff_trees(Trees(trees.store, memory.base, trees.base)).files
            if trees and memory.base.isalnum()
            else None
        )
    except Refused:
        return None
    return None if moved is None else names.union(*map(reach.definitions, moved))


def with_rulings(memory: Memory, ruled: Iterable[Finding], paths: Sequence[str]) -> Memory:
    """Add findings that were dismissed in other reviews of the branch, if they are about this change's files."""
    known = {finding.identity: finding for finding in memory.findings}
    for finding in ruled:
        reworded = (
            f for f in memory.findings if f.id == finding.id and f.identity[:3] == finding.identity[:3]
        )
        if mine := known.get(finding.identity) or next((f for f in reworded if is_again(finding, f)), None):
            mark_dismissed(mine, finding.model_copy(update={"id": mine.id}))
        elif finding.file in paths or finding.file is None:
            known[finding.identity] = finding.model_copy(update={"id": ""})
            memory.findings.append(known[finding.identity])
    return memory
