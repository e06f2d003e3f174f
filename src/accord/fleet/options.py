"""The options of `serve`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from accord.batch.backlog.options import Queue
from accord.domain.options import Option, SandboxOptions, WorkerOptions


@dataclass(frozen=True, kw_only=True)
class ServeOptions(WorkerOptions, SandboxOptions):
    """The caps are for each task, which may only lower them."""

    temporal: Annotated[str, Option("The Temporal server, such as localhost:7233.", metavar="ADDRESS")]
    queue: Queue = None
    jobs: Annotated[int | None, Option("Tasks at once (default 4).", metavar="N")] = None
    repositories: Annotated[
        Sequence[str] | None,
        Option("Take tasks only for this repository; repeat for each.", "--repository", metavar="URL"),
    ] = None
    setup: Annotated[
        str | None,
        Option("Run this before each check, with the network, in place of a task's.", metavar="CMD"),
    ] = None
    profile: Annotated[str | None, Option("A profile saved by `accord eval --learn`.")] = None
