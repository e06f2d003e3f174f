"""What a call is likely to cost, and the most that it can."""

from accord.domain.workers import Access, Usage
from accord.workers.base import Worker
from accord.workers.limits import (
    CHARS_PER_TOKEN,
    MAX_OUTPUT_TOKENS,
    MAX_TOOL_OUTPUT,
    MAX_TURNS,
    OUTPUT_TOKENS,
)

USUAL_OUTPUT_TOKENS = 1000
USUAL_TURNS: dict[Access, int] = {"text": 1, "read": 6, "write": 12}
USUAL_TOOL_TOKENS = 2500  # in what one turn's tools answer
USUAL_TURN_OUTPUT_TOKENS = 300


def likely_usage(
    worker: Worker, chars: int, access: Access = "text", cached_chars: int = 0, reply_chars: int = 0
) -> Usage:
    """Each turn sends all the earlier ones again, at the cached price where there is one."""
    turns = USUAL_TURNS["text" if worker.info.access == "text" else access]
    first, growth = chars // CHARS_PER_TOKEN, USUAL_TOOL_TOKENS + USUAL_TURN_OUTPUT_TOKENS
    inputs = [first + turn * growth for turn in range(turns)]
    output = max(USUAL_OUTPUT_TOKENS, reply_chars // CHARS_PER_TOKEN) + (turns - 1) * USUAL_TURN_OUTPUT_TOKENS
    cost = worker.price(sum(inputs) // turns, output // turns)
    saved = (cached_chars // CHARS_PER_TOKEN + sum(inputs[:-1])) * worker.info.cache_saving / 1e6
    return Usage(input_tokens=sum(inputs), output_tokens=output, cost_usd=cost and cost * turns - saved)


def worst_cost(worker: Worker, chars: int, access: Access) -> float | None:
    """With every turn and all the tool output that a call may have, the longest replies, and nothing cached."""
    if access == "text" or worker.info.access == "text":
        # The first reply is cut off, and the request is sent again with the highest limit.
        turns, output = 2, MAX_OUTPUT_TOKENS
    else:
        turns, output, chars = MAX_TURNS, OUTPUT_TOKENS, chars + MAX_TOOL_OUTPUT
    tokens = 2 * chars // CHARS_PER_TOKEN
    cost = worker.price(min(tokens, worker.info.window or tokens), output)
    return cost and cost * turns
