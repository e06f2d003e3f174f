"""A pytest plugin that reports each test's result, and runs only the wanted tests. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from typing import Any

from accord_results import REPORTS, family, report, state_of, wanted  # type: ignore[import-not-found]

# A pytest that a test starts must not load this.
_others = os.environ.pop("PYTEST_PLUGINS", "").rpartition(",")[0]
if _others:
    os.environ["PYTEST_PLUGINS"] = _others


def pytest_cmdline_main(config: Any) -> None:
    if REPORTS in (getattr(config.option, "xmlpath", None) or ""):
        config.option.xmlpath = None  # that report is for a pytest that this plugin cannot reach


def pytest_configure(config: Any) -> None:
    names = wanted()
    if names:
        config.pluginmanager.register(Selector(names))
    if not hasattr(config, "workerinput"):  # an xdist worker sends its reports to the first process
        config.pluginmanager.register(Reporter(str(config.rootdir)))


class Selector:
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [
            item for item in items if {family(item.nodeid), item.nodeid.partition("::")[0]} & self._names
        ]

    def pytest_sessionfinish(self, session: Any) -> None:
        if session.exitstatus == 5:  # the wanted tests belong to another check
            session.exitstatus = 0


class Reporter:
    def __init__(self, root: str) -> None:
        self._root = root
        self._seen: dict[str, set[str]] = {}
        self._details: dict[str, str] = {}

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._tell(report.nodeid or ".", "unloaded" if report.failed else "skipped", _detail(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        seen = self._seen.setdefault(report.nodeid, set())
        if report.failed:
            seen.add("failed")
            self._details.setdefault(report.nodeid, _detail(report))
        else:
            seen.add(f"{report.outcome} part" if hasattr(report, "context") else report.outcome)
        if report.when not in ("setup", "call"):
            state = state_of(self._seen.pop(report.nodeid))
            self._tell(report.nodeid, state, self._details.pop(report.nodeid, ""))

    def _tell(self, name: str, state: str, detail: str) -> None:
        report(name, state, detail, f"{self._root}/{name.partition('::')[0]}")


def _detail(result: Any) -> str:
    if not result.failed:
        return ""
    message = getattr(getattr(result.longrepr, "reprcrash", None), "message", "collection failure")
    return str(message.partition("\n")[0] + "\n" + result.longreprtext)
