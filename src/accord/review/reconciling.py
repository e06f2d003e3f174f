"""Joining this review's findings to the earlier ones: which are new, still open, fixed or dismissed."""

from collections.abc import Sequence

from accord.domain.base import Model
from accord.engine.run import together
from accord.git.parts import PART_CHARS, split
from accord.review import briefs
from accord.review.memory import Code
from accord.review.results import Finding, ReviewRequest, ReviewResult
from accord.review.seats import Seats
from accord.review.verdict import own
from accord.review.verdict.causes import name_families
from accord.review.verdict.findings import confirm, is_again, lack_in, mark_dismissed, ordered


class Anchors(Model):
    anchors: list[str]
    removed: list[bool]


class Reconciler:
    def __init__(self, seats: Seats, request: ReviewRequest, code: Code) -> None:
        self._seats, self._request, self._recalled, self._code = seats, request, request.recalled, code

    async def into(self, result: ReviewResult) -> None:
        """`result` holds what the seats and Accord's own code have just found."""
        findings = result.findings
        for finding in findings:
            finding.id = finding.id if finding.dismissal else ""
        left = [old.model_copy(deep=True) for old in self._recalled.findings if not _matched(old, findings)]
        standing = [old for old in left if old.by_a_seat and (old.stands or self._is_challenged(old))]
        mended = await together(*map(self._is_mended, standing))
        fixed = [old for old, gone in zip(standing, mended, strict=True) if gone]
        fixed += [old for old in left if old.stands and self._was_looked_for(old)]
        findings += [
            old for old in left if old not in fixed and (old in standing or self._still_applies(old))
        ]
        findings += own.shortfall(sorted(self._seats.shortfalls), [])
        for finding in findings:
            finding.state = "open" if finding.id and not finding.dismissal else finding.state
        await self._anchor(findings)
        self._heed_rulings(findings)
        result.fixed = [
            old.model_copy(update={"state": "fixed", "blocking": False, "undecided": None}) for old in fixed
        ]
        result.findings = ordered(findings, self._request.goal.terms, self._recalled.issued)
        name_families(result.findings, [])

    def _is_challenged(self, old: Finding) -> bool:
        return self._request.challenge is not None and old.id in self._request.challenge.findings

    def _was_looked_for(self, old: Finding) -> bool:
        """Accord's own code has looked again, and has not found it."""
        return old.kind in ("credential", "unread") or (
            old.kind == "check" and self._request.check is not None
        )

    def _still_applies(self, old: Finding) -> bool:
        if old.by_a_seat:
            return self._recalled.unchanged or (
                old.file in self._recalled.reused and old.id not in self._recalled.touched
            )
        return old.kind == "doubt" and self._recalled.unchanged and bool(old.files)

    async def _is_mended(self, old: Finding) -> bool:
        """For a finding that no seat has raised again. It stays as it was unless there is evidence."""
        recalled, reproducer = self._recalled, self._seats.reproducer
        if old.trial and not recalled.same_code:
            if reproducer and old.trial.reproduced:
                old.trial = await reproducer.trial(old)
                if old.trial.on_change.passed:
                    old.confirmation = "Its script now passes."
                    return True
            else:
                old.trial.tested, old.trial.fix_fault = False, "it was not tried on this version"
        if old.id in recalled.gone and not (reproducer and old.trial and old.trial.reproduced):
            old.confirmation = "The code that it quotes is gone, and no seat raised it again."
            return True
        return (old.id in recalled.due or self._is_challenged(old)) and await self._is_refuted(old)

    async def _is_refuted(self, old: Finding) -> bool:
        run, subject, challenge = self._seats.run, self._seats.subject, self._request.challenge
        near = [file for file in subject.change.files if file.path == old.file]
        part = split(
            [*near, *(file for file in subject.to_read if file not in near)], subject.part_chars or PART_CHARS
        )
        why = f"a person challenged {old.id}" if challenge else f"the push may have mended {old.id}"
        run.escalate(f"confirm/{old.id}", "confirmer", why)
        more = briefs.challenged(challenge.text) if challenge else briefs.RAISED_EARLIER
        brief = briefs.confirm_brief(subject, old, more=more)
        reply, place = await self._seats.confirmation(old.id, old, next(iter(part), []), brief, 0)
        touched = old.id in self._recalled.touched
        # Three seats have read the changed code and not raised it, so there the confirmer need not quote any.
        if touched and reply.ruling == "refuted":
            old.confirmation = f"Refuted: {reply.evidence}"
            return True
        if old.blocking and not touched and (reply.ruling == "cannot_tell" or lack_in(reply, place)):
            old.confirmation = f"No evidence against it: {reply.evidence}"
            return False
        confirm(old, reply, place, subject.goal.terms)
        return not (old.stands or challenge)

    async def _anchor(self, findings: Sequence[Finding]) -> None:
        cited = [f for f in findings if f.by_a_seat and (not f.anchor or f.id in self._recalled.touched)]

        async def read() -> Anchors:
            anchors = [await self._code.anchor(finding) for finding in cited]
            return Anchors(
                anchors=anchors, removed=[await self._code.is_removed(finding) for finding in cited]
            )

        if cited:
            found = await self._seats.run.step("anchors", Anchors, read)
            for finding, anchor, removed in zip(cited, found.anchors, found.removed, strict=True):
                finding.anchor, finding.removed = anchor, removed
        for finding in findings:
            finding.anchor = finding.anchor or self._request.change.tree

    def _heed_rulings(self, findings: list[Finding]) -> None:
        """Those on a seat's finding that was raised again have been heeded already."""
        for ruled in self._recalled.dismissed:
            again = [finding for finding in findings if finding.identity == ruled.identity]
            for finding in again:
                mark_dismissed(finding, ruled.model_copy(update={"id": ruled.id or finding.id}))
            listed = again or any(
                (finding.id, finding.file, finding.dismissal) == (ruled.id, ruled.file, ruled.dismissal)
                for finding in findings
            )
            if ruled.by_a_seat and not listed:
                findings.append(ruled.model_copy(deep=True))


def _matched(old: Finding, findings: Sequence[Finding]) -> bool:
    """Give its id to the finding that raises it again, if there is one."""
    if new := next(
        (new for new in findings if not new.id and not new.dismissal and is_again(old, new)), None
    ):
        new.id = old.id
    return new is not None
