"""What a run cost, in one line."""

from accord.domain.results import Result
from accord.reports.text import count, dollars


def cost_line(result: Result) -> str:
    tokens = f"{result.input_tokens:,} tokens in and {result.output_tokens:,} out"
    used = tokens if result.input_tokens or result.output_tokens else "no tokens reported"
    price = "price unknown" if result.cost_usd is None else dollars(result.cost_usd)
    notional = " (notional: a list price, where a subscription pays)" if result.notional else ""
    workers = f" Workers: {', '.join(worker.name for worker in result.workers)}." if result.workers else ""
    return f"{count(result.calls, 'call')}, {used}, {price}{notional}.{workers}"
