"""What a run has spent, and whether it may spend more."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from accord.domain.errors import Paused
from accord.domain.events import Event
from accord.domain.results import Limits
from accord.domain.workers import Usage
from accord.record.accounts import calls_in, usages_in
from accord.workers.base import Worker

CHARS_PER_TOKEN = 4
USUAL_OUTPUT_TOKENS = 1000


def estimate(worker: Worker, chars: int) -> Usage:
    """What one call is likely to use."""
    tokens = chars // CHARS_PER_TOKEN
    cost = worker.price(tokens, USUAL_OUTPUT_TOKENS)
    return Usage(input_tokens=tokens, output_tokens=USUAL_OUTPUT_TOKENS, cost_usd=cost)


class Budget:
    """Calls in flight count at their estimate, so a round of seats cannot pass the cap together."""

    def __init__(self, limits: Limits, events: Sequence[Event]) -> None:
        self.limits = limits
        self._calls = calls_in(events)
        self._spent = sum(usage.cost_usd or 0 for usage in usages_in(events))
        self._promised = 0.0

    @property
    def left(self) -> float:
        return max(0.0, self.limits.max_cost - self._spent - self._promised)

    @contextmanager
    def reserve(self, cost: float) -> Iterator[None]:
        limits = self.limits
        if self._calls >= limits.max_calls:
            raise Paused(f"The cap of {limits.max_calls} calls is spent. Resume with a higher --max-calls.")
        if cost > self.left + 1e-9 or self._spent > limits.max_cost:
            raise Paused(
                f"The next call would pass the cost cap of ${limits.max_cost:g}. Resume with a higher --max-cost."
            )
        self._calls += 1
        self._promised += cost
        try:
            yield
        finally:
            self._promised -= cost

    def charge(self, usage: Usage | None) -> None:
        self._spent += (usage.cost_usd or 0) if usage else 0
