"""What Accord finds out about a patch."""

from typing import Literal

from accord.domain.base import Model

Outcome = Literal[
    "verified",  # every check passes with it, something failed without it, and any examiner that it earned approves
    "harmless",  # every check passes, and no result shows that it does anything
    "unchecked",  # there is no check
    "suspect",  # it would be verified, but it has earned an examiner, who has not approved it
    "changes_tests",  # the tests as they were do not pass on its source
    "partial",  # no test newly fails, but old failures remain
    "unearned",  # the failures are gone because tests no longer run
    "failed",
    "no_change",
    "gave_up",  # the worker says that the task cannot be done
    "asked",  # the worker stopped with a question
]


class Inspection(Model):
    """A patch's files, sorted by the part that each plays in the check."""

    tests: dict[str, str] = {}  # files that hold tests, each `added`, `changed` or `deleted`
    harness: dict[str, str] = {}  # the same for what chooses and runs the tests
    mixed: list[str] = []  # source files with tests inside, where those tests changed
    data: list[str] = []  # what the tests may read their expectations from
    source: list[str] = []  # all the rest
    held: list[str] | None = []  # the old tests in the changed test files; None if they may be any
    doubts: list[str] = []  # what a heuristic is uneasy about
    tripwire: str = ""  # the test script at whose end an early exit would show, if one is possible

    @property
    def test_side(self) -> dict[str, str]:
        return self.tests | self.harness | dict.fromkeys(self.mixed, "changed")

    @property
    def reaches_old_tests(self) -> bool:
        return bool(self.harness or self.mixed or set(self.tests.values()) - {"added"})


class Verdict(Model):
    outcome: Outcome
    reason: str
    passed: bool | None = None  # whether every check was green; None if none ran
    exit_code: int | None = None
    fixed: list[str] = []
    still_failing: list[str] = []
    newly_broken: list[str] = []
    lost: list[str] = []  # tests that ran before and do not now
    flaky: list[str] = []  # failed once, then passed
    only_new_tests: bool = False  # the patch's own tests are the only evidence
    changed_expectations: list[str] = []  # old tests that, as they were, do not pass on the patched source
    protected: dict[str, str] = {}  # the files that change them
    doubts: list[str] = []  # what running cannot settle; any of these earns an examiner
    unrelated: bool = False  # the worker says that the failures that remain are not the task's
    output: str = ""  # the failure, screened


class Application(Model):
    applied: bool = False
    already: bool = False  # the tree held the result before
    conflicts: list[str] = []  # files that the user has changed since
    merged: list[str] = []  # such files, where the patch still fitted
    deletes: list[str] = []  # files that it would delete, and that git could not bring back
    rechecked: bool = False  # the tree had changed, so the check ran on it again
    failure: str = ""  # what that run said, if it stood in the way
    branch: str = ""  # the branch that the tree is on now, if it was another before
    error: str = ""
