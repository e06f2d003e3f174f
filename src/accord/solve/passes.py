"""What stands between a patch that passes its check and the user's tree.

[examiner | review] > [cross-check] > [termination gate] > accepted, or: gaps > direction gate > one repair > all again
"""

from accord.engine.run import Run
from accord.review.briefs import ReviewInput
from accord.review.results import COMMENTS_ONLY, Review
from accord.review.triplet import one_seat, triplet
from accord.solve import endings
from accord.solve.attempts import Attempts
from accord.solve.audit import audit
from accord.solve.briefs import batch, check_report, question_from_comments
from accord.solve.cross_check.protocol import CrossChecker
from accord.solve.examiner import examiner_seat
from accord.solve.pass_results import Gap, Pass
from accord.solve.results import Solution, SolveRequest, Try
from accord.solve.verdict.direction import (
    by_priority,
    course,
    gaps_in_check,
    gaps_in_differences,
    gaps_in_review,
)
from accord.solve.verdict.green import cleared, doubted
from accord.solve.verdict.ladder import GREEN, ends_the_climb, last_resort, review_trigger
from accord.solve.verdict.termination import PERMITTED, gaps_named


class _ForAPerson(Exception):
    """No repair can settle it. The message says why."""


class Passes:
    def __init__(self, run: Run, request: SolveRequest, attempts: Attempts, result: Solution) -> None:
        self._run, self._request, self._attempts, self._result = run, request, attempts, result
        self._cross = CrossChecker(run, request, attempts, result) if request.cross_check else None
        self._left = request.pass_budget

    async def settle(self, candidate: Try) -> str:
        """Returns why the patch that the result stands on is not accepted, or nothing if it is."""
        try:
            while gaps := await self._gaps(candidate):
                turn = self._direction_gate(candidate, gaps)
                self._left -= 1
                candidate = await self._attempts.repair(candidate, batch(turn), turn.gaps[0].headline)
        except _ForAPerson as stop:
            waits = candidate.check.outcome == "asked" or candidate.check.unrelated
            endings.stand_on(self._result, candidate if waits else last_resort(self._result.attempts))
            return str(stop)
        return ""

    def _direction_gate(self, candidate: Try, gaps: list[Gap]) -> Pass:
        turn = Pass(tree=candidate.tree, gaps=by_priority(gaps, list(self._attempts.goal.terms)))
        self._result.passes.append(turn)
        turn.course = course(self._result.passes, self._left)
        if turn.course.direction in ("stop", "escalate"):
            raise _ForAPerson(f"{turn.course.reason}. What remains: {turn.gaps[0].headline}")
        return turn

    async def _gaps(self, candidate: Try) -> list[Gap]:
        green = candidate.check.outcome in GREEN
        endings.stand_on(self._result, candidate)
        if not green and ends_the_climb(candidate.check):
            raise _ForAPerson(candidate.check.reason)
        if seen := next((each for each in self._result.passes if each.tree == candidate.tree), None):
            return seen.gaps
        if not green:
            return gaps_in_check(candidate.check)
        if gaps := await self._read(candidate):
            return gaps
        candidate.check = cleared(candidate.check)
        endings.stand_on(self._result, candidate)
        if gaps := await self._cross_checked(candidate):
            return gaps
        return await self._audited(candidate) if self._attempts.goal.harness.continuation else []

    async def _read(self, candidate: Try) -> list[Gap]:
        """Where three review seats read the patch anyway, they stand in for the examiner."""
        result = self._result
        trigger = review_trigger(
            self._request, candidate, reviewed=bool(result.reviews or result.terminations)
        )
        if trigger and (gaps := await self._reviewed(candidate, trigger)):
            return gaps
        second = await self._cross.second_to_drive(candidate) if self._cross else None
        if not trigger and any(each.blockers for each in result.examinations[-1:]):
            candidate.check = doubted(candidate.check, "it repairs a patch that an examiner turned down")
        if second or (candidate.check.outcome == "suspect" and not trigger):
            return await self._examined(candidate, second)
        return []

    async def _examined(self, candidate: Try, second: Try | None) -> list[Gap]:
        held, why = self._result.examinations, candidate.check.reason
        trigger = why if candidate.check.outcome == "suspect" else "--cross-check needs a driver."
        self._run.escalate(f"examiner/{len(held) + 1}", "examiner", trigger)
        subject, seat = await self._subject(candidate), examiner_seat(candidate, self._run.workers, second)
        held.append(review := Review())
        with self._attempts.checkouts(candidate.patch) as checkouts:
            reproducer = self._attempts.reproducer(candidate, checkouts)
            replies = await one_seat(self._run, subject, checkouts, review, seat, reproducer)
        if self._cross and second:
            self._cross.take_driver(replies)
        if review.blockers or review.exit in (None, COMMENTS_ONLY):
            self._doubt(candidate, "its examiner does not approve it")
        if review.exit in (None, COMMENTS_ONLY):
            raise _ForAPerson(f"the examiner leaves it to you: {_undecided(review)}")
        return gaps_in_review(review)

    async def _cross_checked(self, candidate: Try) -> list[Gap]:
        differences = await self._cross.differences(candidate) if self._cross else []
        if gaps := gaps_in_differences(differences):
            self._doubt(candidate, "the task's words side with a second solution")
        elif unsettled := next((each for each in differences if not each.right), None):
            raise _ForAPerson(
                f"a second solution behaves differently, and the task does not say which is right. For "
                f"{unsettled.input}, should the result be {unsettled.first} (this patch) or {unsettled.second}?"
            )
        return gaps

    def _doubt(self, candidate: Try, why: str) -> None:
        if candidate.check.outcome == "verified":
            candidate.check = doubted(candidate.check, why)
            endings.stand_on(self._result, candidate)

    async def _reviewed(self, candidate: Try, trigger: str) -> list[Gap]:
        review = await self._review(candidate, trigger)
        if review.exit == COMMENTS_ONLY and candidate.rung == "panel" and self._left:
            self._left -= 1
            review = await self._review(
                candidate, "No seat approved or rejected.", question_from_comments(review)
            )
        if review.exit in (None, COMMENTS_ONLY):
            raise _ForAPerson(f"no finding blocks it, but its review does not pass it: {_undecided(review)}")
        return gaps_in_review(review)

    async def _review(self, candidate: Try, trigger: str, question: str = "") -> Review:
        reviews = self._result.reviews
        self._run.escalate(f"review/{len(reviews) + 1}", "review", trigger)
        subject = await self._subject(candidate, len(reviews) + 1, question)
        reviews.append(Review())
        with self._attempts.checkouts(candidate.patch) as checkouts:
            reproducer = self._attempts.reproducer(candidate, checkouts)
            await triplet(self._run, subject, checkouts, reviews[-1], reproducer)
        return reviews[-1]

    async def _audited(self, candidate: Try) -> list[Gap]:
        if not self._left:
            raise _ForAPerson("the pass budget is spent, so the termination gate could not be asked")
        self._left -= 1
        held = self._result.terminations
        with self._attempts.checkouts(candidate.patch) as checkouts:
            held.append(await audit(self._run, await self._subject(candidate, len(held) + 1), checkouts))
        if not (gaps := gaps_named(held[-1].audits)) and held[-1].exit != PERMITTED:
            raise _ForAPerson(
                "the termination gate withholds the claim, as a seat could not tell if the goal is met"
            )
        return gaps

    async def _subject(self, candidate: Try, number: int = 0, question: str = "") -> ReviewInput:
        """Examinations are numbered apart from reviews, since a round's scripts are stored by its number."""
        goal, result = self._attempts.goal, self._result
        return ReviewInput(
            change=await self._attempts.change(candidate),
            goal=goal.model_copy(update={"iteration_question": question}) if question else goal,
            check=check_report(self._request.check, candidate.check),
            context=self._request.context,
            conventions=self._attempts.conventions,
            round=number or len(result.examinations) + len(result.reviews) + 1,
            earlier=[
                finding for review in (*result.examinations, *result.reviews) for finding in review.findings
            ],
        )


def _undecided(review: Review) -> str:
    return next((each.problem for each in review.questions), "none of its files could be read")
