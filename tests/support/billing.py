"""A provider's bill, kept apart from Accord's own sums, with the caching rules that Anthropic and OpenAI document.

- A cache matches a prefix exactly: the tools, the output schema, the system prompt, then the messages.
- An entry is written at each marked block of 1,024 tokens or more, and can be read once that reply has begun.
- A request reads the longest entry that ends at or before its last mark.
- Anthropic's top-level `cache_control` marks the last block. OpenAI marks it unless the mode is explicit.
- On Anthropic, a change of `tool_choice` spoils what was cached of the messages.
"""

import hashlib
import json

# Dollars for a million tokens, which are the same for both providers' default models.
INPUT, CACHE_WRITE, CACHE_READ, OUTPUT = 2.0, 2.5, 0.1, 10.0
MODELS = {"anthropic": "anthropic:claude-sonnet-5-6", "openai": "openai:gpt-6.2-sol"}
LEAST_CACHED = 1024
MARKS = ("cache_control", "prompt_cache_breakpoint")


def variables(server):
    """Dummy keys, and both providers moved to the server."""
    keys = {f"{name.upper()}_API_KEY": "dummy" for name in MODELS}
    return keys | {f"{name.upper()}_BASE_URL": server.url for name in MODELS}


class Bill:
    def __init__(self, chars_per_token=4):
        self.input_dollars = self.output_dollars = 0.0
        self._chars_per_token, self._cached = chars_per_token, set()

    @property
    def dollars(self):
        return self.input_dollars + self.output_dollars

    def charge(self, request, output):
        """Returns the request's usage, for an `Answer`, and what to call when its reply begins."""
        prefixes = list(self._prefixes(request))
        total = prefixes[-1][1]
        marked = [(key, tokens) for key, tokens, mark in prefixes if mark and tokens >= LEAST_CACHED]
        reach = marked[-1][1] if marked else 0
        read = max(
            (tokens for key, tokens, _ in prefixes if key in self._cached and tokens <= reach), default=0
        )
        self.input_dollars += (
            read * CACHE_READ + (reach - read) * CACHE_WRITE + (total - reach) * INPUT
        ) / 1e6
        self.output_dollars += output * OUTPUT / 1e6
        return (total, output, read, reach - read), lambda: self._cached.update(key for key, _ in marked)

    def _prefixes(self, request):
        body, digest, chars = request.body, hashlib.sha256(request.model.encode()), 0
        blocks = [*body.get("tools", []), {"schema": request.wire.schema(body)}]
        blocks += _blocks(body.get("system") or body.get("instructions") or [])
        if request.anthropic:
            blocks.append({"choice": body.get("tool_choice")})
        for message in body.get("messages") or body["input"]:
            blocks += _blocks(message.get("content") or [message])
        explicit = body.get("prompt_cache_options", {}).get("mode") == "explicit"
        marks_last = "cache_control" in body if request.anthropic else not explicit
        for number, block in enumerate(blocks, 1):
            text = block.get("text") or json.dumps({k: v for k, v in block.items() if k not in MARKS})
            digest.update(text.encode())
            chars += len(text)
            mark = any(name in block for name in MARKS) or (marks_last and number == len(blocks))
            yield digest.hexdigest(), chars // self._chars_per_token, mark


def _blocks(content):
    return [{"text": content}] if isinstance(content, str) else content
