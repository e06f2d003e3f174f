"""One call's account with the run's budget: each request is reserved and recorded before it is sent."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from accord.domain.workers import Meter, Usage
from accord.engine.budget import Budget


class CallMeter(Meter):
    """The meter that the engine gives a worker.

    Args:
        budget: The run's budget.
        record: Stores what the call has used, and what it counts as if it never ends.
        waiting: Stops the call's clock while it waits for money.
        spare: Whether it is a spare call, which does not wait for money to start.
    """

    def __init__(
        self,
        budget: Budget,
        record: Callable[["CallMeter"], None],
        waiting: Callable[[], AbstractContextManager[None]],
        *,
        spare: bool,
    ) -> None:
        self.spent: Usage | None = None
        self.estimated = False  # some of `spent` is not the provider's own count
        self.pending: Usage | None = None  # what the request in flight may use
        self._budget, self._record, self._waiting, self._spare = budget, record, waiting, spare
        self._reserved = self._last_cost = 0.0
        self._whole_call = False

    @property
    def at_most(self) -> Usage | None:
        """What the call counts as if it is abandoned now: the provider may bill it, and will not say how much."""
        return self.spent + self.pending if self.spent and self.pending else self.spent or self.pending

    async def reserve(self, least: float, most: Usage) -> float | None:
        # A model without a list price may still say what it billed.
        wanted = 2 * self._last_cost if most.cost_usd is None else most.cost_usd
        with self._waiting():
            wait = not self._spare or self.spent is not None
            granted = await self._budget.reserve(self, max(least, 0), wanted, wait=wait)
        priced = most.cost_usd is not None or granted
        self.pending = most.model_copy(update={"cost_usd": granted if priced else None})
        self._record(self)
        return None if most.cost_usd is None else granted

    async def reserve_call(self, least: float, likely: Usage, shares: int) -> float:
        """For a worker that makes its own requests: one reservation, which its charges draw down."""
        with self._waiting():
            wanted = max(least, likely.cost_usd or 0)
            self._reserved = await self._budget.reserve(
                self, least, wanted, shares=shares, wait=not self._spare
            )
        cost = likely.cost_usd and min(likely.cost_usd, self._reserved)
        self.pending, self._whole_call = likely.model_copy(update={"cost_usd": cost}), True
        self._record(self)
        return self._reserved

    def charge(self, usage: Usage, *, estimated: bool = False) -> None:
        self.spent = self.spent + usage if self.spent else usage
        self.estimated |= estimated
        self._last_cost = usage.cost_usd or 0
        self._budget.charge(usage)
        self._reserved -= self._last_cost
        self._budget.release(self, keep=self._reserved)
        # A worker that does not announce its requests may already have sent the next, which is a little larger.
        self.pending = usage + usage if self._whole_call else None
        self._record(self)

    def covers(self, own: float, each_seat: float) -> bool:
        return self._budget.covers(own, each_seat)

    def close(self, total: Usage | None) -> Usage | None:
        """End the account at the call's total, or at its charges if it gave none. Returns that."""
        total, so_far = total or self.spent, self.spent or Usage()
        if total:
            rest = Usage(
                input_tokens=total.input_tokens - so_far.input_tokens,
                output_tokens=total.output_tokens - so_far.output_tokens,
                cost_usd=None if total.cost_usd is None else total.cost_usd - (so_far.cost_usd or 0),
            )
            self._budget.charge(rest)
        self._budget.release(self)
        return total
