"""Asking a seat, checking its numbers, and sending a wrong one back with the right one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from accord.decide import briefs
from accord.decide.results import Figure
from accord.decide.verdict.arithmetic import Checked, check
from accord.decide.verdict.evidence import Material
from accord.domain.replies import R
from accord.engine.asks import Answer, Ask
from accord.engine.run import Run

MOST_CORRECTIONS = 2


@dataclass(frozen=True)
class Heard(Generic[R]):
    answer: Answer[R]
    checked: Checked[R]

    @property
    def reply(self) -> R:
        """The only form of the reply that may be shown to anyone."""
        return self.checked.reply


async def hear(
    run: Run,
    ask: Ask[R],
    material: Material,
    figures: Sequence[Figure] = (),
    lapses: Callable[[Checked[R]], list[str]] = lambda _: [],
) -> Heard[R]:
    """A seat is asked again only while its faults change.

    Args:
        figures: Those that the seat was shown, and may build on.
        lapses: Further faults, which are worth one more call and no more.
    """
    answer = await run.ask(ask)
    checked = check(answer.reply, material, figures)
    faults = [*checked.faults, *lapses(checked)]
    names = [worker.name for worker in run.workers]
    for number in range(1, MOST_CORRECTIONS + 1):
        if not faults:
            break
        again = replace(
            ask,
            part=f"{ask.part}-corrected-{number}".lstrip("-"),
            prefer=names.index(answer.worker.name) if answer.worker.name in names else ask.prefer,
            brief=f"{ask.brief}\n\n{briefs.correction(answer.reply, faults)}",
        )
        run.escalate(again.key, "a correction", f"code found a fault in the reply of the {ask.seat}")
        answer, told = await run.ask(again), checked.faults
        checked = check(answer.reply, material, figures)
        faults = checked.faults if checked.faults != told else []
    return Heard(answer, checked)
