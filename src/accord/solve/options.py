"""The options of `solve`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.domain.options import Files, Option, SandboxOptions, Stdin, Workspace
from accord.plan.options import GoalOptions


@dataclass(frozen=True, kw_only=True)
class WorkOptions(GoalOptions, SandboxOptions):
    """How a task is worked on, alone or as a row of a batch."""

    check: Annotated[
        str | Sequence[str] | None,
        Option(
            "The tests; repeat for each command. By default, from accord.toml, or else detected.",
            metavar="CMD",
            mcp="required",
        ),
    ] = None
    setup: Annotated[str | None, Option("Run this in the copy before each check.", metavar="CMD")] = None
    fix: Annotated[
        str | None, Option("A formatter or generator to run on the patch before its check.", metavar="CMD")
    ] = None
    check_timeout: Annotated[
        float | None, Option("The check's time limit. By default, from the baseline.", metavar="SECONDS")
    ] = None
    files: Files = ()
    workspace: Workspace = None
    allow_test_changes: Annotated[bool, Option("Accept a patch that changes what old tests expect.")] = False
    cross_check: Annotated[
        bool, Option("Compare its behaviour with a second, blind solution.", mcp="optional")
    ] = False
    escalate: Annotated[bool, Option("After three failures, go on to the panel.", mcp="optional")] = False
    full: Annotated[bool, Option("High risk: plan, implement and review from the start.", mcp="optional")] = (
        False
    )
    thrifty: Annotated[bool, Option("Start with the cheapest worker, and always review.")] = False
    pass_budget: Annotated[
        int | None, Option("The most repairs, repeat reviews and termination gates, together.", metavar="N")
    ] = None


@dataclass(frozen=True)
class SolveOptions(WorkOptions):
    task: Annotated[
        str | None, Option("What is to be changed, or a GitHub issue's address.", mcp="optional")
    ] = None
    _: KW_ONLY
    stdin: Stdin = None
    apply: Annotated[bool, Option("Keep the patch for `accord apply`.", mcp="optional")] = True
    plan: Annotated[str | None, Option("Implement the plan that this run agreed.", metavar="RUN")] = None
    from_run: Annotated[
        str | None, Option("Go on to the panel from this run's failures.", "--from", metavar="RUN")
    ] = None
    continuation: Annotated[
        str | None,
        Option(
            "Something keeps working until the goal is met: audit the claim that it is.", metavar="[WHAT]"
        ),
    ] = None
