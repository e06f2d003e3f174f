"""What a run posts. Ids follow from the run's, so an act can be recognised after any crash."""

from collections.abc import Sequence

from accord.decide.results import Decision, Post
from accord.domain.base import Json
from accord.domain.events import Event
from accord.domain.workers import WorkerInfo
from accord.engine.memos import memo_of
from accord.record.accounts import workers_in
from accord.record.records import Record, require_sealed
from accord.spacebase.attestation import attested, attested_digest
from accord.spacebase.messages import Act
from accord.spacebase.questions import public
from accord.spacebase.results import Destination

BODY_BYTES = 2000
LINE_BYTES = 400
MAX_LISTED = 20
ROOM_FORMAT = 1


def root_id(run_id: str, room: Destination) -> str:
    return room.root_intent or f"intent-{run_id}"


def opening_acts(events: Sequence[Event], room: Destination) -> list[Act]:
    """The question, the promise to answer it, and each contribution so far."""
    run_id, request = events[0].run_id, events[0].data["request"]
    root, workers = root_id(run_id, room), workers_in(events)
    question = {"content": request["question"], "options": request["options"]}
    marks = {"trace_id": run_id, "accord": ROOM_FORMAT}
    pledge = {"content": "An Accord council will deliberate on this.", "trace_id": run_id}
    posts = (Post.model_validate(event.data) for event in events if event.type == "post")
    acts = [
        Act(type="INTENT", parent=room.space_id, intent=root, payload=question | marks),
        Act(type="PROMISE", parent=root, intent=root, promise=f"promise-{run_id}", payload=pledge),
        *(_contribution(post, root, workers.get(post.worker or "")) for post in posts),
    ]
    return acts[1:] if room.root_intent else acts


def all_acts(record: Record, room: Destination, sender: str) -> list[Act]:
    """Everything that a run posts. One that stopped early posts no outcome."""
    acts = opening_acts(record.events, room)
    if not record.final:
        return acts
    root = root_id(record.run_id, room)
    covered = {
        "sender": sender,
        "root": root,
        "question": attested_digest(record.start["request"]["question"]),
        "posts": {
            act.intent: attested_digest(act.payload) for act in acts if act.parent == root and not act.promise
        },
        "seal": require_sealed(record).to_json(),
    }
    payload = attested(_outcome(Decision.model_validate(record.result)) | covered)
    return [*acts, Act(type="COMPLETE", parent=root, promise=f"promise-{record.run_id}", payload=payload)]


def decline(intent_id: str, reason: str) -> Act:
    return Act(type="DECLINE", parent=intent_id, intent=intent_id, payload={"reason": reason})


def _contribution(post: Post, root: str, worker: WorkerInfo | None) -> Act:
    payload = {
        "content": public(post.body, BODY_BYTES),
        "title": public(post.title, LINE_BYTES),
        "agent": public(post.agent, LINE_BYTES),
        "model": worker and public(_model(worker), LINE_BYTES),
        "post_id": post.id,
        "parent_intent_id": root,
        # These hold the names of context files, of which a folder can have thousands.
        "produces": _listed(post.produces),
        "consumes": _listed(post.consumes),
        **post.model_dump(include={"confidence", "lock_state", "trace_id"}),
    }
    return Act(type="INTENT", parent=root, intent=f"intent-{post.trace_id}-{post.id}", payload=payload)


def _listed(lines: Sequence[str]) -> list[str]:
    more = [f"[and {len(lines) - MAX_LISTED} more in the record]"] if len(lines) > MAX_LISTED else []
    return [*(public(line, LINE_BYTES) for line in lines[:MAX_LISTED]), *more]


def _model(worker: WorkerInfo) -> str:
    """The name to post for a worker. Its spec may hold a private command, folder or endpoint."""
    return worker.kind if worker.kind in ("cmd", "acp", "local") else worker.model


def _outcome(decision: Decision) -> Json:
    memo = memo_of(decision)
    return {
        "summary": public(memo.headline, LINE_BYTES),
        "content": public(f"{memo.headline}. {memo.standing}", BODY_BYTES),
        "choice": decision.choice and public(decision.choice, BODY_BYTES),
        "conditions": _listed(decision.conditions),
        "trace_id": decision.run_id,
        **decision.model_dump(include={"status", "state", "outcome", "score"}),
    }
