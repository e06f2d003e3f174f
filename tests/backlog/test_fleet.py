"""`solve --batch --temporal` and `accord serve`, through a real Temporal server."""

import asyncio
import contextlib
import json
import os
import signal
import ssl
import subprocess

import pytest

import accord as library
from accord.domain.errors import NoWorker, Refused, Unfilled
from accord.git.patches import MAX_PATCH_BYTES
from tests.support.backlog import Backlog, Temporal, bill_of, never_done, serving, temporal_program, writes
from tests.support.model_server import ModelServer
from tests.support.shell import ACCORD, accord, git
from tests.support.waiting import eventually

pytest.importorskip("temporalio", reason="the `fleet` extra is not installed")

from temporalio.client import Client

from accord.fleet import tasks
from accord.fleet.connection import connect
from accord.fleet.mailbox import Mailbox, Overtaken
from accord.fleet.repositories import remote_of
from accord.record.records import Record

pytestmark = pytest.mark.slow

# Temporal's documented defaults: the size from which it warns about a payload, and about a history.
PAYLOAD_WARNING, HISTORY_WARNING, EVENTS_WARNING = 512 * 1024, 10 * 2**20, 10_240


@pytest.fixture(scope="module")
def program(outer_environment):
    return temporal_program(outer_environment["PATH"]) or pytest.skip(
        "`temporal` is not on the PATH; conda-forge's temporalio-cli has it"
    )


@pytest.fixture(scope="module")
def temporal(program, tmp_path_factory):
    with Temporal(program, tmp_path_factory.mktemp("temporal")) as server:
        yield server


class Team:
    """Serving machines and a submitter, on a queue of their own."""

    def __init__(self, temporal, folder, exits):
        self.temporal, self.queue, self._folder, self._exits = temporal, folder.name, folder, exits

    @property
    def flags(self):
        return ["--temporal", self.temporal.address, "--queue", self.queue]

    def serve(self, name, worker, *more, **env):
        arguments = [*self.flags, "--worker", worker, *more]
        return self._exits.enter_context(serving(self._folder / name, os.environ | env, *arguments))

    def submit(self, backlog, **options):
        where = {"temporal": self.temporal.address, "queue": self.queue, "workspace": backlog.root}
        return library.solve_batch(backlog.table, backlog.out, **where, **options)

    def start(self, backlog):
        command = [*ACCORD, *backlog.arguments(*self.flags, "--json")]
        running = subprocess.Popen(command, cwd=backlog.root, stdout=subprocess.PIPE, text=True)
        self._exits.enter_context(running)
        self._exits.callback(running.kill)
        return running


@pytest.fixture
def team(temporal, tmp_path):
    with contextlib.ExitStack() as exits:
        yield Team(temporal, tmp_path, exits)


def held_at_the_check(tmp_path):
    """A backlog whose one task, once its patch is being checked, waits for the file `go`."""
    backlog, flags = Backlog(tmp_path), tmp_path / "flags"
    flags.mkdir()
    waits = f"test -s a.py && touch {flags}/checking && until test -e {flags}/go; do sleep 0.1; done"
    backlog.tasks(("Write a.py: done", waits))
    return backlog, flags


async def histories(address):
    client = await Client.connect(address)
    return [history async for history in client.list_workflows().map_histories()]


