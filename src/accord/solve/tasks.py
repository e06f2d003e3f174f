"""What `solve` is to work on: the place, the check and the goal, from flags, settings or an earlier run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from accord.checks.choosing import choose_check
from accord.config.settings import Settings
from accord.domain.errors import Refused
from accord.domain.goal import Goal, Revision
from accord.domain.options import PathLike, listed
from accord.domain.results import Request
from accord.engine.intake import allowed_kinds
from accord.engine.session import last_terms
from accord.git.edits import shown
from accord.plan.goals import stored_plan
from accord.process.git import find_root
from accord.record.ledger import Ledger, record_of
from accord.record.served import to_go_on_from
from accord.solve.briefs import open_points
from accord.solve.options import SolveOptions
from accord.solve.results import CHECK_PASSES, Solution, SolveRequest


@dataclass(frozen=True)
class Start:
    root: Path
    folder: Path

    @classmethod
    def at(cls, workspace: PathLike) -> Self:
        folder = Path(workspace).resolve()
        if not folder.is_dir():
            raise Refused(f"{folder} is not a folder.")
        if shown(str(folder)) != str(folder):
            raise Refused(f"The path {shown(str(folder))} is not UTF-8 text. Rename the folder.")
        if not (root := find_root(folder)):
            raise Refused(f"{folder} is not in a git repository. `git init` is enough: no commit is needed.")
        return cls(root.resolve(), folder)

    def within(self, files: Sequence[PathLike] | None) -> list[str]:
        """Those of the files that are in the tree, by their names there."""
        paths = (Path(os.path.realpath(file)) for file in listed(files) if os.path.isfile(file))  # noqa: PTH113
        return list(
            dict.fromkeys(shown(self._name(path)) for path in paths if path.is_relative_to(self.root))
        )

    def place(self, request: SolveRequest, settings: Settings, given: SolveOptions) -> None:
        """Give the request its folder and its check. One that has a check keeps what no flag replaces."""
        if (timeout := given.check_timeout) is not None and not 0 < timeout <= 10**7:
            raise Refused("--check-timeout must be a number of seconds above 0, and at most 10,000,000.")
        request.root, request.folder = str(self.root), self._name(self.folder)
        request.allowed = list(dict.fromkeys([*request.allowed, *allowed_kinds(given)]))
        if (commands := listed(given.check)) or not request.check:
            request.check, request.check_origin = choose_check(
                self.root, self.folder, settings, commands, given.setup, given.fix
            )
        if not (check := request.check):
            return
        if given.setup is not None:
            check.setup, check.setup_online = given.setup, True
        check.fix = check.fix if given.fix is None else given.fix
        check.timeout, check.allowed, goal = timeout or check.timeout, request.allowed, request.goal
        request.goal = goal.completed(
            goal.normalized_goal, [], [] if goal.success_criteria else [CHECK_PASSES]
        )

    def _name(self, path: Path) -> str:
        return "/".join(path.relative_to(self.root).parts)


def planned_in(run: str) -> SolveRequest:
    """An agreed plan, with the goal and the material that it was made from."""
    agreed = stored_plan(run)
    if not (agreed.plan and agreed.goal and agreed.run_id):
        raise Refused(
            f"Run {agreed.run_id} agreed on no plan. `accord show {agreed.run_id}` gives its options."
        )
    asked = Request.model_validate(record_of(agreed.run_id).start["request"])
    asked.parent = None  # the plan may have been a reply, but this run is not
    return SolveRequest(
        goal=agreed.goal,
        plan=agreed.plan,
        plan_notes=open_points(agreed),
        origin=agreed.run_id,
        **dict(asked),
    )


def with_task(goal: Goal, task: str) -> Goal:
    """A task that is given with an agreed plan is one more term of its goal."""
    if task in ("", goal.raw_user_input):
        return goal
    return goal.revised(
        Revision(change=task, authorization_source="the user", invalidated_completed_work="none")
    )


def going_on(run: str) -> tuple[SolveRequest, list[str]]:
    """The request of a run that failed at every rung, with its failures, and the workers that it last had."""
    with Ledger() as ledger:
        record = to_go_on_from(ledger, ledger.find(run, kind="solve"))
    result = Solution.model_validate(record.result) if record.kind == "solve" and record.final else None
    if not (result and result.next_command):
        raise Refused(f"Run {record.run_id} is not a `solve` that stopped after its fresh rung.")
    request = SolveRequest.model_validate(record.start["request"])
    request.earlier, request.origin = result.attempts, record.run_id
    request.snapshot, request.parent = "", None
    return request, [info["name"] for info in last_terms(record)["workers"]]
