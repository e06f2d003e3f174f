"""Loaded by each Python that a check starts, which may be as old as 3.7 and has no Accord.

It points editable installs at the copy, tells which files were still loaded from the original tree, and
passes on unittest's results.
"""

# pathlib would slow the start of every Python, and load before the project's own path is set.
# ruff: noqa: PTH110, PTH118, PTH120

from __future__ import annotations

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ORIGINAL, COPY, REPORTS = (
    os.environ.get(f"ACCORD_PROBE_{name}", "") for name in ("ORIGINAL", "COPY", "REPORTS")
)
STATES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def in_original(path: str) -> str | None:
    real = os.path.realpath(path) + "/"
    inside = real.startswith(ORIGINAL + "/") and not real.startswith(COPY + "/")
    return real[len(ORIGINAL) : -1] if inside else None


def moved(path: str) -> str:
    rest = in_original(path) if path.startswith("/") else None
    return path if rest is None or not os.path.exists(COPY + rest) else COPY + rest


def point_at_the_copy() -> None:
    sys.path[:] = map(moved, sys.path)
    tables = [
        getattr(module, "MAPPING", {}) for name, module in sys.modules.items() if "__editable__" in name
    ]
    for table in [*tables, *(getattr(finder, "_redirections", {}) for finder in sys.meta_path)]:
        table.update({name: moved(path) for name, path in table.items()})


def report(name: str, line: str) -> None:
    try:
        handle = os.open(f"{REPORTS}/{name}", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.write(handle, os.fsencode(line + "\n"))
        os.close(handle)
    except OSError:
        return


def report_leaks() -> None:
    for module in list(sys.modules.values()):
        file = (
            vars(module).get("__file__") if type(module) is type(sys) else None
        )  # a lazy module stays unloaded
        rest = in_original(file) if isinstance(file, str) and not file.startswith(COPY) else None
        if rest:
            report("leaks", rest[1:])


def overhear(results: Any, method: str) -> None:
    import json

    told = getattr(results, method)

    def tell(self: Any, test: Any, *details: Any) -> None:
        told(self, test, *details)
        error = details[-1] if details and isinstance(details[-1], tuple) else None
        if method == "addSubTest" and not error:
            return
        state = (
            "unloaded" if error and type(test).__name__ in ("_FailedTest", "_ErrorHolder") else STATES[method]
        )
        trace = self._exc_info_to_string(error, test) if error and state != "skipped" else ""
        report(
            "tests", json.dumps([test.id(), state, trace.strip().rpartition("\n")[2] + "\n" + trace[-4000:]])
        )

    setattr(results, method, tell)


class UnittestWatcher:
    """Finds nothing. It only notices when unittest, loading itself, has defined its results."""

    def find_spec(self, name: str, *_: Any) -> None:
        if name == "unittest.signals":
            for method in STATES:
                overhear(sys.modules["unittest.result"].TestResult, method)


def load_the_shadowed_sitecustomize() -> None:
    from importlib import machinery, util

    others = [path for path in sys.path if path != os.path.dirname(__file__)]
    spec = machinery.PathFinder.find_spec("sitecustomize", others)
    if (
        spec
        and spec.loader
        and not os.path.exists(os.path.join(os.path.dirname(spec.origin or ""), "probe.cjs"))
    ):
        spec.loader.exec_module(util.module_from_spec(spec))


if ORIGINAL and __name__ == "sitecustomize":
    point_at_the_copy()
    atexit.register(report_leaks)
    if "PYTEST_CURRENT_TEST" not in os.environ:
        sys.meta_path.insert(0, UnittestWatcher())
    elif REPORTS in os.environ.get("PYTEST_ADDOPTS", ""):
        # A test started this Python, so any tests that it runs are that test's own business.
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("ACCORD_PROBE_ADDOPTS", "")
    load_the_shadowed_sitecustomize()
