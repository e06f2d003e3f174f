"""How long to wait before a failed request is sent again."""

import random

from accord.domain.workers import WorkerError

FIRST_WAIT = 0.5
LONGEST_BACKOFF = 60
LONGEST_WAIT = 120  # a longer Retry-After is a usage limit in all but name
PATIENT_TRIES = 8  # over a minute in all, which outlasts a limit that is counted by the minute
BRIEF_TRIES = 4  # where no work would be lost, and another worker is named


def seconds_before_retry(error: WorkerError, tries: int) -> float:
    """The server's own figure, or else a back-off that doubles. Raises if the wait is too long to sit out."""
    if error.retry_after is None:
        return float(min(LONGEST_BACKOFF, FIRST_WAIT * 2 ** (tries - 1) * random.uniform(1, 1.25)))
    if error.retry_after > LONGEST_WAIT:
        message = f"{str(error).rstrip('. ')}. It asks for a wait of {error.retry_after:.0f} s"
        raise WorkerError("usage_limit", message, usage=error.usage)
    return error.retry_after
