import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2
import pytest

import accord
from accord.spacebase.addresses import url_origin
from accord.spacebase.sessions import Session
from tests.support.members import Person
from tests.support.shell import accord as cli
from tests.support.station_wire import Response

QUESTION = "Should we open a second office?"


def prepared_space(station):
    """The page that its creator is sent to, and its claim URL."""
    page = httpx2.post(f"{station.url}/create-space", json={"intendedAgentLabel": "test"}).headers["location"]
    parts = urlsplit(page)
    return page, f"{station.url}/claim/{parts.path.split('/')[2]}/{parts.query.removeprefix('token=')}"


def token_of(person):
    sessions = [Session.model_validate_json(path.read_bytes()) for path in person.home.rglob("*.token")]
    return next(session.station_token for session in sessions if session.principal_id == person.principal)


def test_join_shows_the_terms_and_keeps_its_secrets_for_the_owner(station, home, monkeypatch):
    monkeypatch.setenv("SPACEBASE_URL", "http://127.0.0.1:1")
    ran = cli("join", "--station", f"{station.url}/", "--json", stdin="y\n")
    assert ran.code == 0
    assert httpx2.get(f"{station.url}/commons/tos").text in ran.err
    assert "SPACEBASE_URL names another" in ran.json["notes"][0]
    kept = list((home / "spacebase").iterdir())
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600}
    for path in home.rglob("*.token"):
        assert Session.model_validate_json(path.read_bytes()).station_token not in ran.out + ran.err


def test_unaccepted_terms_leave_nothing_here_or_there(station, home):
    ran = cli("join")
    assert (ran.code, "--yes" in ran.err) == (2, True)
    assert not list(home.rglob("*.pem"))
    assert {request.method for request in station.requests} == {"GET"}


def test_joining_again_keeps_the_space_unless_a_new_one_is_asked_for(me):
    first = me.space_id
    assert me.join().space_id == first
    assert me.join(new=True).space_id != first
    assert accord.scan(space_id=first).status == "done"


@pytest.mark.parametrize("form", ["{claim}", " {claim}/signup\n", "{claim}/.well-known/welcome.md", "{page}"])
def test_a_claim_is_taken_in_any_form_that_people_are_given(station, home, keys, form):
    page, claim = prepared_space(station)
    person = Person(home, keys[0]).join(claim=form.format(page=page, claim=claim))
    assert person.space_id in claim
    assert person.read() == []


def test_a_claim_whose_reply_was_lost_is_recovered_and_another_key_cannot_have_it(
    station, home, keys, stranger
):
    _, claim = prepared_space(station)

    def lose_the_first_claim(request, serve):
        response = serve()
        return (
            None
            if "/claim/" in request.path and request.method == "POST" and response.status == 200
            else response
        )

    station.meddle = lose_the_first_claim
    assert Person(home, keys[0]).join(claim=claim).space_id in claim
    with pytest.raises(accord.Refused, match="claimed by another key"):
        stranger.join(claim=claim)
    with pytest.raises(accord.Refused, match="does not know this claim"):
        stranger.join(claim=claim[:-4] + "zzzz")


@pytest.mark.parametrize(
    "url", ["spacebase", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port", "http://[::1"]
)
def test_an_address_that_is_no_url_is_refused(url):
    with pytest.raises(accord.Refused, match="must be a URL"):
        url_origin(url)


def test_an_origin_is_spelled_as_the_station_spells_it():
    assert url_origin(" HTTPS://Station.Example:443/commons ") == "https://station.example"


def test_a_server_that_is_no_station_is_called_that(station):
    station.meddle = lambda request, serve: Response(404, "<html>")
    with pytest.raises(accord.AccordError, match="Is it a Spacebase1 station"):
        accord.join(accept=lambda terms: True)


def test_an_expired_token_renews_by_itself(own_station, me):
    before = token_of(me)
    own_station.expire_tokens()
    assert accord.post(QUESTION).intent_id == me.read()[0].intent
    assert token_of(me) != before


def test_a_wrong_clock_is_named(own_station, me):
    now = own_station.now()
    own_station.now = lambda: now + 600
    with pytest.raises(accord.AccordError, match="clock"):
        accord.scan()


def test_the_key_and_the_space_id_are_enough_for_everything(me, keys, tmp_path, monkeypatch):
    monkeypatch.setenv("SPACEBASE_SPACE_ID", me.space_id)
    monkeypatch.setenv("SPACEBASE_STATION_TOKEN", "stale")
    with Person(tmp_path / "elsewhere", keys[0]).acting():
        accord.post(QUESTION)
    assert [message.sender for message in me.read()] == [me.principal]


def test_processes_that_share_a_key_cancel_each_others_tokens_and_all_get_through(me, tmp_path):
    homes = [me.home, me.home, *(shutil.copytree(me.home, tmp_path / name) for name in "ab")]

    def decide(home):
        env = {**os.environ, "ACCORD_HOME": str(home)}
        return cli("decide", QUESTION, "--worker", "mock", "--live", "--json", env=env).json

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(decide, homes))
    for result in results:
        assert result["room"]["state"] == "published"
        assert len(me.read(result["room"]["intent_id"])) == len(result["posts"]) + 2
    assert len(me.read()) == 4


@pytest.mark.parametrize("has_another_key", [False, True])
def test_a_token_alone_reads_and_cannot_post(me, keys, tmp_path, monkeypatch, caplog, has_another_key):
    intent, token = me.ask(QUESTION), token_of(me)
    monkeypatch.setenv("ACCORD_HOME", str(tmp_path / "onlooker"))
    monkeypatch.setenv("SPACEBASE_SPACE_ID", me.space_id)
    monkeypatch.setenv("SPACEBASE_STATION_TOKEN", token)
    if has_another_key:
        Person(tmp_path / "onlooker", keys[1])
    with caplog.at_level("INFO"):
        assert [row.intent_id for row in accord.scan().intents] == [intent]
    with pytest.raises(accord.Refused, match=r"private key.*accord join") as refusal:
        accord.decide(QUESTION, workers=["mock"], live=True)
    assert token not in caplog.text + str(refusal.value)
    assert accord.log() == []
    monkeypatch.setenv("SPACEBASE_STATION_TOKEN", "wrong")
    with pytest.raises(accord.AccordError, match="refused SPACEBASE_STATION_TOKEN"):
        accord.scan()


def test_what_is_missing_is_named_before_anything_is_sent(station, monkeypatch):
    with pytest.raises(accord.Refused, match="accord join"):
        accord.scan()
    monkeypatch.setenv("SPACEBASE_STATION_TOKEN", "some-token")
    with pytest.raises(accord.Refused, match="not SPACEBASE_SPACE_ID"):
        accord.scan()
    with pytest.raises(accord.Refused, match="A space id is"):
        accord.scan(space_id="../commons")
    assert station.requests == []


def test_a_damaged_token_is_replaced_and_a_damaged_key_never_is(me):
    for path in me.home.rglob("*.token"):
        path.write_text("{")
    assert accord.scan().status == "done"
    key = me.home / "spacebase" / "key.pem"
    key.write_text("damaged")
    with pytest.raises(accord.StorageError, match="not an RSA private key"):
        me.join(new=True)
    assert key.read_text() == "damaged"
