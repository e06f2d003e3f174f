"""Chat Completions as servers other than OpenAI's speak it."""

from collections.abc import AsyncIterator
from typing import Any

import openai
from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class OtherVendor(openai.AsyncOpenAI):
    """Sends none of what the SDK finds in OPENAI_* variables, which is meant for OpenAI alone."""

    @property
    def default_headers(self) -> dict[str, Any]:
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


class _Stream(OpenAIStreamedResponse):
    """Keeps what the model layer drops: who is serving, what a gateway billed, and the total of the tokens."""

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in super().validate_chunks():
            kept = {"fingerprint": chunk.system_fingerprint}
            if chunk.usage:
                # Some leave out a count of nothing, or send a total of nothing.
                chunk.usage.completion_tokens = chunk.usage.completion_tokens or 0
                kept |= {name: getattr(chunk.usage, name, None) for name in ("cost", "total_tokens")}
            self.provider_details = (self.provider_details or {}) | {k: v for k, v in kept.items() if v}
            yield chunk


class ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream
