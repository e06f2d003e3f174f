"""The thinking panel, which `plan` is and `solve` can climb to.

[intake] > six blind seats > judge > truth table > [convergence > [focused round] > judge > truth table]...
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from accord.domain.blocking import why_advisory
from accord.domain.context import Context
from accord.domain.goal import Goal
from accord.domain.results import PlannedCall
from accord.domain.workers import Access
from accord.engine.asks import Answer, Ask
from accord.engine.briefs import joined
from accord.engine.conventions import conventions
from accord.engine.forecast import planned
from accord.engine.reading import ask_reader
from accord.engine.run import Run, together
from accord.engine.seating import draw
from accord.git.checkouts import ReadOnlyCheckouts
from accord.plan import briefs as planners
from accord.plan.briefs import Problem
from accord.plan.prompts import lens
from accord.plan.replies import THINKERS, Amendment, Intake, Merge, Thinker
from accord.plan.results import Conventions, Deliberation, Position, Round, RoundKind
from accord.plan.verdict import chains_due, drafts, next_move, settle_panel, standing, thinking_exit, unmet

JUDGE = "meta-judge"
CONCLUSION_CHARS = 2500  # the usual size of what one seat hands the judge


async def intake(run: Run, goal: Goal, context: Context) -> Goal:
    """Have a seat write success criteria if the goal has none. It can add terms, and never drop one."""
    if goal.success_criteria:
        return goal
    reply = (await run.ask(_intake_seat(goal, context))).reply
    return goal.completed(reply.normalized_goal, reply.constraints, reply.success_criteria)


async def deliberate(
    run: Run,
    problem: Problem,
    checkouts: ReadOnlyCheckouts | None,
    outcome: Deliberation,
    earlier: Sequence[Position] = (),
) -> None:
    """Fill in `outcome` with one plan, or with a stall and its options.

    `earlier` is where the seats stood before the user replied. Only those that the reply bears on sit again.
    """
    outcome.goal = problem.goal
    if checkouts:
        problem = replace(problem, conventions=await _conventions(run, checkouts))
    panel = _Panel(run, problem, checkouts, outcome.rounds)
    moves = {"judge": panel.judge, "converge": panel.converge, "focus": panel.focus}
    if earlier:
        outcome.changed = await panel.amend(earlier)
    else:
        await panel.blind()
    while True:
        move, why = next_move(outcome.rounds)
        if move not in moves:
            return settle_panel(outcome, stall=why)
        await moves[move]()


def forecast(problem: Problem) -> list[PlannedCall]:
    """The calls of a panel that nothing contests."""
    brief = planners.shared(problem) + planners.blind_brief(problem)
    access: Access = "read" if problem.readable else "text"
    calls = [] if problem.goal.success_criteria else [planned(_intake_seat(problem.goal, problem.context))]
    for place, seat in enumerate(THINKERS):
        chars = len(planners.thinker_lens(seat, "blind")) + len(brief)
        calls.append(PlannedCall(seat=seat, chars=chars, prefer=place, access=access))
    conclusions = len(THINKERS) * CONCLUSION_CHARS
    return [*calls, PlannedCall(seat=JUDGE, chars=len(lens(JUDGE)) + len(brief) + conclusions)]


async def _conventions(run: Run, checkouts: ReadOnlyCheckouts) -> str:
    async def read() -> Conventions:
        trees = await checkouts.trees()
        return Conventions(
            text=await asyncio.to_thread(conventions, trees.store, trees.base) if trees else ""
        )

    return (await run.step("thinking/conventions", Conventions, read)).text


def _intake_seat(goal: Goal, context: Context) -> Ask[Intake]:
    brief = planners.intake_brief(goal, context)
    return Ask(stage="intake", seat="intake", lens=lens("intake"), brief=brief, reply=Intake)


class _Panel:
    def __init__(
        self, run: Run, problem: Problem, checkouts: ReadOnlyCheckouts | None, rounds: list[Round]
    ) -> None:
        self._run, self._problem, self._checkouts, self._rounds = run, problem, checkouts, rounds

    async def blind(self) -> None:
        await self._round("blind", dict.fromkeys(THINKERS, planners.blind_brief(self._problem)))

    async def amend(self, earlier: Sequence[Position]) -> str:
        """Have the judge follow the user's reply. Returns what changed."""
        positions = [position.model_copy() for position in earlier]
        self._rounds.append(Round(kind="earlier", positions=positions))
        draft = await self._draft(Amendment, joined(lens(JUDGE), lens("meta-judge-amending")))
        assert isinstance(draft, Amendment)
        # At least one seat reads it, so that the judge alone never makes a plan.
        reread = draft.reread or THINKERS[:1]
        for position in positions:
            position.stale = position.seat in reread or position.verdict != "propose"
        self._apply_table()
        return draft.changed

    async def converge(self) -> None:
        """Show the draft to the seats that doubt it. Only the seat that raised an objection can withdraw it."""
        merge, positions = drafts(self._rounds)[-1], standing(self._rounds)
        doubters = [position for position in positions if position.verdict != "propose" or position.stale]
        why = [f"the reply bears on {p.seat}" if p.stale else f"{p.seat} says {p.verdict}" for p in doubters]
        self._escalate("convergence", why + unmet(merge))
        asked = doubters or positions
        await self._round(
            "convergence", {p.seat: planners.convergence_brief(self._problem, merge, p) for p in asked}
        )
        self._apply_table()

    async def focus(self) -> None:
        due = chains_due(self._rounds)
        self._escalate("a focused round", [f"{chain.seat} still predicts a failure" for chain in due])
        chains = self._run.shuffled(f"thinking/{len(self._rounds) + 1}/chains", due)
        brief = planners.focused_brief(self._problem, drafts(self._rounds)[-1], chains)
        await self._round("focused", dict.fromkeys(THINKERS, brief), due)

    async def judge(self) -> None:
        await self._draft(Merge, lens(JUDGE))
        self._apply_table()

    async def _draft(self, reply: type[Merge], role: str) -> Merge:
        number, last = len(self._rounds), [None, *drafts(self._rounds)][-1]
        said = [
            self._run.shuffled(f"judge/{number}/order/{n}", r.positions)
            for n, r in enumerate(self._rounds, 1)
        ]
        ask = Ask(
            stage="judge",
            round=number,
            seat=JUDGE,
            lens=role,
            shared=planners.shared(self._problem),
            brief=planners.judge_brief(self._problem, said, last),
            reply=planners.merge_reply(self._problem.goal, reply),
        )
        self._rounds[-1].merge = draft = (await self._run.ask(ask)).reply
        return draft

    async def _round(
        self, kind: RoundKind, briefs: Mapping[Thinker, str], chains: Sequence[Position] = ()
    ) -> None:
        # A focused round is seated afresh. In convergence, a seat stays with the worker that objected.
        draws = 1 + sum(round.kind == "focused" for round in self._rounds) + (kind == "focused")
        drawn = dict(zip(THINKERS, draw(self._run, "thinking", draws, THINKERS), strict=True))
        reply = planners.thinker_reply(self._problem.goal, kind, chains)
        asks = [
            Ask(
                stage="thinking",
                round=len(self._rounds) + 1,
                seat=seat,
                lens=planners.thinker_lens(seat, kind),
                shared=planners.shared(self._problem),
                brief=brief,
                reply=reply,
                prefer=drawn[seat],
            )
            for seat, brief in briefs.items()
        ]
        answers = await together(*(ask_reader(self._run, ask, self._checkouts) for ask in asks))
        positions = list(map(self._position, briefs, answers))
        self._rounds.append(Round(kind=kind, positions=positions, chains=list(chains)))

    def _position(self, seat: Thinker, answer: Answer[Any]) -> Position:
        reply = answer.reply
        objection = reply.objection if reply.verdict in ("revise", "reject") else None
        detail = reply.model_dump(mode="json", exclude={"verdict", "objection"})
        return Position(
            seat=seat,
            verdict=reply.verdict,
            says=detail.pop("approach" if "approach" in detail else "reason"),
            worker=answer.worker.name,
            tree=answer.work.get("tree"),
            objection=objection,
            downgraded=(objection and why_advisory(objection, self._problem.goal.terms)) or "",
            detail=detail,
        )

    def _apply_table(self) -> None:
        self._rounds[-1].exit = thinking_exit(standing(self._rounds), drafts(self._rounds)[-1])

    def _escalate(self, to: str, triggers: Sequence[str]) -> None:
        self._run.escalate(f"thinking/{len(self._rounds) + 1}", to, "; ".join(triggers))
