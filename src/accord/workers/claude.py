"""Claude Code as a worker."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.domain.workers import Access, Call, Completion, Reach, Usage, WorkerError
from accord.process.running import Finished, child_env
from accord.process.sandbox import require_sandbox
from accord.screening.masking import is_secret_variable
from accord.workers import prices
from accord.workers.agent import AgentWorker, Launch, Login, events, key_comes_first, last, read_settings
from accord.workers.agent_activity import doing

ISOLATED = ("--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands")
TOOLS: dict[Access, str] = {"text": "", "read": "Read,Glob,Grep", "write": "Read,Glob,Grep,Edit,Write"}
VERBS = {
    "Read": "reading",
    "Glob": "searching",
    "Grep": "searching",
    "Edit": "editing",
    "Write": "editing",
    "Bash": "running",
}
TURNS: dict[Access, int] = {"text": 6, "read": 100, "write": 200}
TURN_TOKENS = (30_000, 4_000)  # a large turn's input, beyond the brief, and its output
ENV = {
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    # With these, `@file` in a quotation stays text, and the brief needs no escaping.
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "MAX_STRUCTURED_OUTPUT_RETRIES": "2",
}
KEYS = ("ANTHROPIC_*", "CLAUDE_*", "AWS_*", "AZURE_*", "GOOGLE_APPLICATION_CREDENTIALS")
# `--restricted` ignores the user's settings, so those that reach and pay for a model are passed back in.
KEPT_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides")


class Claude(AgentWorker):
    kind = "claude"
    programs = ("claude",)
    to_install = "`npm install -g @anthropic-ai/claude-code`"
    to_log_in = "Run `claude auth login`, or set ANTHROPIC_API_KEY"
    toolless = True
    takes_budget = True

    async def find_login(self) -> Login:
        self.program()
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        settings = read_settings(home / "settings.json")
        self._kept_settings = {name: settings[name] for name in KEPT_SETTINGS if name in settings}
        chosen = {name: str(value) for name, value in (settings.get("env") or {}).items()}
        env = child_env(chosen | ENV, worker=True, keep=KEYS)
        gateway, model = env.get("ANTHROPIC_BASE_URL"), env.get("ANTHROPIC_MODEL") or settings.get("model")
        if "apiKeyHelper" in settings or chosen.get("ANTHROPIC_API_KEY") or env.get("ANTHROPIC_AUTH_TOKEN"):
            return Login("key", env, gateway, model)
        # Claude lets a key in the environment beat a subscription, so it is asked without the key.
        key = env.pop("ANTHROPIC_API_KEY", "")
        status = next(iter(events((await self.probe("auth", "status", env=env)).stdout)), {})
        subscribed = status.get("loggedIn") and _is_subscription(status)
        if key and (not subscribed or key_comes_first(gateway)):
            return Login("key", env | {"ANTHROPIC_API_KEY": key}, gateway, model)
        if not status.get("loggedIn"):
            raise self.logged_out()
        return Login("subscription" if subscribed else "key", env, gateway, model)

    def has_shell(self, access: Access) -> bool:
        return access == "write" and _can_confine()

    def launch(self, call: Call, folder: Path, scratch: Path, shell: Reach | None) -> Launch:
        settings = scratch / "settings.json"
        assert self._login
        confined = {"sandbox": _sandbox(shell, self._login.env)} if shell else {}
        settings.write_text(json.dumps(self._kept_settings | confined))
        arguments: list[str | Path] = [
            *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *("--no-session-persistence", *ISOLATED),
            *("--permission-mode", "acceptEdits" if call.access == "write" else "dontAsk"),
            *(
                "--tools",
                TOOLS[call.access] + ",Bash" * bool(shell),
                "--max-turns",
                str(TURNS[call.access]),
                "--settings",
                settings,
            ),
            # Claude's own prompt is about using tools, which a text seat would pay for and never do.
            *("--system-prompt" if call.access == "text" else "--append-system-prompt", call.lens),
            *("--json-schema", json.dumps(call.schema)),
            *(("--model", self.model) if self.model else ()),
        ]
        if call.max_cost is not None:
            arguments += ["--max-budget-usd", f"{self._threshold(call, call.max_cost):.4f}"]
        # The fixed start keeps a leading `/command` from being run.
        return Launch(
            arguments, f"Your brief:\n\n{call.brief}", {"API_TIMEOUT_MS": f"{call.timeout * 1000:.0f}"}
        )

    def activity(self, event: Json, folder: Path) -> str | None:
        for block in event["message"]["content"] if event["type"] == "assistant" else ():
            if verb := VERBS.get(block.get("name")):
                given = block["input"]
                return doing(
                    verb, given.get("file_path") or given.get("command") or given.get("pattern"), folder
                )
        return "" if event["type"] == "stream_event" else None

    def turn_counter(self) -> Callable[[Json], Usage | None]:
        message: Json = {}

        def count(event: Json) -> Usage | None:
            part = event.get("event", {})
            if part.get("type") == "message_start":
                message.update(part["message"])
            if part.get("type") != "message_delta":
                return None
            tokens = {name: n for name, n in (*message["usage"].items(), *part["usage"].items()) if n}
            used = _usage({"usage": tokens})
            used.cost_usd = prices.list_price(
                message["model"],
                used.input_tokens,
                used.output_tokens,
                cache_read=tokens.get("cache_read_input_tokens", 0),
                cache_write=tokens.get("cache_creation_input_tokens", 0),
            )
            return used

        return count

    def read(self, done: Finished) -> Completion:
        result = last(events(done.stdout), "result")
        if result is None:
            raise self.crash(done)
        usage, text = _usage(result), str(result.get("result") or "")
        if result.get("subtype") == "error_max_budget_usd":
            raise WorkerError("over_budget", "claude stopped at its share of --max-cost", usage=usage)
        if result.get("is_error") or done.code:
            words = text or f"{result.get('subtype')}: {' '.join(map(str, result.get('errors', [])))}"
            raise self.failure(words, result.get("api_error_status"), usage)
        reply = result.get("structured_output")
        return Completion(text if reply is None else json.dumps(reply, ensure_ascii=False), usage)

    def _threshold(self, call: Call, allowance: float) -> float:
        """Claude stops only after the turn that passes its budget, so room is left for that turn."""
        turn = self.price(len(call.brief) // 3 + TURN_TOKENS[0], TURN_TOKENS[1])
        return max(allowance / 2, allowance - (turn or allowance), 0.0001)


def _can_confine() -> bool:
    """Claude's sandbox is built into macOS. On Linux it needs socat, and a bubblewrap that works."""
    try:
        name = require_sandbox(Grants())
    except Refused:
        return False
    return name == "sandbox-exec" or (name == "bubblewrap" and bool(shutil.which("socat")))


def _sandbox(reach: Reach, env: dict[str, str]) -> Json:
    """No command runs outside it, none reaches the network, and none gets a key."""

    def paths(*wanted: str) -> list[str]:
        return [str(path) for path, access in reach.items() if access in wanted]

    return {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": True,
        "allowUnsandboxedCommands": False,
        "network": {"allowedDomains": [], "strictAllowlist": True, "allowLocalBinding": True},
        "filesystem": {
            "denyRead": paths("none"),
            "allowRead": paths("read", "write"),
            "allowWrite": paths("write"),
        },
        "credentials": {
            "envVars": [{"name": name, "mode": "deny"} for name in filter(is_secret_variable, env)]
        },
    }


def _is_subscription(status: Json) -> bool:
    return status.get("authMethod") in ("claude.ai", "oauth_token") and not status.get("apiKeySource")


def _usage(result: Json) -> Usage:
    tokens = result.get("usage") or {}
    inputs = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return Usage(
        input_tokens=sum(tokens.get(name) or 0 for name in inputs),
        output_tokens=tokens.get("output_tokens") or 0,
        cost_usd=result.get("total_cost_usd"),
    )


build = Claude
