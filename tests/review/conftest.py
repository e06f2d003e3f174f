from contextlib import ExitStack
from pathlib import Path

import pytest

from accord.review.start import review
from tests.support.model_server import ModelServer
from tests.support.reviews import opinion, ruling, shop


@pytest.fixture
def repo():
    return shop(Path.cwd())


@pytest.fixture
def seated():
    """`seated(quality=reply)` serves those replies, approves and upholds otherwise, and returns the server."""
    with ExitStack() as servers:

        def serve(**replies):
            def script(request):
                reply = replies.get(request.seat, ruling() if request.seat == "confirmer" else opinion())
                return reply(request) if callable(reply) else reply

            server = servers.enter_context(ModelServer(script))
            server.review = lambda *args, **options: review(
                *args, **{"workers": [server.spec("m1")]} | options
            )
            return server

        yield serve
