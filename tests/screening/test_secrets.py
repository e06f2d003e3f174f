import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.screening.secrets import find_credentials, is_secret_file, redact
from tests.screening.cases import BLOCK, PASS, PEM, PW, TOKENS, R, texts


@given(st.text(st.sampled_from("aé\ufb01\u200b\u2014 \n")), st.sampled_from(TOKENS))
def test_a_span_is_in_the_text_as_written(before, token):
    text = f"{before} {token} after"
    (found,) = find_credentials(text)
    assert text[found.start : found.end] == token.removeprefix("https://")
    assert found.line == before.count("\n") + 1


def test_redaction_takes_the_whole_value_and_keeps_the_rest():
    assert redact(f"url = postgres://app:{PW}@db/x") == "url = postgres://app:[redacted]@db/x"
    assert redact(f'+password = "{PW}"  # prod') == '+password = "[redacted]"  # prod'
    assert redact(f"a s\u200bk-{R} b") == "a [redacted] b"


def test_a_redacted_key_keeps_the_line_numbers():
    text = f"a\n+{PEM}\n+{R}\n+{R}\n+-----END RSA PRIVATE KEY-----\nb"
    assert redact(text) == "a\n+[redacted]\n\n\n\nb"


def test_published_values_placeholders_local_passwords_and_translations_are_not_credentials():
    assert [text for text in texts("not_credentials") if find_credentials(text)] == []


def test_nothing_is_left_to_find_after_redaction():
    assert [text for text in BLOCK["credential"] if find_credentials(redact(text))] == []
    assert [text for text in PASS if redact(text) != text] == []


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        "a/.env.production",
        "prod.env",
        "id_ed25519",
        "tls/server.KEY",
        ".aws/config",
        "a\\.npmrc",
        "x.tfstate",
    ],
)
def test_secret_files(path):
    assert is_secret_file(path)


@pytest.mark.parametrize(
    "path",
    [".env.example", "id_rsa.pub", "secrets.py", "src/credentials/store.go", "keys.md", "environment.yml"],
)
def test_ordinary_files(path):
    assert not is_secret_file(path)
