"""What a child process is told, and the guard against Accord calling itself."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from accord.domain.errors import Refused

INSIDE_WORKER = "ACCORD_INSIDE_WORKER"
DEPTH = "ACCORD_DEPTH"
MAX_DEPTH = 3

_PROVIDERS = (
    "ACCORD|ANTHROPIC|AWS|AZURE|CLAUDE|CODEX|COMPAT|CURSOR|GEMINI|GOOGLE|HF|HUGGING|NYXID|OLLAMA|OPENAI"
    "|OPENROUTER|REPLICATE|SPACEBASE"
)
_KEY = re.compile(
    rf"(.*_)?API_?KEY|({_PROVIDERS})(.*_)?(KEY|TOKEN|SECRET|CREDENTIALS|HEADERS)(_.*)?", re.IGNORECASE
)

# Ties to whatever started Accord: an agent's session, or a git hook, whose variables would send a child's
# git commands to the user's repository instead of the copy.
_INHERITED = re.compile(
    r"CLAUDECODE|AI_AGENT|CLAUDE_PROJECT_DIR|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|MESSAGING_.*)"
    r"|CODEX_THREAD_ID|GEMINI_CLI|GEMINI_CLI_IDE_.*|PWD|OLDPWD"
    r"|GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES))"
)


def child_env(
    extra: Mapping[str, str] | None = None, *, worker: bool = False, keep: Iterable[str] = ()
) -> dict[str, str]:
    """Accord's environment without provider keys, except those that match a shell pattern in `keep`.

    Nothing below a `worker` may start a run. A check may, since it can be a suite that tests Accord.
    """
    patterns = tuple(keep)
    env = {
        name: value
        for name, value in os.environ.items()
        if not _INHERITED.fullmatch(name)
        and (not _KEY.fullmatch(name) or any(fnmatchcase(name, pattern) for pattern in patterns))
    }
    env[DEPTH] = str(_depth() + 1)
    if worker:
        env[INSIDE_WORKER] = "1"
    return {**env, **(extra or {})}


def refuse_if_nested() -> None:
    """Stop a worker from convening workers of its own, which would spend without any cap seeing it."""
    if os.environ.get(INSIDE_WORKER):
        raise Refused(
            "Accord was called from inside one of its own workers, and does not call itself. "
            "Answer the brief directly."
        )
    if _depth() >= MAX_DEPTH:
        raise Refused(f"Accord is nested {MAX_DEPTH} deep inside its own checks, and goes no deeper.")


def _depth() -> int:
    depth = os.environ.get(DEPTH, "")
    return int(depth) if depth.isdecimal() else 0
