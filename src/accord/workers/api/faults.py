"""From a server's failure to a fault, with a message that says how to mend it."""

import contextlib
import json
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from email.utils import parsedate_to_datetime
from typing import Literal

from accord.domain.workers import Fault, WorkerError
from accord.workers.api.providers import Target
from accord.workers.masking import detail

Feature = Literal["api", "stream", "limit", "cache", "schema", "tools"]
Known = Literal["auth", "usage_limit", "too_long", "rate_limit", "overloaded"]

CUT_OFF = "The reply was cut off at the model's output limit. Answer more briefly."

_BAD_KEY = re.compile(
    r"(?i)api.?key.{0,12}(invalid|not valid|expired)|(invalid|incorrect|valid).{1,3}api.?key"
)
_NO_MONEY = re.compile(
    r"(?i)insufficient.(quota|credits|balance|funds)|credit balance|billing.(hard.limit|error)|usage.limit|spend.limit"
)
_FOR_TODAY = re.compile(r"(?i)per.?day|daily")
_TOO_LONG = re.compile(
    r"(?i)context.(length|window|size)|(prompt|input) is too long|token count.{0,40}exceeds"
    r"|request.too.large"
)
_NO_MODEL = re.compile(
    r"(?i)model_not_found|DeploymentNotFound|model identifier is invalid|\"model: "
    r"|(unknown|invalid|no such|not a valid).model"
    r"|model.{0,120}(not found|not exist|decommissioned|deprecated|no longer)"
)
_OTHER_API = re.compile(r"(?i)v1/responses|responses api|operation is unsupported")
# In the order in which a call gives them up.
_FEATURES: dict[Feature, re.Pattern[str]] = {
    "cache": re.compile(r"(?i)cach(e|ing)|\bttl\b"),
    "schema": re.compile(
        r"(?i)response.?format|schema|grammar|structured|output.?config|json mode|mime type"
    ),
    "stream": re.compile(r"(?i)\bstream(ing|_options)?\b"),
    "limit": re.compile(r"(?i)max.?(output.?|completion.?)?tokens|maximum tokens you requested"),
    "tools": re.compile(r"(?i)\btools?\b|tool.?choice|function.?call"),
}


class Unsupported(WorkerError):
    """The server's rejection names parts of the request that a call may be able to do without."""

    def __init__(self, features: Sequence[Feature], message: str, fault: Fault = "unavailable") -> None:
        super().__init__(fault, message)
        self.features = features


class Interrupted(WorkerError):
    """A request that failed after the provider had taken it, so that it may have been billed."""

    def __init__(self, error: WorkerError) -> None:
        super().__init__(error.fault, str(error), retry_after=error.retry_after)
        self.before_output = False  # the provider itself ended it before the model wrote anything


def rejected(
    target: Target, status: int, text: str, headers: Mapping[str, str], known: Known | None = None
) -> WorkerError:
    """`known` is what the model layer made of the error. The text decides where that says too little."""
    text = text[:20_000]
    said = f"(HTTP {status}: {detail(_message(text), target.secrets) or 'no reason given'})"
    wait, limited = retry_after(headers, text), status == 429 or known == "rate_limit"
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(text)):
        return _bad_key(target, status)
    # A quota for the day can come with a delay of seconds, after which it is still spent.
    if (
        status == 402
        or known == "usage_limit"
        or _NO_MONEY.search(text)
        or (limited and _FOR_TODAY.search(text))
    ):
        return WorkerError(
            "usage_limit", f"The quota or balance is spent {said}. Add credit, or wait for it."
        )
    # Under a limit on tokens a minute, only a request that is larger than the whole limit can never pass.
    too_long = status == 413 or known == "too_long" or _TOO_LONG.search(text)
    if "request too large" in text.lower() or (too_long and not limited):
        mend = "Give less context, or name a model with a larger window."
        features: list[Feature] = ["limit"] if _FEATURES["limit"].search(text) else []
        return Unsupported(features, f"The brief is too long for {target.model} {said}. {mend}", "too_long")
    if limited:
        return WorkerError("rate_limit", f"The provider's rate limit was reached {said}.", retry_after=wait)
    if known == "overloaded" or status in (503, 529):
        return WorkerError("rate_limit", f"The provider is overloaded {said}.", retry_after=wait)
    if status in (408, 409, 424) or (
        status >= 500 and status != 501 and not _FEATURES["schema"].search(text)
    ):
        return WorkerError("transient", f"The server failed {said}. Try again later.", retry_after=wait)
    return _bad_request(target, status, text, said, known)


