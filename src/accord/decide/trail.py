"""The audit trail: a post for each contribution, and each change of lock state."""

from collections.abc import Sequence
from typing import Any

from accord.decide.replies import Analysis, Validation
from accord.decide.results import SUMMARIZER, Decision, LockState, Objection, Post
from accord.decide.verdict.locks import move
from accord.engine.asks import Answer
from accord.engine.run import Run


class Room:
    def __init__(self, run: Run, decision: Decision) -> None:
        self._run, self._decision = run, decision

    def move(self, to: LockState) -> None:
        move(self._decision, to)
        self._run.note("state", str(len(self._decision.states)), {"state": to})

    def post(
        self,
        agent: str,
        title: str,
        body: str,
        *,
        produces: Sequence[str],
        consumes: Sequence[str],
        source: Answer[Any] | None = None,
        confidence: float = 1.0,
    ) -> None:
        """A post with no `source` is written by code, and what it produces is the request or the result."""
        decision = self._decision
        post = Post(
            id=f"post-{len(decision.posts) + 1}",
            agent=agent,
            title=title,
            body=body,
            confidence=getattr(source.reply, "confidence", confidence) if source else confidence,
            lock_state=decision.state or "PROVISIONAL",
            trace_id=self._run.id,
            produces=list(produces),
            consumes=list(consumes),
            worker=source.worker.name if source else None,
        )
        held_in = source.key if source else "finished" if agent == SUMMARIZER else "started"
        decision.artifacts |= dict.fromkeys(produces, held_in)
        decision.posts.append(post)
        self._run.note("post", post.id, post.to_json())

    def produced(self, *prefixes: str) -> list[str]:
        return [name for name in self._decision.artifacts if name.startswith(prefixes)]


def analysis_text(reply: Analysis) -> str:
    premises = [f"Premise: {premise.claim}" for premise in reply.premises]
    missing = [f"Missing: {fact}" for fact in reply.missing_facts]
    return "\n".join([reply.reasoning, *premises, f"Would change if: {reply.would_change_if}", *missing])


def objections_text(objections: Sequence[Objection]) -> str:
    lines = (f"{o.id}, against {o.option}: {o.claim} Wrong if: {o.wrong_if}" for o in objections)
    return "\n".join(lines) or "No new objection."


def rulings_text(decision: Decision, reply: Validation) -> str:
    objections = [
        f"{o.id} {o.ruling} ({o.severity}): {o.reason}"
        + (f" Condition: {o.condition}" if o.condition else "")
        for o in decision.objections
    ]
    premises = [f"{id} {ruled.support}: {ruled.reason}" for id, ruled in reply.premises.items()]
    return "\n".join([*objections, *premises]) or "Nothing to rule on."
