"""A cap on calls and dollars, with what has been spent and what is reserved for requests in flight."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from accord.domain.errors import Paused
from accord.domain.events import Event
from accord.domain.results import Limits, Result
from accord.domain.workers import Usage
from accord.record.accounts import calls_in, usages_in

_ROUNDING = 1e-9
_MORE_CALLS = 10  # the fewest that the suggested cap adds


class Budget:
    """One run's, or one job's. A run's budget may lie `within` a job's, and then both caps hold.

    A job counts what this command pays, so running it again starts from nothing. `lanes` is how many of its
    runs may go at once.
    """

    def __init__(
        self, max_calls: int | None, max_cost: float | None, *, within: "Budget | None" = None, lanes: int = 0
    ) -> None:
        self.max_calls, self.max_cost = max_calls, max_cost
        self.stop: Paused | None = None  # set once a cap has refused a call
        self.calls = self.seats = 0  # `seats` are those being filled now
        self.spent = 0.0
        self._used = Usage(cost_usd=0)
        self._reserved: dict[object, float] = {}
        self._released = asyncio.Event()
        self._lanes = lanes
        self._chain: list[Budget] = [self, within] if within else [self]

    @classmethod
    def of_run(cls, limits: Limits, events: Sequence[Event], job: "Budget | None" = None) -> Self:
        budget = cls(limits.max_calls, limits.max_cost, within=job)
        budget.calls = calls_in(events)
        budget.spent = sum(usage.cost_usd or 0 for usage in usages_in(events))
        return budget

    @property
    def left(self) -> float:
        """What the tightest cap still allows, if the requests in flight were to cost nothing."""
        return min(each._left for each in self._chain)

    @contextmanager
    def seat(self) -> Iterator[None]:
        for each in self._chain:
            each.seats += 1
        try:
            yield
        finally:
            for each in self._chain:
                each.seats -= 1

    def covers(self, own: float, each_seat: float) -> bool:
        """Whether there is `own`, and `each_seat` for every seat that is being filled."""
        return all(own + each.seats * each_seat <= each._left for each in self._chain)

    def count_call(self) -> None:
        for each in self._chain:
            if each.max_calls is not None and each.calls >= each.max_calls:
                higher = each.calls + max(each.calls, _MORE_CALLS)
                raise each._pause(f"the cap of {each.max_calls:,} calls", "--max-calls", str(higher))
        for each in self._chain:
            each.calls += 1

    async def reserve(
        self, holder: object, least: float, most: float, *, shares: int = 0, wait: bool = True
    ) -> float:
        """Set `most` aside, waiting for requests in flight if need be. With none left, take what there is.

        Args:
            holder: Whose reservation it is, for `release`.
            least: With less than this to be had, the run pauses.
            most: The dollars wanted.
            shares: Take an even share of what is free, if that is more, as if the seat had this many calls.
            wait: Whether to wait for requests in flight.
        """
        while True:
            self.require(least)
            tight = min(self._chain, key=lambda each: each._free)
            if most <= tight._free + _ROUNDING or not (wait and tight._reserved):
                break
            await tight._released.wait()
        if least > tight._free + _ROUNDING:
            raise Paused("Calls in flight hold what is left under the cost cap.")
        share = min(each._share(shares) for each in self._chain) if shares else 0
        granted = min(max(most, share), tight._free)
        for each in self._chain if granted else ():
            each._reserved[holder] = granted
        return granted

    def require(self, dollars: float) -> None:
        """Pause unless every cap has room for this much."""
        for each in self._chain:
            if dollars > each._left + _ROUNDING:
                higher = math.ceil(2 * (each.spent + dollars) * 100) / 100
                raise each._pause(f"the cost cap of ${each.max_cost:g}", "--max-cost", f"{higher:.2f}")

    def release(self, holder: object, keep: float = 0) -> None:
        """Give back a reservation, or all of it but `keep`."""
        for each in self._chain:
            if each._reserved.pop(holder, None) is not None:
                if keep > 0:
                    each._reserved[holder] = keep
                each._released.set()
                each._released.clear()

    def charge(self, usage: Usage) -> None:
        for each in self._chain:
            each.spent += usage.cost_usd or 0
            each._used += usage

    def settle(self, result: Result) -> None:
        """Put a job's totals on its result."""
        used = self._used
        result.calls, result.cost_usd = self.calls, used.cost_usd and round(used.cost_usd, 6)
        result.input_tokens, result.output_tokens = used.input_tokens, used.output_tokens

    @property
    def _left(self) -> float:
        return float("inf") if self.max_cost is None else self.max_cost - self.spent

    @property
    def _free(self) -> float:
        return max(0.0, self._left - sum(self._reserved.values()))

    def _share(self, shares: int) -> float:
        return self._free / (max(1, max(self.seats, self._lanes) - len(self._reserved)) + shares - 1)

    def _pause(self, cap: str, flag: str, higher: str) -> Paused:
        """A run keeps its caps when it is resumed, so the command that goes on must name a higher one."""
        ending = " for the whole command." if self._lanes else f". Resume with a higher {flag}."
        self.stop = Paused(f"The next call could pass {cap}{ending}")
        self.stop.resume_with = "" if self._lanes else f"{flag} {higher}"
        return self.stop
