"""What a submitter sends. It has no place for a worker, an endpoint or a key."""

from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import StringConstraints, ValidationError

from accord import __version__
from accord.domain.base import Json, Model
from accord.domain.errors import Refused
from accord.domain.results import Limits
from accord.solve.results import SolveRequest
from accord.solve.start import KIND
from accord.workers.masking import detail

RELEASE = f"{__version__} (rules {KIND.rules})"


class Task(Model):
    release: str = RELEASE
    repository: str
    commit: Annotated[str, StringConstraints(pattern="^[0-9a-f]{40,64}$")]
    request: SolveRequest
    limits: Limits  # for the whole run, with what it has spent already
    trial: str | None = None  # several tasks' patches as one: only run the check on it

    @classmethod
    def read(cls, sent: Json | None) -> Self:
        if sent is None:
            raise Refused("The task is no longer on the server.")
        if (release := sent.get("release")) != RELEASE:
            raise Refused(
                f"It runs Accord {RELEASE}, and the task is from Accord {detail(str(release))}. "
                "Install one version on every machine."
            )
        try:
            return cls.model_validate(sent)
        except ValidationError:
            raise Refused("The task is not laid out as Accord writes it.") from None


def require_inside(request: SolveRequest) -> None:
    for name in (request.folder, request.check.folder if request.check else "", *request.files):
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise Refused("The task names a path outside its repository.")