def _bad_request(target: Target, status: int, text: str, said: str, known: Known | None) -> WorkerError:
    if (
        "tool_use_failed" in text
    ):  # Groq's word for a call that the model wrote badly, and may write well next time
        return Interrupted(WorkerError("transient", f"The model's call to a tool was malformed {said}."))
    if _NO_MODEL.search(text):
        return unknown_model(target, said)
    if status == 403 or known == "auth":
        return WorkerError("auth", f"Access was denied {said}. Check what the key or login may use.")
    mend = "Check the model's name, and the URL, which often ends in /v1."
    not_served = f"{target.shown_url} does not serve {target.model} {said}. {mend}"
    if target.kind in ("openai", "azure") and (status in (404, 405, 501) or _OTHER_API.search(text)):
        return Unsupported(["api"], not_served)
    if named := [feature for feature, pattern in _FEATURES.items() if pattern.search(text)]:
        return Unsupported(
            named, f"The server rejected the request's {named[-1]} {said}. Name another model."
        )
    if status in (404, 405) or status < 400:
        return WorkerError("unavailable", not_served)
    return WorkerError("unavailable", f"The server rejected the request {said}.")


def unreadable(target: Target, opening: str) -> WorkerError:
    said = detail(opening, target.secrets) or "an empty body"
    return WorkerError(
        "transient", f"{target.shown_url} did not answer as a model API does ({said}). Check the URL."
    )


def unknown_model(target: Target, said: str) -> WorkerError:
    mend = (
        f"Run `ollama pull {target.model}`" if target.kind == "ollama" else "Check its name with the provider"
    )
    return WorkerError("unknown_model", f"Unknown model {target.model} {said}. {mend}, or name another.")


def _bad_key(target: Target, status: int) -> WorkerError:
    # Servers echo a part of the key here, so their words are left out.
    if target.provider.cloud and not target.key:
        return WorkerError("auth", f"The cloud rejected the login (HTTP {status}). Log in again.")
    if target.login or not target.key_variable:
        return WorkerError("auth", f"Authentication failed (HTTP {status}). Check the login in the URL.")
    state = "rejected the API key" if target.key else "needs an API key"
    return WorkerError(
        "auth", f"The server {state} (HTTP {status}). Set {target.key_variable} to a valid key."
    )


def unreachable(target: Target, cause: BaseException) -> WorkerError:
    reason = detail(str(cause), target.secrets) or type(cause).__name__
    mend = (
        "Start it with `ollama serve`."
        if target.kind == "ollama"
        else "Check the URL, and that the server is up."
    )
    return WorkerError("transient", f"The connection to {target.shown_url} failed ({reason}). {mend}")


def retry_after(headers: Mapping[str, str], text: str = "") -> float | None:
    """Seconds, from a number, a date, OpenAI's header in milliseconds, or Google's field in the body."""
    value = headers.get("retry-after", "")
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', text)
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(value),
        lambda: parsedate_to_datetime(value).timestamp() - time.time(),
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(in_body[1] if in_body else ""),
    )
    for reading in readings:
        with contextlib.suppress(ValueError, OverflowError):
            if math.isfinite(seconds := reading()):
                return max(0.0, seconds)
    return None


def _message(text: str) -> str:
    try:
        body = json.loads(text)
        body = body[0] if isinstance(body, list) else body
        error = body.get("error") or body.get("Error") or body
        return str(error.get("message") or error["Message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return text
