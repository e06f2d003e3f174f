"""Replying to a run: one mechanism, which each protocol's `follow_up` finishes."""

from dataclasses import replace

from accord.api.options import ReplyOptions
from accord.api.resume import with_workers_of
from accord.domain.errors import Refused
from accord.domain.options import listed
from accord.domain.results import Result
from accord.engine.follow_up import FollowUp
from accord.engine.intake import screen_input
from accord.engine.protocols import module_of
from accord.engine.verbs import blocking, verb
from accord.record.ledger import Ledger
from accord.record.served import to_go_on_from

REPLIED_TO = ("decide", "solve", "plan", "review")


@verb(ReplyOptions)
async def reply_async(given: ReplyOptions) -> Result:
    """Go on from a run with an answer, a new fact, a correction or a challenge.

    The result is a new run of the same kind, whose `parent` is the one replied to.
    """
    if not given.text.strip():
        raise Refused(f'Say what your reply is, in quotes: accord reply {given.run} "..."')
    with Ledger() as ledger:
        record = to_go_on_from(ledger, given.run)
        if pid := ledger.entry(record.run_id).pid:
            raise Refused(f"Run {record.run_id} is still running, in process {pid}. Reply when it has ended.")
    if record.kind not in REPLIED_TO:
        raise Refused(
            f"Run {record.run_id} is a {record.kind}, which takes no reply. `accord log` lists the runs."
        )
    code = record.kind in ("solve", "review")
    texts, added = screen_input({"reply": given.text}, given.files, given.stdin, given, code=code)
    options = replace(with_workers_of(record, given), stdin=None)
    follow_up = FollowUp(record, texts["reply"].strip(), added, listed(given.files), options)
    result: Result = await module_of(record.kind, "follow_up").follow_up(follow_up)
    return result


reply = blocking(reply_async)
