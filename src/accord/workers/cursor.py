"""Cursor's CLI as a worker. It has no flag for a schema, for isolation or for going without tools."""

import os
import re
from pathlib import Path

from accord.domain.base import Json
from accord.domain.workers import Call, Completion, Reach, Usage, WorkerError
from accord.process.running import Finished, child_env
from accord.workers.agent import AgentWorker, Launch, Login, events, key_comes_first
from accord.workers.agent_activity import doing
from accord.workers.mentions import escape_mentions
from accord.workers.outline import as_schema

# Cursor also runs hooks that were written for Claude Code.
HOOK_FILES = (".cursor/hooks.json", ".claude/settings.json", ".claude/settings.local.json")
VERBS = {
    "read": "reading",
    "ls": "reading",
    "grep": "searching",
    "glob": "searching",
    "edit": "editing",
    "write": "editing",
    "delete": "editing",
}
_LOGGED_OUT = re.compile(
    rb'not logged in|unauthenticated|(authenticated|logged_?in)"\s*:\s*false', re.IGNORECASE
)


class Cursor(AgentWorker):
    kind = "cursor"
    programs = ("cursor-agent", "agent")
    to_install = "the installer at cursor.com/cli"
    to_log_in = "Run `agent login`, or set CURSOR_API_KEY"

    async def find_login(self) -> Login:
        env, key = child_env(worker=True), os.environ.get("CURSOR_API_KEY")
        status = await self.probe("status", "--format", "json", env=env)
        subscribed = status.code == 0 and not _LOGGED_OUT.search(status.stdout)
        if key and (not subscribed or key_comes_first(None)):
            return Login("key", env | {"CURSOR_API_KEY": key})
        if not subscribed:
            raise self.logged_out()
        return Login("subscription", env)

    def launch(self, call: Call, folder: Path, scratch: Path, shell: Reach | None) -> Launch:
        _refuse_hooks(folder)
        arguments = [
            *("-p", "--trust", "--output-format", "stream-json"),
            *(() if call.access == "write" else ("--mode", "ask")),  # without a mode it edits
            *(("--model", self.model) if self.model else ()),
            "Your brief follows.",
        ]
        prompt = f"{call.lens}\n\n{call.brief}\n\n{as_schema(call.schema)}"
        return Launch(arguments, escape_mentions(prompt, folder))

    def activity(self, event: Json, folder: Path) -> str | None:
        for name, tool in event.get("tool_call", {}).items():
            if verb := VERBS.get(name.removesuffix("ToolCall")):
                return doing(verb, tool["args"].get("pattern") or tool["args"].get("path"), folder)
        return "" if event["type"] in ("assistant", "thinking", "tool_call") else None

    def read(self, done: Finished) -> Completion:
        result = next((event for event in reversed(events(done.stdout)) if "result" in event), None)
        if result is None:
            raise self.crash(done)
        usage, text = self._usage(result.get("usage") or {}), str(result["result"] or "")
        if result.get("is_error") or done.code:
            raise self.failure(text or "cursor reported an error", usage=usage)
        return Completion(text, usage)

    def _usage(self, tokens: Json) -> Usage:
        inputs = ("input_tokens", "inputTokens", "cacheReadTokens", "cacheWriteTokens")
        sent = sum(tokens.get(name) or 0 for name in inputs)
        received = tokens.get("output_tokens") or tokens.get("outputTokens") or 0
        return Usage(
            input_tokens=sent, output_tokens=received, cost_usd=self.price(sent, received) if tokens else None
        )


def _refuse_hooks(folder: Path) -> None:
    roots = [
        folder,
        *(parent for parent in folder.parents if (parent / ".git").exists() and parent != Path.home()),
    ]
    for root in roots[: 1 if (folder / ".git").exists() else 2]:
        for name in HOOK_FILES:
            if (root / name).is_file() and re.search(rb'"hooks"|\\u00', (root / name).read_bytes()):
                raise WorkerError(
                    "unavailable",
                    f"Cursor would run the hooks in this repository's {name}. Name another worker",
                )


build = Cursor
