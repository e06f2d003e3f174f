"""How long each worker usually takes, and so when a call is overdue."""

from statistics import median

from accord.domain.workers import Access, WorkerInfo
from accord.record.side import Side

SCOPE = "latency"
KEPT = 30
KNOWN_AFTER = 2
TIMES_USUAL = 3.0
LEAST_GRACE = 3.5
UNKNOWN_PATIENCE = 45.0


class LatencyStats:
    """A call that lost to a spare counts at the time it had taken so far.

    The median ignores a rare stall, but rises when a worker keeps losing, so one that is merely slow is soon
    left to finish.
    """

    def __init__(self, side: Side) -> None:
        self._side = side
        self._samples: dict[str, list[list[float]]] = {}

    def observe(self, worker: WorkerInfo, access: Access, seconds: float, chars: int) -> None:
        samples = self._of(worker, access)
        samples[:] = [*samples, [round(seconds, 3), chars]][-KEPT:]

    def patience(self, worker: WorkerInfo, access: Access, chars: int) -> float | None:
        """Seconds after which a spare starts; None for never."""
        if worker.spares == "never" or access == "write":
            return None
        samples = self._of(worker, access)
        if len(samples) < KNOWN_AFTER:
            return UNKNOWN_PATIENCE if worker.spares == "always" else None
        # A longer brief than usual earns more time, though less than in proportion.
        size = max(1.0, chars / max(1.0, median(size for _, size in samples))) ** 0.5
        usual = float(median(seconds for seconds, _ in samples) * size)
        return max(TIMES_USUAL * usual, usual + LEAST_GRACE)

    def save(self) -> None:
        for key, samples in self._samples.items():
            self._side.put(SCOPE, key, samples)

    def _of(self, worker: WorkerInfo, access: Access) -> list[list[float]]:
        key = f"{access} {worker.name}"
        if key not in self._samples:
            self._samples[key] = self._side.get(SCOPE, key) or []
        return self._samples[key]
