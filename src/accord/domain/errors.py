"""The ways in which a run ends early. Each names its status, and each message is fit to show a user."""

from typing import ClassVar, Literal

Status = Literal["done", "blocked", "refused", "needs_human", "abstained"]

EXIT_CODES: dict[Status, int] = {"done": 0, "blocked": 1, "refused": 2, "needs_human": 3, "abstained": 4}


class AccordError(Exception):
    """Any failure that Accord can explain."""

    status: ClassVar[Status] = "refused"
    run_id: str | None = None  # of a run that had begun
    calls = 0
    resume_with = ""  # the flags that `resume` needs to get past it


class Refused(AccordError):
    """Bad usage, bad input, or screened out. Nothing was sent."""


class StorageError(AccordError):
    """The ledger or the home folder cannot be read or written."""

    status = "abstained"


class Paused(AccordError):
    """A cap or a provider's usage limit was reached, or the environment broke. The run can be resumed."""

    status = "needs_human"


class NeedsNetwork(Paused):
    """Only the user can open the sandbox's network."""

    resume_with = "--allow-network"


class Unfilled(AccordError):
    """No worker could fill a seat. The run can be resumed."""

    status = "abstained"


class NoWorker(Unfilled):
    """None was named and none was found."""
