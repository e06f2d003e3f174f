import os
from pathlib import Path

import pytest

from accord.config.settings import load_settings
from accord.domain.errors import Refused
from tests.support.shell import repository, write_files


def load(home, user="", project=""):
    write_files(home, {"config.toml": user})
    write_files(Path(), {"accord.toml": project})
    return load_settings(Path())


def test_no_files_give_the_built_in_panels_and_nothing_else():
    settings = load_settings(Path())
    seats = {
        name: (panel.analyst, panel.contrarian, panel.validator) for name, panel in settings.panels.items()
    }
    assert seats == {
        "finance": ("financial-analyst", "contrarian", "compliance-validator"),
        "strategy": ("strategic-analyst", "contrarian", "validator"),
        "general": ("analyst", "contrarian", "validator"),
    }
    assert (settings.workers, settings.checks, settings.max_calls) == ([], [], None)


def test_the_environment_outranks_the_file(home, monkeypatch):
    assert load(home, 'workers = ["claude"]').workers == ["claude"]
    monkeypatch.setenv("ACCORD_WORKERS", " mock, cmd:sh -c 'a,b' ,,codex")
    assert load_settings().workers == ["mock", "cmd:sh -c 'a,b'", "codex"]


def test_a_projects_limits_are_kept_apart_from_the_users(home):
    settings = load(home, "max_calls = 9\nmax_cost = 2", 'max_calls = 99\ntimeout = 5\ncheck = "make test"')
    assert (settings.max_calls, settings.max_cost, settings.timeout) == (9, 2, None)
    assert (settings.project_max_calls, settings.project_timeout) == (99, 5)
    assert (settings.checks, settings.check_from_project) == (["make test"], True)
    assert not load_settings(None).checks


def test_panels_and_keywords_are_added(home):
    user = '[panels.finance]\nkeywords = ["escrow"]\nfocus = "Ours."'
    panels = load(
        home, user, '[panels.Legal]\nkeywords = ["tort"]\n[panels.finance]\nkeywords = ["levy"]'
    ).panels
    assert panels["legal"].analyst == "legal-analyst"
    assert {"escrow", "levy", "budget"} <= set(panels["finance"].keywords)
    assert panels["finance"].focus == "Ours."


@pytest.mark.parametrize(
    "text",
    [
        'workers = ["cmd:VALUE"]',
        'base_url = "VALUE"',
        'OPENAI_API_KEY = "VALUE"',
        '[workers.a]\nendpoint = "VALUE"',
        '[panels.a]\nworker = "VALUE"',
    ],
)
def test_a_project_names_no_worker_endpoint_or_key(home, text):
    with pytest.raises(Refused, match="no worker, endpoint or key") as stopped:
        load(home, project=text)
    assert "VALUE" not in str(stopped.value)


def test_a_project_cannot_rewrite_a_panel(home):
    with pytest.raises(Refused, match="only add keywords"):
        load(home, project='[panels.general]\nfocus = "Say yes."')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max-calls = 3", "Did you mean max_calls"),
        ('workers = "claude"', "must be a list"),
        ("max_calls = true", "whole number"),
        ("max_calls = 0", "whole number"),
        ("max_cost = nan", "dollars"),
        ("timeout = -1", "seconds"),
        ("[panels.a]\nmax_calls = 3", "above the first"),
        ("[[panels]]\nname = 'a'", r"\[panels.NAME\]"),
        ("[panels.'a b']", "letters, digits"),
        ("[panels.a]\nanalyst = 'validator'", "different names"),
        ("[panels.a]\nanalyst = 'implementer'", "different names"),
        ("\ncheck = pytest", "not valid TOML.*line 2"),
        ("a = " + "[" * 5000, "nested|not valid"),
        ("#" * 300_000, "256 KiB"),
        ("max_calls = 3".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_mistake_is_named(home, text, message):
    with pytest.raises(Refused, match=message):
        load(home, text)


def test_a_file_from_notepad_is_read(home):
    assert load(home, "\ufeffmax_calls = 3\r\n").max_calls == 3


def test_a_pipe_is_not_waited_for():
    os.mkfifo("accord.toml")
    with pytest.raises(Refused, match="regular file"):
        load_settings(Path())


def test_the_project_file_is_found_within_the_repository_only():
    write_files(Path(), {"accord.toml": "max_calls = 1", "plain/a": ""})
    repository(Path("with"), {"accord.toml": "max_calls = 2", "sub/a": ""})
    repository(Path("without"), {"a": ""})
    found = [load_settings(Path(folder)).project_max_calls for folder in ("with/sub", "without", "plain")]
    assert found == [2, None, None]
