"""What Ollama's own API can tell and its OpenAI endpoint cannot."""

import contextlib
import re

from accord.domain.base import Json
from accord.domain.workers import WorkerError
from accord.workers.api import faults
from accord.workers.api.pricing import Tokens
from accord.workers.api.providers import Target
from accord.workers.models import SMALL_PARAMETERS

CONCURRENCY = 2  # it answers one at a time by default, and the others' deadlines would run in its queue
TIMEOUT = 1200.0
OUTPUT_TOKENS = 8192  # left alone, a small model that rambles fills its window ten times over
_LEAST_WINDOW = 2048


def is_cloud(model: str) -> bool:
    return model.endswith((":cloud", "-cloud"))


def chats_locally(entry: Json) -> bool:
    embeds = re.search(r"embed|bert", f"{entry['name']} {entry.get('details')}")
    return not (embeds or is_cloud(entry["name"]) or entry.get("remote_host"))


async def list_models(target: Target, listing: str = "tags") -> list[Json] | None:
    """The models that are installed ("tags") or loaded ("ps"). None if the server does not say."""
    from accord.workers.api.pages import page

    listed = await page(target, f"{target.url.removesuffix('/v1')}/api/{listing}")
    entries = listed.get("models")
    if not isinstance(entries, list):
        return None
    return [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("name"), str)]


async def require_model(target: Target) -> bool:
    """Raise unless the model is installed. Returns whether it is a small one."""
    installed = await list_models(target)
    if installed is None:
        return False
    if entry := _named(installed, target.model):
        return 0 < parameters(entry) < SMALL_PARAMETERS
    if is_cloud(target.model):
        return False
    raise faults.unknown_model(target, "(Ollama does not list it)")


async def loaded_window(target: Target) -> int:
    """Zero unless the model is loaded."""
    with contextlib.suppress(WorkerError):
        size = (_named(await list_models(target, "ps") or [], target.model) or {}).get("context_length")
        return size if isinstance(size, int) and size > 0 else 0
    return 0


def parameters(entry: Json) -> float:
    """From "8.0B" or "134.52M". Zero if it is not given."""
    size = re.search(r"'parameter_size': '(\d+(?:\.\d+)?)([MBT])'", str(entry.get("details")))
    return float(size[1]) * {"M": 1e6, "B": 1e9, "T": 1e12}[size[2]] if size else 0


def _named(entries: list[Json], model: str) -> Json | None:
    names = (model.lower(), f"{model.lower()}:latest")
    return next((entry for entry in entries if entry["name"].lower() in names), None)


class Window:
    """Ollama cuts what does not fit, and answers as if it had not. This notices, and voids the answer."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._tokens_so_far = 0

    async def require_fit(self, tokens: Tokens, words: int, added_chars: int) -> None:
        """`words` are those of the brief, and `added_chars` what the tools last answered."""
        # A prompt is cut to exactly the window, which is seldom anything but a multiple of the least default.
        size = await loaded_window(self._target) or (tokens.input if tokens.input % _LEAST_WINDOW == 0 else 0)
        # Whole messages are dropped too, which the count does not show, so a later turn is judged by estimate.
        expected = self._tokens_so_far + added_chars // 3 if added_chars else 0
        self._tokens_so_far = tokens.input + tokens.output
        if _LEAST_WINDOW <= tokens.input < words or (size and max(expected, tokens.input) >= size):
            raise _too_long(size)
        if size and self._tokens_so_far > size:  # it forgot a part of the prompt to go on writing
            raise _too_long(size) if tokens.input > size / 2 else WorkerError("invalid", faults.CUT_OFF)


def _too_long(size: int) -> WorkerError:
    window = f"Ollama's window of {size:,} tokens" if size else "Ollama's window"
    mend = "Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768, or give less context."
    return WorkerError("too_long", f"The brief did not fit {window}, so its answer is not used. {mend}")
