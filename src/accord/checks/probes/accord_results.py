"""What the Python probes share: which tests are wanted, and where a result goes."""

# ruff: noqa: PTH123

from __future__ import annotations

import contextlib
import json
import os

REPORTS = os.environ.get("ACCORD_PROBE_REPORTS", "")
# Bound now, since the code under test may replace them.
_dumps, _open, _write, _close = json.dumps, os.open, os.write, os.close


def family(name: str) -> str:
    """Without its parameters, which may differ from run to run."""
    return name.partition("[")[0].strip()


def wanted() -> set[str]:
    """Empty if every test is."""
    try:
        with open(f"{REPORTS}/only", encoding="utf-8") as file:
            return set(map(family, file.read().splitlines()))
    except OSError:
        return set()


def state_of(seen: set[str]) -> str:
    """One state from those of a test's phases and subtests. A test with a subtest that passed has run."""
    if seen & {"failed", "unloaded"}:
        return "unloaded" if "unloaded" in seen else "failed"
    return (
        "skipped" if "skipped" in seen or ("skipped part" in seen and "passed part" not in seen) else "passed"
    )


def report(name: str, state: str, detail: str, file: str) -> None:
    with contextlib.suppress(OSError):
        handle = _open(f"{REPORTS}/tests", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        _write(handle, (_dumps([name, state, detail, file]) + "\n").encode())
        _close(handle)
