"""a second solution, blind > the examiner's driver > run both on many inputs > the examiner settles, or cannot"""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import Field

from accord.domain.checks import ScriptRun
from accord.domain.goal import BREAKS_NOTHING
from accord.domain.replies import Reply
from accord.engine.asks import Ask
from accord.engine.briefs import joined, material, quoted
from accord.engine.run import Run
from accord.review.replies import Opinion
from accord.solve.attempts import Attempts
from accord.solve.cross_check.search import Found, search
from accord.solve.examiner import SEAT, OpinionWithDriver, shown_patch, stranger_to
from accord.solve.prompts import lens
from accord.solve.results import CHECK_PASSES, CrossCheck, Difference, Solution, SolveRequest, Try
from accord.solve.verdict.ladder import GREEN

OUTPUT_CHARS = 1_000_000
LEAST_QUOTE_CHARS = 8


class Driver(Reply):
    driver: str = ""
    inputs: list[str] = []


class Ruling(Reply):
    number: int
    reason: str = ""
    quote: str = Field(default="", description="The task's words that decide it, copied exactly")
    right: Literal["unsettled", "A", "B", "outside"] = "unsettled"


class Rulings(Reply):
    rulings: list[Ruling] = []


class CrossChecker:
    def __init__(self, run: Run, request: SolveRequest, attempts: Attempts, result: Solution) -> None:
        self._run, self._request, self._attempts, self._result = run, request, attempts, result
        self._state, self._inputs, self._round = CrossCheck(), list[str](), 0

    async def second_to_drive(self, first: Try) -> Try | None:
        """The second solution, for as long as it lacks a driver. It is made once, and has one retry."""
        state = self._result.cross_check = self._state
        if not state.second:
            self._run.escalate("second", "a second solution", "--cross-check asks for one.")
            state.second = await self._attempts.solve_blind(first, None)
            if state.second.check.outcome in ("failed", "unearned", "no_change"):
                state.second = await self._attempts.solve_blind(first, state.second)
        if not _is_sound(state.second):
            state.problem = f"the second worker found no solution. {state.second.check.reason.rstrip('.')}"
        return None if state.problem or state.driver else state.second

    def take_driver(self, replies: Sequence[Opinion]) -> None:
        for reply in replies:
            if isinstance(reply, OpinionWithDriver) and reply.driver.strip() and not self._state.driver:
                self._state.driver, self._inputs = reply.driver, reply.inputs

    async def differences(self, first: Try) -> list[Difference]:
        state, second = self._state, self._state.second
        if not (second and _is_sound(second)):
            return []
        self._round += 1
        found = await self._search(first, second, "")
        if found.problem and self._round == 1:
            await self._mend_driver(first, second, found.problem)
            found = await self._search(first, second, "/again")
        state.compared, state.problem = found.compared, found.problem.partition("\n")[0]
        self._result.differences = found.differences
        if found.differences:
            await self._settle(found.differences, [first, second])
        return found.differences

    async def _search(self, first: Try, second: Try, again: str) -> Found:
        project = self._attempts.project

        async def drive(solution: Try, lines: Sequence[str], limit: float) -> ScriptRun:
            tree = await asyncio.to_thread(project.tree_of, solution.patch)
            # What a buffer holds is lost when an input makes the driver hang.
            script = f"export PYTHONUNBUFFERED=1\n{self._state.driver}"
            stdin = "".join(f"{line}\n" for line in lines).encode()
            return await project.workspace.script(
                tree, script, project.check, stdin=stdin, limit=limit, size=OUTPUT_CHARS
            )

        act = partial(search, partial(drive, first), partial(drive, second), self._inputs)
        label = "Running both solutions on the same inputs"
        return await self._run.step(f"cross-check/{self._round}{again}", Found, act, label)

    async def _mend_driver(self, first: Try, second: Try, problem: str) -> None:
        self._run.escalate("driver/again", SEAT, "Its driver compared nothing.")
        tried = "\n".join([self._state.driver, "", *self._inputs])
        brief = joined(
            self._attempts.goal.render(),
            *(f"A solution:\n{quoted('patch', shown_patch(each))}" for each in (first, second)),
            f"Your driver and inputs:\n{quoted('driver', tried)}",
            f"They compared nothing, so give them again, mended:\n{quoted('problem', problem)}",
        )
        prefer = stranger_to([first, second], self._run.workers)
        ask = Ask(
            stage="drive", seat=SEAT, lens=lens("examiner-driver"), brief=brief, reply=Driver, prefer=prefer
        )
        reply = (await self._run.ask(ask)).reply
        self._state.driver, self._inputs = reply.driver, reply.inputs

    async def _settle(self, differences: list[Difference], solutions: list[Try]) -> None:
        """The examiner is not told which result is whose, and its ruling counts only with the task's words."""
        self._run.escalate(f"settle/{self._round}", SEAT, "The two solutions behave differently.")
        sides: list[Literal["first", "second"]] = self._run.shuffled(
            f"settle/{self._round}/sides", ["first", "second"]
        )
        rows = (
            f"{n}. Input: {each.input}\nResult A: {getattr(each, sides[0])}\nResult B: {getattr(each, sides[1])}"
            for n, each in enumerate(differences, 1)
        )
        goal, documents = self._attempts.goal, material(self._request.context)
        brief = joined(
            goal.render(),
            documents,
            f"The driver that turns an input into a result:\n{quoted('driver', self._state.driver)}",
            f"The differences:\n{quoted('differences', joined(*rows))}",
        )
        ask = Ask(
            stage="settle",
            round=self._round,
            seat=SEAT,
            lens=lens("examiner-settle"),
            brief=brief,
            reply=Rulings,
            prefer=stranger_to(solutions, self._run.workers),
        )
        own = [text for text in goal.terms.values() if text not in (BREAKS_NOTHING, CHECK_PASSES)]
        words = _squeezed(joined(goal.raw_user_input, *own, documents))
        for ruling in (await self._run.ask(ask)).reply.rulings:
            quote = _squeezed(ruling.quote.strip("\"'` "))
            grounded = len(quote) >= LEAST_QUOTE_CHARS and quote in words
            if grounded and ruling.right != "unsettled" and 1 <= ruling.number <= len(differences):
                difference = differences[ruling.number - 1]
                difference.right = "either" if ruling.right == "outside" else sides[ruling.right == "B"]
                difference.quote = ruling.quote


def _is_sound(solution: Try) -> bool:
    return solution.check.outcome in GREEN or bool(
        solution.check.passed and solution.check.outcome == "changes_tests"
    )


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
