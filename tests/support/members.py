"""Members of a test station, each with an Accord home of their own, and faults to put between them and it."""

import asyncio
import os
import uuid
from unittest.mock import patch

import accord
from accord.config.private import write_private
from accord.spacebase.addresses import current_address
from accord.spacebase.errors import SpaceFull
from accord.spacebase.keys import key_file
from accord.spacebase.messages import Act
from accord.spacebase.spaces import open_space


class Person:
    def __init__(self, home, key):
        self.home = home
        with self.acting():
            write_private(key_file(), key)

    def acting(self):
        return patch.dict(os.environ, ACCORD_HOME=str(self.home))

    def join(self, **how):
        with self.acting():
            joined = accord.join(accept=lambda terms: True, **how)
        self.space_id, self.principal = joined.space_id, joined.principal_id
        return self

    def send(self, type, parent, payload, **ids):
        """Post anything at all, as any member can."""
        return self._in_space(lambda space: space.post(Act(type=type, parent=parent, payload=payload, **ids)))

    def ask(self, content, parent=None, **more):
        intent = f"intent-{uuid.uuid4()}"
        self.send("INTENT", parent or self.space_id, {"content": content, **more}, intent=intent)
        return intent

    def read(self, parent=None):
        """All that the station holds under a parent, repeats included, but for what stewards say."""
        page = self._in_space(lambda space: space.scan(parent or self.space_id))
        return [message for message in page.messages if not message.sender.startswith("steward-")]

    def fill_space(self, leaving):
        size = 1_000_000
        while size > leaving:
            try:
                self.ask("x" * size, parent="ballast")
            except SpaceFull:
                size //= 2

    def _in_space(self, act):
        async def opened():
            async with open_space(current_address(self.space_id)) as space:
                return await act(space)

        with self.acting():
            return asyncio.run(opened())


def on_posts(fault, *numbers):
    """A `meddle` under which `fault(serve)` answers the posts with these numbers, counted from 1."""
    seen = []

    def meddle(request, serve):
        if not request.path.endswith("/itp"):
            return serve()
        seen.append(request)
        return fault(serve) if len(seen) in numbers else serve()

    return meddle


def assert_published_once(person, decision):
    """The room holds each act exactly once and in order, and verifies against the record."""
    root = decision.room.intent_id
    assert [message.intent for message in person.read()].count(root) == 1
    own = [message for message in person.read(root) if message.sender == person.principal]
    assert [message.type for message in own] == ["PROMISE", *["INTENT"] * len(decision.posts), "COMPLETE"]
    assert [message.payload["post_id"] for message in own[1:-1]] == [post.id for post in decision.posts]
    checked = accord.verify(decision.run_id, room=True)
    assert checked.verified, checked.reason
