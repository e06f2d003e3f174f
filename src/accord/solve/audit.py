"""The termination gate: three isolated auditors > [one more question for a seat that cites no term] > truth table."""

from dataclasses import replace

from accord.engine.asks import Ask
from accord.engine.reading import ask_reader
from accord.engine.run import Run, together
from accord.engine.seating import draw
from accord.git.checkouts import ReadOnlyCheckouts
from accord.review.briefs import ReviewInput
from accord.solve import audit_briefs as auditors
from accord.solve.pass_results import AUDITORS, Audit, Termination
from accord.solve.verdict.termination import counted, termination_exit, ungrounded


async def audit(run: Run, subject: ReviewInput, checkouts: ReadOnlyCheckouts) -> Termination:
    run.escalate(
        f"termination/{subject.round}", "the termination gate", "A continuation mechanism is declared."
    )
    drawn: dict[str, int] = dict(
        zip(AUDITORS, draw(run, "termination", subject.round, AUDITORS), strict=True)
    )
    downgrades: dict[str, str] = {}

    async def conclusion(seat: str) -> Audit:
        ask = Ask(
            stage="termination",
            round=subject.round,
            seat=seat,
            lens=auditors.auditor_lens(seat),
            brief=auditors.audit_brief(subject),
            reply=auditors.audit_reply(subject.goal),
            prefer=drawn[seat],
        )
        reply = (await ask_reader(run, ask, checkouts)).reply
        if not ungrounded(reply):
            return reply
        downgrades[seat] = f"{seat} was unsatisfied, but cited no goal term: {reply.gap}"
        again = replace(ask, part="again", brief=auditors.audit_brief(subject, downgrades[seat]))
        return (await ask_reader(run, again, checkouts)).reply

    audits: dict[str, Audit] = dict(zip(AUDITORS, await together(*map(conclusion, AUDITORS)), strict=True))
    return Termination(
        tree=subject.change.tree,
        exit=termination_exit({seat: counted(reply) for seat, reply in audits.items()}),
        audits=audits,
        downgrades=[downgrades[seat] for seat in AUDITORS if seat in downgrades],
    )
