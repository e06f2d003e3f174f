"""Checking a room, as read back from its space, against the signed outcome in it."""

from collections.abc import Collection, Sequence

from accord.record.chain import Broken
from accord.spacebase.attestation import Attestation, attestation_in, attested_digest
from accord.spacebase.messages import Message


def outcome_in(
    interior: Sequence[Message], trusted: Collection[str | None], run_id: str | None
) -> Attestation:
    """The first outcome that a trusted key signed. Anyone can post a COMPLETE, and sign it too."""
    signed = [
        claim for claim in map(attestation_in, interior) if claim and run_id in (None, claim.seal.run_id)
    ]
    for claim in signed:
        if claim.key in trusted:
            return claim
    if signed:
        raise Broken(f"its signer, {signed[0].key}, is neither you nor a key given with --key")
    raise Broken("it holds no soundly signed COMPLETE, so it is unfinished or was altered")


def check_room(root: Message, interior: Sequence[Message], claim: Attestation) -> None:
    """Raise `Broken` unless the council's own posts are exactly those that it signed."""
    if attested_digest(root.text.strip()) != claim.question:
        raise Broken("its question is not the one that the council heard")
    own = [message for message in interior if message.sender == claim.sender]
    if not any(act.type == "PROMISE" and act.promise == f"promise-{claim.seal.run_id}" for act in own):
        raise Broken("the council's PROMISE is missing")
    posts = {message.intent: message for message in own if message.type == "INTENT"}
    for post_id, signed in claim.posts.items():
        if post_id not in posts:
            raise Broken(f"the post {post_id} is missing")
        if attested_digest(posts[post_id].payload) != signed:
            raise Broken(f"the post {post_id} was altered")
    for post_id, post in posts.items():
        if post.fields.get("trace_id") == claim.seal.run_id and post_id not in claim.posts:
            raise Broken(f"the post {post_id[:80]} claims to be the council's, and was never sealed")
