"""One cap over machines that cannot ask each other: a task is sent with a share of it, and gives back the rest."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator

from accord.domain.results import Limits
from accord.engine.budget import Budget


class Allowances:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._held: list[Limits] = []
        self._returned = asyncio.Event()

    @contextlib.asynccontextmanager
    async def hold(self, calls: int, dollars: float) -> AsyncIterator[Limits]:
        """Wait until that much is free or, once no other task holds any, take what is left. Charge before leaving."""
        while self._held and (self._free_calls() < calls or self._free_dollars() < dollars):
            await self._returned.wait()
        share = Limits(
            max_calls=int(min(calls, self._free_calls())), max_cost=min(dollars, self._free_dollars())
        )
        self._held.append(share)
        try:
            yield share
        finally:
            self._held.remove(share)
            self._returned.set()
            self._returned.clear()

    def _free_calls(self) -> float:
        cap = math.inf if self._budget.max_calls is None else self._budget.max_calls
        return max(0, cap - self._budget.calls - sum(share.max_calls for share in self._held))

    def _free_dollars(self) -> float:
        return max(0, self._budget.left - sum(share.max_cost for share in self._held))
