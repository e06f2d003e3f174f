"""From a spec such as `ollama:llama3.2` to a worker. A kind is imported only when it is named."""

import difflib
import importlib
import re
from collections.abc import Sequence

from accord.domain.errors import Refused
from accord.screening.secrets import MASK
from accord.workers.base import Worker

MAX_SPEC = 8_000

# Each kind, with the module that builds it and the way to write it.
KINDS = {
    "claude": ("claude", "claude[:MODEL]"),
    "codex": ("codex", "codex[:MODEL]"),
    "gemini": ("gemini", "gemini[:MODEL]"),
    "cursor": ("cursor", "cursor[:MODEL]"),
    "openai": ("api", "openai:MODEL"),
    "anthropic": ("api", "anthropic:MODEL"),
    "google": ("api", "google:MODEL"),
    "openrouter": ("api", "openrouter:MODEL"),
    "azure": ("api", "azure:DEPLOYMENT"),
    "bedrock": ("api", "bedrock:MODEL"),
    "vertex": ("api", "vertex:MODEL"),
    "ollama": ("api", "ollama:MODEL"),
    "compat": ("api", "compat:MODEL@URL"),
    "local": ("local", "local[:REPO_OR_FOLDER]"),
    "cmd": ("cmd", "cmd:COMMAND"),
    "acp": ("acp", "acp:COMMAND"),
    "oracle": ("oracle", "oracle"),
    "host": ("host", "host"),
    "heca": ("host", "heca"),
    "mock": ("mock", "mock"),
}


def build_worker(spec: str) -> Worker:
    """The worker that a spec names. Nothing is started or contacted."""
    spec = spec.strip()
    if len(spec) > MAX_SPEC or not _is_text(spec):
        raise Refused(f"A worker spec must be plain text of at most {MAX_SPEC:,} characters.")
    if MASK in spec:
        raise Refused(
            "That worker's spec held a credential, which is never stored. Name it again with --worker."
        )
    kind = spec.partition(":")[0]
    if kind not in KINDS:
        raise Refused(_unknown(kind))
    worker: Worker = importlib.import_module(f"accord.workers.{KINDS[kind][0]}").build(spec)
    return worker


def preload(specs: Sequence[str]) -> None:
    """Start the slow imports that these workers need, so that they overlap with reading the input."""
    for spec in specs:
        if KINDS.get(spec.strip().partition(":")[0], ("",))[0] == "api":
            importlib.import_module("accord.workers.api").preload(spec.strip())


def _is_text(spec: str) -> bool:
    return not re.search("[\0\ud800-\udfff]", spec)


def _unknown(kind: str) -> str:
    # What does not look like a word may be a key, pasted in the wrong place.
    named = f" {kind!r}" if re.fullmatch(r"[\w./-]{1,19}", kind) else ""
    close = difflib.get_close_matches(kind.lower()[:20], KINDS, n=1)
    hint = f" Did you mean {KINDS[close[0]][1]}?" if close else ""
    return f"Unknown worker{named}.{hint} The kinds are: {', '.join(form for _, form in KINDS.values())}."