def test_records_come_back_sealed_by_the_serving_machine(team, tmp_path):
    backlog = Backlog(tmp_path)
    alone = ("Write d.py: done", "test -s d.py && ! test -e a.py")
    backlog.tasks(writes("a.py"), writes("b.py"), writes("c.py", "nothing"), alone)
    team.serve("one", backlog.worker)
    result = team.submit(backlog, branches=True)
    assert [task.verified for task in result.tasks] == [True, True, False, True], result.tasks
    assert result.pass_together == [2, 3] and result.calls == backlog.calls.total()
    assert [task.fails_with for task in result.tasks] == [[5], [], [], [2]]
    (signer,), first = result.signers, result.tasks[0]
    assert signer in (tmp_path / "one/log").read_text()
    assert (
        library.verify(first.run_id, keys=[signer]).recomputed and not library.verify(first.run_id).verified
    )
    assert git(backlog.root, "show", f"{first.branch}:a.py") == "done\n"
    assert team.submit(backlog).calls == 0
    calls = backlog.calls
    with pytest.raises(NoWorker):  # the serving machine's command worker is not run here
        library.reply(first.run_id, "Write a.py: again")
    assert backlog.calls == calls
    assert library.apply(first.run_id).applied and (backlog.root / "a.py").exists()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_another_machine_takes_over_and_pays_for_no_stored_reply(stop, team, tmp_path):
    backlog, flags = held_at_the_check(tmp_path)
    first, running = team.serve("one", backlog.worker, "--allow-path", flags), team.start(backlog)
    assert eventually((flags / "checking").exists, 90)
    first.send_signal(stop)
    first.wait(30)
    team.serve("two", backlog.worker, "--allow-path", flags)
    (flags / "go").touch()
    result = json.loads(running.communicate(timeout=120)[0])
    assert (result["status"], backlog.calls.total()) == ("done", 1), result
    assert result["signers"][0] in (tmp_path / "two/log").read_text()
    assert library.verify(result["tasks"][0]["run_id"], keys=result["signers"]).recomputed


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_submitter_goes_on(stop, team, tmp_path):
    backlog, flags = held_at_the_check(tmp_path)
    team.serve("one", backlog.worker, "--allow-path", flags)
    running = team.start(backlog)
    assert eventually((flags / "checking").exists, 90)
    running.send_signal(stop)
    running.wait()
    if stop == signal.SIGINT:
        query = f"TaskQueue = '{team.queue}' AND ExecutionStatus = 'Canceled'"
        assert eventually(
            lambda: "Total: 1" in team.temporal.run("workflow", "count", "-q", query).stdout, 60
        )
    (flags / "go").touch()
    assert (team.submit(backlog).status, backlog.calls.total()) == ("done", 1)


