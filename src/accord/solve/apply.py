"""apply: put the patch that a run of `solve` kept into the working tree. To do so is to accept it."""

from pathlib import Path

from accord.domain.errors import AccordError, Refused
from accord.domain.options import PathLike
from accord.engine.stored import show
from accord.engine.verbs import blocking
from accord.git.applying import apply_patch
from accord.process.environment import refuse_if_nested
from accord.process.scratch import reap_orphans
from accord.record.ledger import record_of
from accord.record.rulings import rule_on
from accord.reports.stored import StoredResult
from accord.reports.text import some
from accord.solve.endings import applied
from accord.solve.results import Solution
from accord.solve.tasks import Start
from accord.solve.verdict.ladder import fit_to_accept


async def apply_async(run: str = "last", *, workspace: PathLike | None = None) -> Solution:
    """All of the patch or none, uncommitted, in the run's own repository or the one that holds `workspace`.

    A file that has changed since takes the patch where it still fits. The acceptance is a linked record.
    """
    refuse_if_nested()
    reap_orphans()
    result = kept(run)
    if not (result.verdict and fit_to_accept(result.verdict)):
        raise Refused(
            f"The patch of run {result.run_id} did not pass its check, so it is not applied. "
            f"`accord apply {result.run_id} --print` shows it."
        )
    root = Start.at(workspace or result.root).root
    application = apply_patch(root, result.patch or "", merge=True)
    applied(result, application, result.verdict.reason)
    result.root, result.resumable, result.next_command, result.next_calls = str(root), False, None, None
    if not Path.cwd().resolve().is_relative_to(root):
        result.notes.append(f"The working tree is {root}.")
    if application.merged:
        result.notes.append(f"The check has not seen your edits to {some(application.merged)}. Run it again.")
    if application.already:
        result.notes.append("The tree held this patch already, so no file was changed.")
    elif application.applied:
        try:
            rule_on(record_of(result.run_id or run), approve=True, note="the patch was applied.")
        except AccordError as error:
            result.notes.append(f"Your acceptance is not on record. {error}")
    return result


apply = blocking(apply_async)


def kept(run: str) -> Solution:
    """The result of a run that has a patch."""
    result = show(run)
    if isinstance(result, StoredResult) and result.kind == "solve":
        result = Solution.model_validate(result.to_json())
    if not isinstance(result, Solution):
        raise Refused(
            f"Run {result.run_id} is a {result.kind}, so it has no patch. `accord log` lists the runs."
        )
    if not result.patch:
        more = f" Go on with: accord resume {result.run_id}" if result.resumable else ""
        raise Refused(f"Run {result.run_id} has no patch.{more}")
    return result
