"""Claude Code as a worker."""

import json
import os
from pathlib import Path

from accord.domain.base import Json
from accord.domain.workers import Access, Call, Completion, Usage
from accord.process.running import Finished, child_env
from accord.workers.agent import AgentWorker, Launch, Login, events, key_comes_first, last, read_settings

ISOLATED = ("--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands")
TOOLS: dict[Access, str] = {"text": "", "read": "Read,Glob,Grep", "write": "Read,Glob,Grep,Edit,Write"}
TURNS: dict[Access, int] = {"text": 6, "read": 100, "write": 200}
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

    def launch(self, call: Call, folder: Path, scratch: Path) -> Launch:
        settings = scratch / "settings.json"
        settings.write_text(json.dumps(self._kept_settings))
        arguments: list[str | Path] = [
            *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", *ISOLATED),
            *("--permission-mode", "acceptEdits" if call.access == "write" else "dontAsk"),
            *("--tools", TOOLS[call.access], "--max-turns", str(TURNS[call.access]), "--settings", settings),
            # Claude's own prompt is about using tools, which a text seat would pay for and never do.
            *("--system-prompt" if call.access == "text" else "--append-system-prompt", call.lens),
            *("--json-schema", json.dumps(call.schema)),
            *(("--model", self.model) if self.model else ()),
        ]
        if call.max_cost is not None and call.access != "text":  # a text seat has one turn, already reserved
            arguments += ["--max-budget-usd", f"{max(call.max_cost, 0.01):.4f}"]
        # The fixed start keeps a leading `/command` from being run.
        return Launch(
            arguments, f"Your brief:\n\n{call.brief}", {"API_TIMEOUT_MS": f"{call.timeout * 1000:.0f}"}
        )

    def read(self, done: Finished) -> Completion:
        result = last(events(done.stdout), "result")
        if result is None:
            raise self.crash(done)
        usage, text = _usage(result), str(result.get("result") or "")
        if result.get("is_error") or done.code:
            words = text or f"{result.get('subtype')}: {' '.join(map(str, result.get('errors', [])))}"
            raise self.failure(words, result.get("api_error_status"), usage)
        reply = result.get("structured_output")
        return Completion(text if reply is None else json.dumps(reply, ensure_ascii=False), usage)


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
