"""How long each worker usually takes, and so when a silent call gets a spare."""

from statistics import median
from typing import NamedTuple

from accord.domain.workers import Access, WorkerInfo
from accord.record.side import Side

SCOPE = "latency"
KEPT = 30
KNOWN_AFTER = 2
SPREAD_KNOWN_AFTER = 5
LEAST_GRACE = 3.5
UNKNOWN_PATIENCE = 45.0
HANG_SECONDS = 8.5  # another worker is asked by now, where the usual pace allows it
MAX_HANGS = 20


class Patience(NamedTuple):
    """Seconds of silence after which a spare starts."""

    same_worker: float
    other_worker: float


class LatencyStats:
    """Only replies set a worker's pace. Each run in which it hangs shortens the wait for it, until it replies."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._samples: dict[str, list[list[float]]] = {}
        self._hangs: dict[str, int] = {}

    def observe(self, worker: WorkerInfo, access: Access, seconds: float, chars: int) -> None:
        samples = self._of(worker, access)
        samples[:] = [*samples, [round(seconds, 3), chars]][-KEPT:]
        self._hangs[worker.name] = 0

    def hung(self, worker: WorkerInfo) -> None:
        self._hangs[worker.name] = min(MAX_HANGS, self._hangs_of(worker) + 1)

    def patience(self, worker: WorkerInfo, access: Access, chars: int) -> Patience | None:
        """None where no spare is ever started."""
        if worker.spares == "never" or access == "write":
            return None
        samples = self._of(worker, access)
        if len(samples) >= KNOWN_AFTER:
            usual, first = _pace(samples, chars)
        elif worker.spares == "always":
            usual, first = 0, UNKNOWN_PATIENCE
        else:
            return None
        second = min(2 * first, max(HANG_SECONDS, first + 0.5)) if first < HANG_SECONDS + 0.5 else 1.5 * first
        return Patience(*(usual + (wait - usual) / (1 + self._hangs_of(worker)) for wait in (first, second)))

    def save(self) -> None:
        for key, samples in self._samples.items():
            self._side.put(SCOPE, key, samples)
        for name, hangs in self._hangs.items():
            self._side.put(SCOPE, f"hangs {name}", hangs)

    def _of(self, worker: WorkerInfo, access: Access) -> list[list[float]]:
        key = f"{access} {worker.name}"
        if key not in self._samples:
            self._samples[key] = self._side.get(SCOPE, key) or []
        return self._samples[key]

    def _hangs_of(self, worker: WorkerInfo) -> int:
        if worker.name not in self._hangs:
            self._hangs[worker.name] = self._side.get(SCOPE, f"hangs {worker.name}") or 0
        return self._hangs[worker.name]


def _pace(samples: list[list[float]], chars: int) -> tuple[float, float]:
    """The usual seconds for a brief of this size, and those after which a call is overdue."""
    # A longer brief than usual earns more time, though less than in proportion.
    size = max(1.0, chars / max(1.0, median(size for _, size in samples))) ** 0.5
    times = sorted(seconds * size for seconds, _ in samples)
    usual, slow = median(times), times[(len(times) - 1) * 9 // 10]
    return usual, max(usual + LEAST_GRACE, 1.5 * slow if len(times) >= SPREAD_KNOWN_AFTER else 3 * usual)
