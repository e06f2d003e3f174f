"""What an agent's own sandbox is told to hide, so that its shell sees no more than a check would."""

import asyncio
import os
from pathlib import Path

from accord.checks.sandbox import Sandbox
from accord.checks.toolchains import needed_by
from accord.config.home import cache_dir, config_dir, data_dir
from accord.config.project import current_project
from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.domain.workers import Call, Reach
from accord.process.sandbox.policy import Policy


async def reach_of(call: Call, folder: Path, scratch: Path, program: Path) -> Reach:
    """Only rules that differ from the folder above. The agent can read its own program, which it may run."""
    rules = await call.reach() if call.reach else await asyncio.to_thread(_without_a_copy, scratch)
    policy = Policy(scratch, dict(rules))
    for path in needed_by(program):
        if policy.access(Path(os.path.realpath(path))) == "none":
            policy.set(path, "read")
    policy.set(folder, "write" if call.access == "write" else "read")
    return dict(policy.changes())


def _without_a_copy(scratch: Path) -> Reach:
    root = Path(current_project() or data_dir())
    try:
        sandbox = Sandbox(
            scratch / "sandbox", Grants(), root=root, history=root, own=(), readable=(), project_files=()
        )
    except Refused:  # Accord has no sandbox here, but the agent may have one
        return {path.resolve(): "none" for path in (root, Path.home(), config_dir(), data_dir(), cache_dir())}
    return sandbox.policy.rules
