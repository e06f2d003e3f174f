"""The part of a user's Codex configuration that says where requests go, as `-c` overrides."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path

from accord.domain.base import Json
from accord.workers.agent import settings_error

KEPT_SETTINGS = (
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_chatgpt_workspace_id",
    "forced_login_method",
    "model_catalog_json",
    "model_context_window",
    "model_reasoning_effort",
    "oss_provider",
)
FAIL_FAST = {"request_max_retries": 0, "stream_max_retries": 0}


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def read_config() -> Json:
    """The user's configuration over the system's, with the default profile applied."""
    system, user = _read(Path("/etc/codex/config.toml")), _read(codex_home() / "config.toml")
    providers = {**system.get("model_providers", {}), **user.get("model_providers", {})}
    config = system | user | {"model_providers": providers}
    if profile := config.get("profile"):
        config |= config.get("profiles", {}).get(profile) or _read(codex_home() / f"{profile}.config.toml")
    return config


def provider_of(config: Json) -> tuple[str, Json]:
    """The chosen provider's id and table. The table of one that is built into Codex is empty."""
    name = config.get("model_provider", "openai")
    if name != "openai":
        table = config["model_providers"].get(name, {})
        return name, table | FAIL_FAST if "name" in table or "base_url" in table else table
    # The built-in provider's retries cannot be set, so its twin is used. With no URL, Codex picks by login.
    table = {"name": "OpenAI", "wire_api": "responses", "requires_openai_auth": True, **FAIL_FAST}
    table["env_http_headers"] = {
        "OpenAI-Organization": "OPENAI_ORGANIZATION",
        "OpenAI-Project": "OPENAI_PROJECT",
    }
    url = config.get("openai_base_url") or os.environ.get("OPENAI_BASE_URL", "")
    if url and url.rstrip("/") != "https://api.openai.com/v1":
        table["base_url"] = url
    return "accord-openai", table


def secrets_to_env(provider: Json) -> tuple[Json, dict[str, str]]:
    """Move a provider's literal token and headers to the environment, since any user can read a command line."""
    table, env = dict(provider), {}
    if token := table.pop("experimental_bearer_token", None):
        env[table.setdefault("env_key", "ACCORD_PROVIDER_TOKEN")] = token
    for number, (header, value) in enumerate(table.pop("http_headers", {}).items()):
        env[name := f"ACCORD_HEADER_{number}_SECRET"] = value
        table["env_http_headers"] = {header: name, **table.get("env_http_headers", {})}
    return table, env


def overrides(settings: Mapping[str, object]) -> list[str]:
    return [word for name, value in settings.items() for word in ("-c", f"{name}={_toml(value)}")]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(name)}={_toml(part)}" for name, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", r"\u007f")


def _read(path: Path) -> Json:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise settings_error(path, error) from None
