"""The options of `plan`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.domain.options import Files, Option, PathLike, RunOptions, Stdin, Workspace


@dataclass(frozen=True, kw_only=True)
class GoalOptions(RunOptions):
    """The terms of a goal, which `solve` takes too."""

    constraints: Annotated[
        Sequence[str] | None,
        Option("A limit that the work must keep; repeat for each.", "--constraint", mcp="optional"),
    ] = ()
    criteria: Annotated[
        Sequence[str] | None,
        Option("Something observable that shows success; repeat for each.", "--criterion"),
    ] = ()
    provided: Annotated[
        Sequence[str] | None,
        Option("Something that exists already and must not be rebuilt; repeat for each."),
    ] = ()
    goal_file: Annotated[PathLike | None, Option("The goal contract, as TOML or JSON.")] = None


@dataclass(frozen=True)
class PlanOptions(GoalOptions):
    goal: Annotated[str | None, Option("What is to be achieved.", mcp="required")] = None
    _: KW_ONLY
    files: Files = ()
    stdin: Stdin = None
    workspace: Workspace = None
    revise: Annotated[
        str | None, Option("Plan again, with GOAL as a correction to that run's goal.", metavar="RUN")
    ] = None
