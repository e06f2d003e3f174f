"""What `verify` found."""

from accord.domain.results import Result


class Verification(Result):
    verified: bool = False  # nothing is wrong with it
    intact: bool = False  # it is unchanged since a trusted key sealed it
    signer: str | None = None
    events: int = 0
    recomputed: bool = False  # its verdict was worked out again from the recorded replies
    release: str | None = None  # the Accord that made it
    room: str | None = None  # the intent whose room was checked too
