import json
import shutil
import subprocess
import tarfile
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


@pytest.fixture(scope="session")
def from_npm(tmp_path_factory, outer_environment):
    """Reads one JSON file out of an npm package, so that no published specification is committed."""

    def read(package, path):
        if not (npm := shutil.which("npm", path=outer_environment["PATH"])):
            pytest.skip(f"npm is needed to get {package}")
        folder, command = (
            tmp_path_factory.mktemp("npm"),
            [npm, "pack", "--silent", "--prefer-offline", package],
        )
        if subprocess.run(command, cwd=folder, env=outer_environment, capture_output=True).returncode:
            pytest.skip("the npm registry cannot be reached")
        with tarfile.open(next(folder.glob("*.tgz")), "r|gz") as files:
            return json.load(
                files.extractfile(next(each for each in files if each.name == f"package/{path}"))
            )

    return read
