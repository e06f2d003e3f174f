"""A review's tested fixes, for `accord apply`."""

from collections.abc import Sequence

from accord.domain.errors import Refused
from accord.git.edits import edits_in
from accord.review.results import ReviewResult


def tested_patch(result: ReviewResult, ids: Sequence[str] = ()) -> str:
    """One patch against `result.tree`: the fixes of these findings, or else all that were tested together."""
    wanted = list(dict.fromkeys(id.strip().upper() for id in ids))
    if not wanted or set(wanted) == set(result.patch_fixes):
        return result.patch or ""
    fixes = {finding.id: finding.tested_fix for finding in result.findings if finding.tested_fix}
    if missing := [id for id in wanted if id not in fixes]:
        have = f"These have one: {', '.join(fixes)}." if fixes else "None of its findings has."
        raise Refused(f"Run {result.run_id} has no tested fix for {', '.join(missing)}. {have}")
    paths = [edit.path for id in wanted for edit in edits_in(fixes[id])]
    if len(paths) != len(set(paths)):
        raise Refused("Those fixes change the same file. Apply them one at a time.")
    return "".join(fixes[id] for id in wanted)
