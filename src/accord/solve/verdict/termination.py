"""The termination truth table: whether a run may tell a continuation mechanism that the goal is met."""

from collections.abc import Mapping

from accord.domain.goal import NO_TERM
from accord.solve.pass_results import AUDITORS, Audit, Gap, Satisfaction, TerminationExit

PERMITTED: TerminationExit = "termination claim permitted"


def termination_exit(verdicts: Mapping[str, Satisfaction | None]) -> TerminationExit:
    """The first row that matches. None stands for an invalid or missing result."""
    if set(verdicts) != set(AUDITORS):
        return "reject fake termination consensus"
    if all(verdict == "satisfied" for verdict in verdicts.values()):
        return PERMITTED
    if "unsatisfied" in verdicts.values():
        return "withhold claim; continue against the named goal gap"
    return "withhold claim; escalate with the unresolved evidence gap"


def ungrounded(audit: Audit) -> bool:
    return audit.verdict == "unsatisfied" and audit.goal_term == NO_TERM


def counted(audit: Audit) -> Satisfaction:
    """The verdict that enters the table, once the seat has had its one chance to cite a term."""
    return "abstain" if ungrounded(audit) else audit.verdict


def gaps_named(audits: Mapping[str, Audit]) -> list[Gap]:
    return [
        Gap(term=audit.goal_term, says=audit.gap, family=seat, owner=audit.owner)
        for seat, audit in audits.items()
        if counted(audit) == "unsatisfied"
    ]
