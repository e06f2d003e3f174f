"""A person's ruling on a decision: a record of its own, linked to the one that it rules on."""

from accord.domain.results import Result

SIGNOFF = "signoff"


class Signoff(Result):
    about: str
    head: str  # the last hash of that record, so the ruling fits no other version of it
    approved: bool
    note: str
    by: str
    at: str
    finding: str | None = None  # of a review, where the ruling dismisses that alone