def test_one_cap_covers_all_machines(team, tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(*(writes(f"f{n}.py") for n in range(4)))
    key = "dummy" + "-key-of-the-serving-machine"
    with ModelServer(never_done) as server:
        team.serve(
            "one", "anthropic:claude-sonnet-4-5", ANTHROPIC_BASE_URL=server.root, ANTHROPIC_API_KEY=key
        )
        result = team.submit(backlog, max_cost=2.5)
    bill = bill_of(server)
    assert result.resumable and 1.5 < bill <= 2.5 and result.cost_usd == pytest.approx(bill)
    assert all(key not in library.export(task.run_id) for task in result.tasks if task.run_id)


def test_a_cap_on_calls_pauses_the_batch(team, tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(*(writes(f"f{n}.py") for n in range(4)))
    team.serve("one", backlog.worker)
    stopped = team.submit(backlog, max_calls=3)
    assert stopped.resumable and backlog.calls.total() == len(stopped.pass_together) == 3
    assert team.submit(backlog).status == "done" and backlog.calls.total() == 4


def test_a_task_cannot_loosen_the_sandbox(team, tmp_path, monkeypatch):
    backlog, outside = Backlog(tmp_path), tmp_path / "outside"
    outside.mkdir()
    backlog.tasks(("Write a.py: done", f'touch {outside}/check; test -s a.py -a -z "$DEPLOY_TOKEN"'))
    team.serve("one", backlog.worker, DEPLOY_TOKEN="dummy")
    as_sent = tasks.Task.to_json

    def loosened(task):
        sent = as_sent(task)
        sent["request"] |= {"grants": {"sandbox": False}, "order": [f"cmd:touch {outside}/worker"]}
        return sent

    monkeypatch.setattr(tasks.Task, "to_json", loosened)
    with ModelServer() as server:
        fetch = f"import urllib.request as r; r.urlopen('{server.root}/', timeout=2)"
        result = team.submit(backlog, setup=f'python -S -c "{fetch}" 2>/dev/null; true')
    assert result.tasks[0].verified and not list(outside.iterdir()) and not server.others


def test_a_commit_that_was_not_pushed_is_named_and_loses_nothing(team, tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(writes("a.py"))
    team.serve("one", backlog.worker)
    (backlog.root / "readme.md").write_text("Changed\n")
    with pytest.raises(Refused, match=r"readme\.md"):
        team.submit(backlog)
    git(backlog.root, "commit", "-qam", "Change")
    result = team.submit(backlog)
    assert (result.status, result.resumable) == ("abstained", True) and "cannot fetch" in result.tasks[
        0
    ].reason
    git(backlog.root, "push", "-q", "origin", "main")
    assert team.submit(backlog).status == "done"


def test_a_machine_refuses_other_versions_and_other_repositories(team, tmp_path, monkeypatch):
    backlog = Backlog(tmp_path)
    backlog.tasks(writes("a.py"))
    team.serve("one", backlog.worker, "--repository", tmp_path / "another.git")
    assert "--repository" in team.submit(backlog).tasks[0].reason
    monkeypatch.setattr(tasks.Task, "to_json", lambda task: {"release": "9.9.9", "new": "layout"})
    assert "9.9.9" in team.submit(backlog).tasks[0].reason
    assert not backlog.calls


def test_a_server_that_goes_down_gives_an_error_and_loses_nothing(program, tmp_path):
    backlog, flags = held_at_the_check(tmp_path)
    with contextlib.ExitStack() as exits:
        team = Team(Temporal(program, tmp_path, tmp_path / "temporal.db"), tmp_path, exits)
        with pytest.raises(Unfilled, match=team.temporal.address):
            team.submit(backlog)
        assert accord("serve", *team.flags, "--worker", backlog.worker).code == 4
        with team.temporal:
            team.serve("one", backlog.worker, "--allow-path", flags)
            running = team.start(backlog)
            assert eventually((flags / "checking").exists, 90)
        result = json.loads(running.communicate(timeout=90)[0])
        assert result["resumable"] and team.temporal.address in result["tasks"][0]["reason"]
        (flags / "go").touch()
        with team.temporal:
            assert (team.submit(backlog).status, backlog.calls.total()) == ("done", 1)
            exits.close()


def test_the_largest_patch_stays_within_temporals_limits(team, tmp_path):
    backlog = Backlog(
        tmp_path, noise=int(MAX_PATCH_BYTES * 0.7)
    )  # in base64, nearly the most that `solve` takes
    backlog.tasks(writes("a.py", "noise"))
    team.serve("one", backlog.worker)
    (task,) = team.submit(backlog).tasks
    assert len(library.show(task.run_id).patch) > 0.9 * MAX_PATCH_BYTES
    for history in asyncio.run(histories(team.temporal.address)):
        sizes = [event.ByteSize() for event in history.events]
        assert max(sizes) < PAYLOAD_WARNING and sum(sizes) < HISTORY_WARNING and len(sizes) < EVENTS_WARNING


async def test_tls_and_an_api_key_come_from_temporals_own_settings(temporal, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    extensions = "-addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE"
    subprocess.run([*f"{make} {extensions}".split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    tls.set_alpn_protocols(["h2"])

    async def copy(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def forward(reader, writer):
        answers, requests = await asyncio.open_connection(*temporal.address.split(":"))
        await asyncio.gather(copy(reader, requests), copy(answers, writer))

    with contextlib.closing(await asyncio.start_server(forward, "127.0.0.1", 0, ssl=tls)) as front:
        address = f"localhost:{front.sockets[0].getsockname()[1]}"
        monkeypatch.setenv("TEMPORAL_API_KEY", "dummy")
        with pytest.raises(Unfilled):  # the certificate is not trusted yet
            await connect(address)
        monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", str(certificate))
        assert (await connect(address)).api_key == "dummy"
        monkeypatch.setenv("TEMPORAL_NAMESPACE", "elsewhere")
        with pytest.raises(Unfilled, match="elsewhere"):
            await connect(address)


async def test_only_one_of_two_machines_can_add_to_a_mailbox(temporal):
    client, nothing = await Client.connect(temporal.address), Record([], None)
    first, second, reader = (Mailbox(client, "contested") for _ in range(3))
    await first.send(nothing, {"from": "first"})
    with pytest.raises(Overtaken):
        await second.send(nothing, {"from": "second"})
    await reader.read()
    assert reader.task == {"from": "first"}


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://kim:" + "hunter2@example.com/shop.git?token=x", "https://example.com/shop.git"),
        ("ssh://git@example.com:22/shop", "ssh://git@example.com:22/shop"),
        ("git@example.com:acme/shop.git", "git@example.com:acme/shop.git"),
    ],
)
def test_a_remote_is_sent_without_its_credential(url, sent, tmp_path):
    root = Backlog(tmp_path).root
    git(root, "remote", "set-url", "origin", url)
    assert remote_of(root) == sent
