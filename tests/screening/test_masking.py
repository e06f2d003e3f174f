import pytest

from accord.screening.masking import environment_secrets, is_secret_variable
from accord.screening.secrets import MASK, mask, redact


def test_a_known_value_goes_wherever_it_occurs_and_the_longest_goes_first():
    assert mask("a wobble, b wobble-tangerine", ["wobble", "wobble-tangerine"]) == f"a {MASK}, b {MASK}"


def test_short_values_and_everyday_settings_stay():
    text = "Run ollama on localhost in production, with abc."
    assert mask(text, ["ollama", "localhost", "production", "abc", ""]) == text


def test_a_value_of_several_lines_keeps_the_numbering():
    assert redact("x\nfirst-half\nsecond-half\ny", ["first-half\nsecond-half"]) == f"x\n{MASK}\n{MASK}\ny"


@pytest.mark.parametrize("name", ["JIRA_TOKEN", "PGPASSWORD", "DB_PASS", "SECRET_KEY_BASE", "AZURE_PAT"])
def test_variables_named_like_secrets(name):
    assert is_secret_variable(name)


@pytest.mark.parametrize("name", ["PATH", "PWD", "SSH_AUTH_SOCK", "TOKEN_FILE", "GIT_AUTHOR_NAME", "KEYMAP"])
def test_variables_that_are_not(name):
    assert not is_secret_variable(name)


def test_the_password_in_any_variables_address_is_a_secret():
    environment = {"DATABASE_URL": "postgres://app:wobble77@db/app", "JIRA_TOKEN": "tangerine", "HOME": "/h"}
    assert environment_secrets(environment) == {"wobble77", "tangerine"}
