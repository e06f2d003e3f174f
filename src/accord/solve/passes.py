"""What stands between a patch and the user's tree.

check > [review] > [termination gate] > accepted, or: gaps > direction gate > one batched repair > all again
"""

from accord.engine.run import Run
from accord.review.briefs import ReviewInput
from accord.review.results import COMMENTS_ONLY, Review
from accord.review.triplet import triplet
from accord.solve import endings
from accord.solve.attempts import Attempts
from accord.solve.audit import audit
from accord.solve.briefs import batch, check_report, open_questions
from accord.solve.pass_results import Gap, Pass
from accord.solve.results import Solution, SolveRequest, Try
from accord.solve.verdict.direction import by_priority, course, gaps_in_check, gaps_in_review
from accord.solve.verdict.ladder import GREEN, last_resort, review_trigger
from accord.solve.verdict.termination import PERMITTED, gaps_named


class _ForAPerson(Exception):
    """No repair can settle it. The message says why."""


class Passes:
    def __init__(self, run: Run, request: SolveRequest, attempts: Attempts, result: Solution) -> None:
        self._run, self._request, self._attempts, self._result = run, request, attempts, result
        self._left = request.pass_budget

    async def settle(self, candidate: Try) -> str:
        """Returns why the patch that the result stands on is not accepted, or nothing if it is."""
        try:
            while gaps := await self._gaps(candidate):
                turn = self._direction_gate(candidate, gaps)
                self._left -= 1
                candidate = await self._attempts.repair(candidate, batch(turn), turn.gaps[0].headline)
        except _ForAPerson as stop:
            endings.stand_on(self._result, last_resort(self._result.attempts))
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
        outcome = candidate.check.outcome
        endings.stand_on(self._result, candidate)
        if outcome in ("gave_up", "changes_tests"):
            raise _ForAPerson(candidate.check.reason)
        if seen := next((each for each in self._result.passes if each.tree == candidate.tree), None):
            return seen.gaps
        if outcome not in GREEN:
            return gaps_in_check(candidate.check)
        trigger = review_trigger(self._request, candidate)
        if trigger and (gaps := await self._reviewed(candidate, trigger)):
            return gaps
        return await self._audited(candidate) if self._attempts.goal.harness.continuation else []

    async def _reviewed(self, candidate: Try, trigger: str) -> list[Gap]:
        review = await self._review(candidate, trigger)
        if review.exit == COMMENTS_ONLY and candidate.rung == "panel" and self._left:
            self._left -= 1
            review = await self._review(candidate, "No seat approved or rejected.", open_questions(review))
        if review.exit is None:
            raise _ForAPerson("none of its files could be reviewed")
        if review.exit == COMMENTS_ONLY:
            raise _ForAPerson("no finding blocks it, but no review seat approves")
        return gaps_in_review(review)

    async def _review(self, candidate: Try, trigger: str, question: str = "") -> Review:
        reviews = self._result.reviews
        self._run.escalate(f"review/{len(reviews) + 1}", "review", trigger)
        subject = await self._subject(candidate, len(reviews) + 1, question)
        reviews.append(Review())
        with self._attempts.checkouts(candidate.patch) as checkouts:
            await triplet(self._run, subject, checkouts, reviews[-1])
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

    async def _subject(self, candidate: Try, number: int, question: str = "") -> ReviewInput:
        goal = self._attempts.goal
        return ReviewInput(
            change=await self._attempts.change(candidate),
            goal=goal.model_copy(update={"iteration_question": question}) if question else goal,
            check=check_report(self._request.check, candidate.check),
            context=self._request.context,
            round=number,
            earlier=[finding for review in self._result.reviews for finding in review.findings],
        )
