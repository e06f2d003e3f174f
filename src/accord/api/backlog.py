"""`solve` for a whole table, on this machine or on many, and the machines that serve it."""

from dataclasses import replace
from importlib.util import find_spec

from accord.batch.backlog.jobs import ThisMachine
from accord.batch.backlog.options import SolveBatchOptions, jobs_of
from accord.batch.backlog.results import BacklogResult
from accord.batch.backlog.work import Backlog
from accord.batch.bulk import MAX_CONCURRENCY, Bulk
from accord.config.profiles import NO_PROFILE
from accord.domain.errors import Refused
from accord.engine.verbs import blocking, verb
from accord.fleet.options import ServeOptions
from accord.solve.tasks import Start


@verb(SolveBatchOptions)
async def solve_batch_async(given: SolveBatchOptions) -> BacklogResult:
    """Solve each row of a table from one snapshot, leaving the working tree as it is.

    Calling it again with the same `out` goes on from what is stored.
    """
    _require_jobs(given.jobs)
    start = Start.at(given.workspace or ".")
    if not given.temporal:
        if given.queue:
            raise Refused("--queue names a queue on a Temporal server, so it needs --temporal ADDRESS.")
        async with Bulk(given, jobs_of(given), given.watcher, start.folder) as bulk:
            return await Backlog(given, start, bulk, ThisMachine(bulk, await bulk.workers())).work()
    if given.workers or given.mock or given.profile:
        raise Refused(
            "Serving machines use their own workers. Give --worker, --mock or --profile to `accord serve`."
        )
    _require_fleet()
    from accord.fleet.submitting import Fleet

    # Requests are built with the mock in the seats, which each serving machine then gives to its own workers.
    unseated = replace(given, mock=True, profile=NO_PROFILE)
    bulk = Bulk(unseated, jobs_of(given), given.watcher, start.folder)
    async with bulk, Fleet(given, start, bulk) as fleet:
        return await Backlog(given, start, bulk, fleet).work()


@verb(ServeOptions)
async def serve_async(given: ServeOptions) -> None:
    """Take tasks from a Temporal queue and solve them with this machine's workers, until interrupted."""
    _require_jobs(given.jobs)
    _require_fleet()
    from accord.fleet.serving import serve_until_stopped

    await serve_until_stopped(given)


solve_batch, serve = blocking(solve_batch_async), blocking(serve_async)


def _require_jobs(jobs: int | None) -> None:
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_CONCURRENCY):
        raise Refused(f"--jobs must be a whole number from 1 to {MAX_CONCURRENCY:,}.")


def _require_fleet() -> None:
    if not find_spec("temporalio"):
        raise Refused("--temporal needs the `fleet` extra. In Accord's clone, run: pip install '.[fleet]'")
