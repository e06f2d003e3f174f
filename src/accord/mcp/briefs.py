"""The host's side of the `host` and `heca` workers: handing briefs out and taking replies in."""

import asyncio
import json
import math
import time

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.engine.intake import check_text
from accord.engine.parsing import MAX_REPLY_CHARS
from accord.mcp import tools
from accord.record.ledger import Ledger
from accord.workers.host import ARCHIVED, POLL_SECONDS
from accord.workers.host_mailbox import Brief, Mailbox, Submission

PAGE_CHARS = 20_000  # hosts cut a long tool result, some without a word
VERDICT_SECONDS = 30

_HOW = {
    "host": (
        "For each brief that is not taken, start a new subagent with a context of its own, all at once, and tell it "
        "only: \"Call Accord's brief tool with id ID, do what it says, and hand your JSON to Accord's submit tool.\" "
        "If subagents lack these tools, pass on the brief's text and submit its reply, both unchanged. Never answer "
        "a brief yourself or show one seat's reply to another; if you cannot keep them apart, cancel. "
        "If a subagent ends with its brief still open, submit a failure for it. Then call wait."
    ),
    "heca": (
        "For each heca brief that is not taken: read it with brief, and call heca_agent_spawn once with that text, an "
        "explicit unattended mode and notify_on_finish true, adding no MCP server or effort. After its finish notice, "
        "read its newest two entries once with heca_agent_activity, and submit the reply with agent. Only then call "
        f'heca_agent_archive on it, and submit archive: "{ARCHIVED}" or the error. With no notice: archive it, confirm '
        "with heca_agent_status, and submit failure, stopped and archive. A retry is a new agent. Then call wait."
    ),
}


def handout(mailbox: Mailbox) -> Json:
    if not (out := mailbox.briefs()):
        return {}
    listed = [
        brief.model_dump(include={"id", "seat", "worker", "folder"}, exclude_none=True)
        | {"taken": mailbox.is_taken(brief)}
        for brief in out
    ]
    return {
        "briefs": listed,
        "next": " ".join(_HOW[kind] for kind in sorted({brief.worker for brief in out})),
    }


def read(call: tools.Brief) -> str:
    with Ledger() as ledger:
        mailbox, brief = _find(ledger, call.id)
        text = mailbox.take(brief)
    pages = math.ceil(len(text) / PAGE_CHARS)
    if not 1 <= call.page <= pages:
        raise Refused(f"page must be from 1 to {pages}.")
    more = f"\n\n[Page {call.page} of {pages}. Call brief with page {call.page + 1} before you answer.]"
    return text[(call.page - 1) * PAGE_CHARS : call.page * PAGE_CHARS] + more * (call.page < pages)


async def submit(call: tools.Submit) -> Json:
    with Ledger() as ledger:
        mailbox, brief = _find(ledger, call.id)
        run_id = _run_of(brief.id)
        seq = ledger.since(run_id, -1)[-1].seq
        if brief.worker == "host":
            _hand_in(mailbox, brief, call)
        elif not _hand_in_heca(mailbox, brief, call):
            then = f'Now archive that agent, and submit archive: "{ARCHIVED}" or the error.'
            return {"run_id": run_id, "collected": True, "next": then}
        return {"run_id": run_id, **await _verdict(ledger, brief, seq)}


def _find(ledger: Ledger, brief_id: str) -> tuple[Mailbox, Brief]:
    mailbox = Mailbox(ledger.side, _run_of(brief_id))
    if not (brief := next((brief for brief in mailbox.briefs() if brief.id == brief_id.strip()), None)):
        raise Refused(
            "No open brief has that id: it was answered, or its run has stopped. wait lists the open ones."
        )
    return mailbox, brief


def _run_of(brief_id: str) -> str:
    return brief_id.strip().partition("-")[0]


def _hand_in(mailbox: Mailbox, brief: Brief, call: tools.Submit) -> None:
    reply = call.reply if isinstance(call.reply, str) else json.dumps(call.reply)
    if bool(reply) == bool(call.failure):
        raise Refused("Give either reply or failure.")
    if len(reply) > MAX_REPLY_CHARS:
        raise Refused(f"The reply is over {MAX_REPLY_CHARS:,} characters.")
    check_text("failure or agent", call.failure + call.agent)
    if (agent := call.agent.strip()) and not mailbox.claim_agent(brief, agent):
        raise Refused("That agent has served another brief. Each attempt needs a new one.")
    if not mailbox.submit(brief, Submission(reply=reply, failure=call.failure, agent=agent)):
        raise Refused("That brief has been answered already.")


def _hand_in_heca(mailbox: Mailbox, brief: Brief, call: tools.Submit) -> bool:
    """Whether the attempt is over: collected first, and then archived or known not to be."""
    check_text("archive", archive := call.archive.strip())
    if call.reply or call.failure:
        if not call.agent.strip():
            raise Refused(
                "Give agent: the id that heca_agent_spawn returned, or a new name if the spawn failed."
            )
        if call.failure and not call.stopped:
            raise Refused(
                "No retry may start while that agent could be running. Give stopped true once its turn has ended or "
                "heca_agent_status shows it stopped. If you cannot confirm that, cancel the run."
            )
        _hand_in(mailbox, brief, call)
    elif not mailbox.submission(brief):
        raise Refused("Collect first: submit the agent's reply or failure before its archive.")
    if archive:
        mailbox.report_archive(brief, archive)
    return bool(archive)


async def _verdict(ledger: Ledger, brief: Brief, seq: int) -> Json:
    """Wait for the run to accept or reject a submitted reply."""
    run_id, deadline = _run_of(brief.id), time.monotonic() + VERDICT_SECONDS
    while time.monotonic() < deadline:
        running = ledger.entry(run_id).pid
        for event in ledger.since(run_id, seq):
            if (event.type, event.key) == ("replied", brief.key):
                return {
                    "accepted": True,
                    "next": "A subagent ends here, and says only: done. The host calls wait.",
                }
            if (event.type, event.key) == ("failed", brief.key):
                then = "A subagent ends here. The host calls wait, which gives any retry a new brief."
                return {"accepted": False, "problem": event.data["message"], "next": then}
        if not running:
            break
        await asyncio.sleep(POLL_SECONDS)
    return {"next": "It has not been judged. The host calls wait."}
