"""The list of protocols. Each is imported only when a command or a record names it."""

import importlib
from types import ModuleType

from accord.domain.errors import Refused

# Each package has `start.KIND` and `report.memo`, and `follow_up.follow_up` if a user can reply to it.
PROTOCOLS = {
    "decide": "decide",
    "solve": "solve",
    "plan": "plan",
    "review": "review",
    "sample": "evals.sample",
}
# The class in each one's `results`, so that showing a run need not import the protocol and the engine.
RESULTS = {
    "decide": "Decision",
    "solve": "Solution",
    "plan": "PlanResult",
    "review": "ReviewResult",
    "sample": "Samples",
}
# Results that have a report and no record of their own.
_JOBS = {"batch": "batch", "backlog": "batch.backlog", "eval": "evals"}


def module_of(kind: str, name: str) -> ModuleType:
    if not (package := PROTOCOLS.get(kind) or _JOBS.get(kind)):
        raise Refused(f"This Accord knows no protocol {kind!r}. Upgrade to go on with that run.")
    return importlib.import_module(f"accord.{package}.{name}")
