"""Reports each result of unittest, and so of Django's runner, and runs only the wanted tests.

It is imported while unittest is loading itself, once the classes that it changes are defined.
"""

from __future__ import annotations

import sys
from typing import Any

from accord_results import report, state_of, wanted  # type: ignore[import-not-found]

Results, Suite = sys.modules["unittest.result"].TestResult, sys.modules["unittest.suite"].BaseTestSuite
STATES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
NOT_TESTS = ("_FailedTest", "_ErrorHolder")  # for a module, or a class's set-up, that raised

seen: dict[str, set[str]] = {}
details: dict[str, str] = {}


def note(results: Any, method: str, test: Any, last: object) -> None:
    state, error = STATES[method], last if isinstance(last, tuple) else None
    if method == "addSubTest" and not error:
        state = "passed part"
    elif type(test).__name__ == "_SubTest":
        test, state = test.test_case, "skipped part" if state == "skipped" else state
    elif error and type(test).__name__ in NOT_TESTS:
        state = "unloaded"
    seen.setdefault(test.id(), set()).add(state)
    if error and state != "skipped":
        trace = results._exc_info_to_string(error, test)
        details.setdefault(test.id(), trace.strip().rpartition("\n")[2] + "\n" + trace[-4000:])
    if type(test).__name__ == "_ErrorHolder":  # it is never started, so it is never stopped
        finish(test)


def finish(test: Any) -> None:
    if test.id() in seen:
        file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
        report(test.id(), state_of(seen.pop(test.id())), details.pop(test.id(), ""), file)


def overhear(method: str) -> None:
    told = getattr(Results, method)

    def tell(self: Any, test: Any, *rest: Any) -> None:
        told(self, test, *rest)
        if method in STATES:
            note(self, method, test, rest[-1] if rest else None)
        else:
            finish(test)

    setattr(Results, method, tell)


def select(names: set[str]) -> None:
    add = Suite.addTest

    def add_if_wanted(self: Any, test: Any) -> None:
        if not hasattr(test, "id") or test.id() in names or type(test).__name__ in NOT_TESTS:
            add(self, test)

    Suite.addTest = add_if_wanted


for name in (*STATES, "stopTest"):
    overhear(name)
# The name of a module that did not load says nothing of the tests in it.
if wanted() and not any("_FailedTest" in name or " (" in name for name in wanted()):
    select(wanted())
