"""Loaded by each Python in a copy, which may be as old as 3.7 and has no Accord.

It points editable installs at the copy, and passes on the results of pytest and unittest.
"""

# pathlib would slow the start of every Python, and load before the project's own path is set.
# ruff: noqa: PTH110, PTH118, PTH120, PTH123, PTH208

from __future__ import annotations

import os
import sys

ORIGINAL, COPY, REPORTS = (
    os.environ.get(f"ACCORD_PROBE_{name}", "") for name in ("ORIGINAL", "COPY", "REPORTS")
)


def moved(path: str) -> str:
    real = os.path.realpath(path) if path.startswith("/") else ""
    if (real + "/").startswith(ORIGINAL + "/") and not (real + "/").startswith(COPY + "/"):
        there = COPY + real[len(ORIGINAL) :]
        return there if os.path.exists(there) else path
    return path


def listed_in_path_files(folder: str) -> list[str]:
    lines = []
    try:
        for name in sorted(name for name in os.listdir(folder) if name.endswith(".pth")):
            with open(os.path.join(folder, name), "rb") as file:
                lines += os.fsdecode(file.read()).splitlines()
    except OSError:
        pass
    return [line.rstrip() for line in lines]


def point_at_the_copy() -> None:
    """Python has already passed over any folder of a .pth file that the sandbox hides."""
    sys.path[:] = map(moved, sys.path)
    for folder in [path for path in sys.path if path.endswith("-packages")]:
        for path in listed_in_path_files(folder):
            if moved(path) != path and moved(path) not in sys.path:
                sys.path.append(moved(path))
    tables = [
        getattr(module, "MAPPING", {}) for name, module in sys.modules.items() if "__editable__" in name
    ]
    for table in [*tables, *(getattr(finder, "_redirections", {}) for finder in sys.meta_path)]:
        table.update({name: moved(path) for name, path in table.items()})


class RunnerWatcher:
    """Finds nothing. It only notices when a test runner is loading itself."""

    def find_spec(self, name: str, *_: object) -> None:
        if os.path.dirname(__file__) not in sys.path:
            return
        if name == "unittest.signals" and "_pytest" not in sys.modules:
            __import__("accord_unittest")
        elif name == "_pytest.config":
            plugins = [os.environ.get("PYTEST_PLUGINS"), "accord_pytest"]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))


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
    if REPORTS and "PYTEST_CURRENT_TEST" not in os.environ:
        sys.meta_path.insert(0, RunnerWatcher())
    elif REPORTS and REPORTS in os.environ.get("PYTEST_ADDOPTS", ""):
        # A test started this Python, so any tests that it runs are that test's own business.
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("ACCORD_PROBE_ADDOPTS", "")
    load_the_shadowed_sitecustomize()
