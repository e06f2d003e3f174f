"""Finding the one JSON answer in a model's text, and validating it."""

import json
import re

from pydantic import ValidationError

from accord.domain.replies import R

MAX_REPLY_CHARS = 1_000_000
MAX_STARTS = 200  # keeps a text made of opening braces from taking quadratic time

_THINKING = r"(?:\w+:)?(?:think|thinking|thought|reasoning|analysis|scratchpad)"
# What opens and closes a draft: tags, Mistral's brackets, Kimi's triangles, and channels as in gpt-oss and Gemma.
_OPENS = (
    rf"<{_THINKING}>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>(?!\s*final)"
)
_CLOSES = (
    rf"</{_THINKING}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>\s*final|<channel\|>|assistantfinal"
)
# A server that drops special tokens leaves the bare name of the channel at the start.
_TOKEN = re.compile(
    rf'(?P<end>{_CLOSES})|{_OPENS}|\A(?-i:analysis(?=[A-Z{{]))|\{{(?=\s*["}}])', re.IGNORECASE
)
_THOUGHT_END = re.compile(_CLOSES, re.IGNORECASE)
# Not strict, because models put real line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)


def parse_reply(text: str, reply: type[R]) -> R:
    """Raises ValueError with words that the model can act on."""
    if len(text) > MAX_REPLY_CHARS:
        raise ValueError(f"the reply is over {MAX_REPLY_CHARS:,} characters")
    valid: list[R] = []
    problem = "the reply holds no complete JSON object" if text.strip() else "the reply is empty"
    for candidate in _objects(text):
        try:
            parsed = reply.model_validate(candidate)
            parsed.model_dump_json()  # fails on a lone surrogate, which no record can hold
            valid.append(parsed)
        except ValueError as error:
            problem = _explain(error)
    if not valid:
        raise ValueError(problem)
    if any(other != valid[0] for other in valid):
        raise ValueError("the reply holds more than one answer")
    return valid[0]


def _objects(text: str) -> list[object]:
    """Top-level JSON objects outside any reasoning. A marker inside a JSON string is just text."""
    found: list[object] = []
    at = 0
    for _ in range(MAX_STARTS):
        if not (token := _TOKEN.search(text, at)):
            break
        at = token.end()
        if token["end"]:
            found.clear()  # the chat template held the opening tag, so all before was a draft
        elif token[0] != "{":
            end = _THOUGHT_END.search(text, at)
            at = end.end() if end else len(text)
        else:
            at = _take(text, token.start(), found)
    return found


def _take(text: str, start: int, found: list[object]) -> int:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        return max(error.pos, start + 1)
    except (RecursionError, ValueError):
        return len(text)
    found.append(value)
    return end


def _explain(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return "the reply is not valid Unicode"
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:6])
    return "; ".join(faults)
