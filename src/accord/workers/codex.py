"""OpenAI's Codex CLI as a worker."""

import contextlib
import json
import os
import re
import shlex
from pathlib import Path
from typing import Literal

from accord.domain.base import Json
from accord.domain.workers import Access, Call, Completion, Reach, Usage, WorkerError
from accord.inputs.text import as_text
from accord.process.running import Finished, child_env
from accord.process.sandbox.policy import only_allowed
from accord.workers import prices
from accord.workers.agent import AgentWorker, Launch, Login, events, is_third_party, key_comes_first, last
from accord.workers.agent_activity import doing
from accord.workers.codex_config import (
    KEPT_SETTINGS,
    codex_home,
    overrides,
    provider_of,
    read_config,
    secrets_to_env,
)

ISOLATED = (
    "--skip-git-repo-check",
    "--ephemeral",
    "--ignore-user-config",
    "--ignore-rules",
    "--strict-config",
)
SETTINGS = {
    "approval_policy": "never",
    "agents.enabled": False,
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "web_search": "disabled",
    # The model's shell gets no key, from the environment or from the user's start-up files.
    "allow_login_shell": False,
    "shell_environment_policy.ignore_default_excludes": False,
}
ISOLATING_FEATURES = (
    "plugins",
    "apps",
    "hooks",
    "memories",
    "shell_snapshot",
    "unbounded_connection_retries",
)
NEEDLESS_FEATURES = (
    "goals",
    "image_generation",
    "browser_use",
    "computer_use",
    "sleep_tool",
    "enable_request_compression",
)
READING_FEATURES = ("shell_tool", "unified_exec", "view_image")
LOGIN_STAYS_HOME = (
    "OPENAI_BASE_URL names a gateway, and your Codex login is not sent there. "
    "Set OPENAI_API_KEY to the gateway's key, or unset OPENAI_BASE_URL"
)
# Its sandbox makes its own /dev, /proc and /sys.
SYSTEM: Reach = {Path("/"): "read", Path("/dev"): "none", Path("/proc"): "none", Path("/sys"): "none"}
MAX_SKILL_NAMES = 1000  # to fit one argument


