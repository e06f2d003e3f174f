"""What the watches of one space have taken up and spent. It is stored, so a restart neither repeats nor refunds."""

from accord.domain.base import Model
from accord.domain.errors import Paused, Refused
from accord.domain.events import Event, Listener
from accord.domain.results import Result
from accord.record.accounts import calls_in, usages_in
from accord.record.ledger import Ledger
from accord.reports.text import count, dollars
from accord.spacebase.results import Address


class Case(Model):
    intent_id: str
    run_id: str = ""
    closed: bool = False
    # Copied from the record, which its owner may delete.
    calls: int = 0
    cost_usd: float = 0
    priced: bool = True


class WatchState:
    def __init__(
        self, ledger: Ledger, address: Address, max_calls: int | None, max_cost: float | None
    ) -> None:
        self.scope = f"watch/{address.station}/{address.space_id}"
        self._ledger, self._max_calls, self._max_cost = ledger, max_calls, max_cost
        self._cases = {intent: Case(**case) for intent, case in ledger.side.all(self.scope).items()}
        for case in self.unfinished():
            self.charge(case)

    def __contains__(self, intent_id: str) -> bool:
        return intent_id in self._cases

    def unfinished(self) -> list[Case]:
        return [case for case in self._cases.values() if not case.closed]

    def filing(self, case: Case) -> Listener:
        """A listener that ties the case to its run before anything is paid for or posted."""

        def hear(event: Event) -> None:
            if event.type == "started":
                case.run_id = event.run_id
                self._keep(case)

        return hear

    def charge(self, case: Case) -> None:
        try:
            events = self._ledger.record(case.run_id).events
        except Refused:  # the run was deleted
            return self.close(case)
        costs = [usage.cost_usd for usage in usages_in(events)]
        case.calls, case.cost_usd = calls_in(events), sum(cost or 0 for cost in costs)
        case.priced = None not in costs
        return self._keep(case)

    def close(self, case: Case) -> None:
        case.closed = True
        self._keep(case)

    def bill(self) -> tuple[int, float | None]:
        calls, cost = self._spent()
        return calls, round(cost, 6) if all(case.priced for case in self._cases.values()) else None

    def caps_for(self, case: Case) -> tuple[int | None, float | None]:
        """The calls and dollars left for one run, counting what it has spent itself."""
        calls, cost = self._spent()
        self._require(calls + 1, cost)
        return (
            None if self._max_calls is None else self._max_calls - calls + case.calls,
            None if self._max_cost is None else max(self._max_cost - cost, 0) + case.cost_usd,
        )

    def require_room(self, forecast: Result) -> None:
        calls, cost = self._spent()
        if plan := forecast.dry_run:
            self._require(calls + len(plan.calls), cost + (plan.cost_usd or 0))

    def _require(self, calls: int, cost: float) -> None:
        if self._max_calls is not None and calls > self._max_calls:
            cap = f"--max-calls than {self._max_calls}"
        elif self._max_cost is not None and cost > self._max_cost + 1e-9:
            cap = f"--max-cost than {self._max_cost:g}"
        else:
            return
        spent = f"{count(self._spent()[0], 'call')} and {dollars(self._spent()[1])}"
        raise Paused(
            f"The cap is spent: watching this space has used {spent} in all. The next answer needs a higher {cap}."
        )

    def _spent(self) -> tuple[int, float]:
        cases = self._cases.values()
        return sum(case.calls for case in cases), sum(case.cost_usd for case in cases)

    def _keep(self, case: Case) -> None:
        self._cases[case.intent_id] = case
        self._ledger.side.put(self.scope, case.intent_id, case.to_json())
