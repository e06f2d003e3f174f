"""For each provider, pydantic-ai's model on an SDK client that retries nothing by itself.

Each function imports only its own SDK, since each takes about a second to load.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.profiles import ModelProfile, merge_profile

from accord.config.models import ModelSettings
from accord.workers.api import credentials
from accord.workers.api.providers import Target

if TYPE_CHECKING:
    import openai
    from pydantic_ai.providers import Provider

OpenAIApi = Literal["chat", "responses"]

# The layer would cut `<think>` out of any text, even from inside a JSON string. Accord's parser knows the difference.
_NO_THINKING_TAGS = ModelProfile(thinking_tags=("\0<think>", "\0</think>"))


@dataclass(frozen=True)
class Setup:
    target: Target
    settings: ModelSettings
    http: httpx2.AsyncClient

    def profile(self, provider: "Provider[Any]", **overrides: Any) -> ModelProfile:
        """What the layer knows of the model, or of the one that the user says it is the same as."""
        known = provider.model_profile(self.settings.same_as) if self.settings.same_as else None
        return merge_profile(known, _NO_THINKING_TAGS, ModelProfile(**overrides))  # type: ignore[typeddict-item]


def first_api(target: Target, settings: ModelSettings) -> OpenAIApi:
    """OpenAI's reasoning models take tools only on Responses. Many gateways speak only Chat Completions."""
    if target.kind == "openai" and target.url != target.provider.url:
        from pydantic_ai.profiles.openai import openai_model_profile

        reasons = openai_model_profile(settings.same_as or target.model).get("openai_supports_reasoning")
        return "responses" if reasons else "chat"
    return "responses" if target.kind in ("openai", "azure") else "chat"


def build_model(setup: Setup, api: OpenAIApi) -> Model:
    """It may block, to import an SDK or to find credentials. Raises `WorkerError` if there are none."""
    builders: dict[str, Callable[[Setup], Model]] = {
        "anthropic": _anthropic,
        "google": _google,
        "vertex": _vertex,
        "bedrock": _bedrock,
        "openrouter": _openrouter,
    }
    builder = builders.get(setup.target.kind)
    return builder(setup) if builder else _openai(setup, api)


def _openai(setup: Setup, api: OpenAIApi) -> Model:
    from pydantic_ai.models.openai import OpenAIResponsesModel

    from accord.workers.api.chat import ChatModel

    target, provider = setup.target, _openai_provider(setup)
    overrides: dict[str, Any] = {
        "openai_chat_streaming_repeats_usage_totals": True,  # the last count stands, and is never added to
        "openai_chat_function_tools_require_reasoning_off": False,  # a gateway may translate, so let it answer
    }
    if not target.provider.hosted:
        reasons = (provider.model_profile(target.model) or {}).get("openai_supports_reasoning", False)
        overrides |= {
            "json_schema_transformer": None,  # a grammar can hold the bounds that OpenAI's strict mode cannot
            "supports_json_schema_output": True,
            "openai_chat_supports_max_completion_tokens": reasons,
            "openai_supports_prompt_cache_breakpoints": False,
            "openai_supports_strict_tool_definition": True,
        }
    kind = OpenAIResponsesModel if api == "responses" else ChatModel
    return kind(target.model, provider=provider, profile=setup.profile(provider, **overrides))


def _openai_provider(setup: Setup) -> "Provider[openai.AsyncOpenAI]":
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    client: Any = _openai_client(setup)
    match setup.target.kind:
        case "openai":
            return OpenAIProvider(openai_client=client)
        case "azure":
            return AzureProvider(openai_client=client)
        case "ollama":
            return OllamaProvider(openai_client=client)
    return OpenAICompatibleProvider("compat", openai_client=client)


def _openai_client(setup: Setup) -> "openai.AsyncOpenAI":
    import openai

    from accord.workers.api.chat import OtherVendor

    target = setup.target
    # Given no key, the SDK would take OPENAI_API_KEY.
    key = target.key or (credentials.azure_tokens() if target.kind == "azure" else "none")
    kind = openai.AsyncOpenAI if target.kind == "openai" else OtherVendor
    return kind(api_key=key, base_url=target.url, default_query=target.query, **_sdk_options(setup))


def _openrouter(setup: Setup) -> Model:
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    provider = OpenRouterProvider(openai_client=_openai_client(setup))
    return OpenRouterModel(setup.target.model, provider=provider, profile=setup.profile(provider))


def _anthropic(setup: Setup, client: Any = None) -> Model:
    import anthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    target = setup.target
    client = client or anthropic.AsyncAnthropic(
        api_key=target.key, base_url=target.root, default_query=target.query, **_sdk_options(setup)
    )
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(target.model, provider=provider, profile=setup.profile(provider))


def _google(setup: Setup) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(api_key=setup.target.key, base_url=setup.target.root, http_client=setup.http)
    return GoogleModel(setup.target.model, provider=provider, profile=setup.profile(provider))


def _vertex(setup: Setup) -> Model:
    target, (login, project) = setup.target, credentials.google_cloud()
    region = os.environ.get("GOOGLE_CLOUD_LOCATION") or os.environ.get("CLOUD_ML_REGION") or "global"
    moved = target.url if os.environ.get(target.provider.url_variable, "").strip() else None
    if target.model.startswith("claude"):
        import anthropic

        place: dict[str, Any] = {"region": region, "project_id": project, "base_url": moved and f"{moved}/v1"}
        return _anthropic(
            setup, anthropic.AsyncAnthropicVertex(credentials=login, **place | _sdk_options(setup))
        )

    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google_cloud import GoogleCloudProvider

    provider = GoogleCloudProvider(
        credentials=login, project=project, location=region, base_url=moved, http_client=setup.http
    )
    return GoogleModel(target.model, provider=provider, profile=setup.profile(provider))


def _bedrock(setup: Setup) -> Model:
    client = credentials.bedrock_client(setup.target)

    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    provider = BedrockProvider(bedrock_client=client)
    return BedrockConverseModel(setup.target.model, provider=provider, profile=setup.profile(provider))


def _sdk_options(setup: Setup) -> dict[str, Any]:
    return {"http_client": setup.http, "max_retries": 0, "timeout": setup.http.timeout}