class Codex(AgentWorker):
    kind = "codex"
    programs = ("codex",)
    to_install = "`npm install -g @openai/codex`"
    to_log_in = "Run `codex login`, or set CODEX_API_KEY"
    max_prompt = 1_048_576

    async def find_login(self) -> Login:
        self.program()
        config = read_config()
        name, provider = provider_of(config)
        provider, secrets = secrets_to_env(provider)
        needed = [provider.get("env_key", ""), *provider.get("env_http_headers", {}).values()]
        cloud = ["AWS_*"] if "aws" in provider or "bedrock" in name else []
        env = child_env(secrets, worker=True, keep=["CODEX_*_TOKEN*", *needed, *cloud])
        billing = await self._who_pays(provider, env)
        self._features = await self._known_features(env)
        self._settings = {key: config[key] for key in KEPT_SETTINGS if key in config} | {
            "model_provider": name
        }
        if provider:
            self._settings["model_providers"] = {name: provider}
        gateway = provider.get("base_url") or (None if provider.get("requires_openai_auth") else name)
        return Login(billing, env, gateway, config.get("model"))

    def has_shell(self, access: Access) -> bool:
        """Its shell is also how it reads."""
        return access != "text"

    def launch(self, call: Call, folder: Path, scratch: Path, shell: Reach | None) -> Launch:
        schema = scratch / "schema.json"
        schema.write_text(json.dumps(call.schema))
        prompt, skills = disarm_skills(f"{call.lens}\n\n{call.brief}")
        off = [*ISOLATING_FEATURES, *NEEDLESS_FEATURES, *(READING_FEATURES if call.access == "text" else ())]
        arguments: list[str | Path] = [
            *("exec", "--json", *ISOLATED),
            *(overrides(_permissions(shell)) if shell else ("-s", "read-only")),
            *(word for name in off if name in self._features for word in ("--disable", name)),
            *overrides(SETTINGS | self._settings | {"skills.config": skills}),
            *(("-m", self.model) if self.model else ()),
            *("--output-schema", schema, "-C", folder, "-"),
        ]
        return Launch(arguments, prompt, self._without_global_instructions(scratch))

    def activity(self, event: Json, folder: Path) -> str | None:
        item = event.get("item")
        if not item or item["type"] == "error":
            return None
        if item["type"] == "file_change":
            return doing("editing", ", ".join(change["path"] for change in item["changes"]), folder)
        if item["type"] == "command_execution":
            return doing("running", _without_shell(item["command"]), folder)
        return ""

    def read(self, done: Finished) -> Completion:
        stream = events(done.stdout)
        if failed := last(stream, "turn.failed"):
            raise self.failure(str(failed.get("error", {}).get("message")))
        completed = last(stream, "turn.completed")
        if completed is None or done.code:
            raise self.crash(done)
        items = [event["item"] for event in stream if event.get("type") == "item.completed"]
        message = last(items, "agent_message") or {}
        return Completion(message.get("text", ""), self._usage(completed.get("usage", {})))

    async def _who_pays(
        self, provider: Json, env: dict[str, str]
    ) -> Literal["key", "subscription", "unknown"]:
        """Adds a key to `env` only where that key is to pay."""
        if variable := provider.get("env_key"):
            if not env.get(variable) and not (codex_home() / ".env").exists():
                raise WorkerError(
                    "auth", f"{variable} is not set, and the provider in Codex's config.toml needs it"
                )
            return "key"
        if not provider.get("requires_openai_auth"):
            return "unknown"
        status = await self.probe("login", "status", env=env)
        subscribed = status.code == 0 and b"API key" not in status.stderr + status.stdout
        url = provider.get("base_url")
        own_key = os.environ.get("CODEX_API_KEY")
        key = own_key or os.environ.get("OPENAI_API_KEY")
        if key and (status.code or (own_key and not subscribed) or key_comes_first(url)):
            env["CODEX_API_KEY"] = key
            return "key"
        if status.code:
            raise self.logged_out()
        if is_third_party(url) and url == os.environ.get("OPENAI_BASE_URL"):
            raise WorkerError("auth", LOGIN_STAYS_HOME)
        return "subscription" if subscribed else "key"

    async def _known_features(self, env: dict[str, str]) -> set[str]:
        """Codex exits when told to disable a feature that it does not have."""
        listing = await self.probe("features", "list", env=env)
        if listing.code:  # a fault in the user's configuration, which the real call ignores
            return {*ISOLATING_FEATURES, *READING_FEATURES}
        return set(re.findall(r"^\w+", as_text(listing.stdout), re.MULTILINE))

    def _without_global_instructions(self, scratch: Path) -> dict[str, str]:
        """No flag drops the user's AGENTS.md. A new home does, unless the login is in a keyring, tied to the old."""
        home, in_file = codex_home(), self._settings.get("cli_auth_credentials_store", "file") == "file"
        if not (in_file and any(home.glob("AGENTS*.md"))):
            return {}
        # Codex writes a refreshed token through the link, under a lock that all its processes must share.
        (home / "auth.lock").touch()
        for name in ("auth.json", "auth.lock", ".env"):
            (scratch / name).symlink_to(home / name)
        return {"CODEX_HOME": str(scratch)}

    def _usage(self, tokens: Json) -> Usage:
        sent, received = tokens.get("input_tokens", 0), tokens.get("output_tokens", 0)
        cached = tokens.get("cached_input_tokens", 0)
        cost = prices.list_price(self.model, sent, received, cache_read=cached) if self.model else None
        return Usage(input_tokens=sent, output_tokens=received, cost_usd=cost)


def _permissions(reach: Reach) -> Json:
    """A permission profile, which has no network. Codex cannot show a folder inside one that it denies."""
    rules = {str(path): access for path, access in only_allowed(SYSTEM | reach).items()}
    return {"default_permissions": "accord", "permissions.accord.filesystem": {":minimal": "read", **rules}}


def _without_shell(command: str) -> str:
    """Codex reports `bash -c 'ls -l'` for `ls -l`."""
    with contextlib.suppress(ValueError):
        _, flag, script = shlex.split(command)
        return script if flag in ("-c", "-lc") else command
    return command


def disarm_skills(prompt: str) -> tuple[str, list[Json]]:
    """Codex pastes in any skill named as `$name` or linked by path. Switching those off leaves the text as it is."""
    names: dict[str, None] = {}

    def note(mention: re.Match[str]) -> str:
        if mention[1] not in names and len(names) == MAX_SKILL_NAMES:
            return f"$\N{WORD JOINER}{mention[1]}"
        names[mention[1]] = None
        return mention[0]

    prompt = re.sub(r"\$([\w:-]{1,64})", note, prompt, flags=re.ASCII)
    paths = re.findall(r"\]\s{0,9}\(\s{0,9}(?:skill://)?(/[^)\n\0]{0,400}SKILL\.md)", prompt)
    targets = [*({"name": name} for name in names), *({"path": path} for path in dict.fromkeys(paths))]
    return prompt, [{**target, "enabled": False} for target in targets]


build = Codex
