"""What the coding-agent workers share: a login found once, then one isolated process for each call."""

import contextlib
import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal
from urllib.parse import urlsplit

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.domain.workers import Access, Call, Completion, Reach, Usage, WorkerError, WorkerInfo
from accord.inputs.text import as_text
from accord.process.running import Finished, run_process, scratch_folder
from accord.workers import prices
from accord.workers.agent_faults import classify, without_secrets
from accord.workers.agent_reach import reach_of

MAX_OUTPUT = 32 * 1024 * 1024
PROBE_SECONDS = 60
USE_KEY = "ACCORD_USE_API_KEY"


@dataclass(frozen=True)
class Login:
    """Who pays, where requests go, and the environment that makes it so."""

    billing: Literal["key", "subscription", "unknown"]
    env: dict[str, str]
    gateway: str | None = None  # a URL
    model: str | None = None  # the user's default


@dataclass(frozen=True)
class Launch:
    arguments: Sequence[str | Path]
    prompt: str
    env: Mapping[str, str] = field(default_factory=dict)


class AgentWorker(ABC):
    kind: ClassVar[str]
    programs: ClassVar[tuple[str, ...]]
    to_install: ClassVar[str]
    to_log_in: ClassVar[str]
    toolless: ClassVar[bool] = False
    takes_budget: ClassVar[bool] = False
    max_prompt: ClassVar[int] = (
        2_000_000  # characters; at four bytes each, under the 8 MiB at which Gemini cuts
    )

    def __init__(self, spec: str) -> None:
        _, colon, model = spec.partition(":")
        if colon and not re.fullmatch(r"\w[\w.:/@=,+\[\]-]{0,199}", model.strip()):
            raise Refused(f"Write this worker as {self.kind}, or as {self.kind}:MODEL with a model's name.")
        self.model = model.strip() or None
        self.info = WorkerInfo(
            name=spec,
            kind=self.kind,
            model=self.model or self.kind,
            access="write",
            billing="unknown",
            endpoint=self.kind,
            concurrency=7,
            toolless=self.toolless,
            spending="allowance" if self.takes_budget else "estimate",
        )
        self._login: Login | None = None

    @abstractmethod
    async def find_login(self) -> Login:
        """Raise `WorkerError` if there is none."""

    @abstractmethod
    def launch(self, call: Call, folder: Path, scratch: Path, shell: Reach | None) -> Launch:
        """How to run the agent in `folder`. Its own files go in `scratch`. `shell` is what its shell may touch."""

    @abstractmethod
    def read(self, done: Finished) -> Completion:
        """The reply in the agent's output, or `WorkerError`. Exit 0 proves nothing."""

    @abstractmethod
    def activity(self, event: Json, folder: Path) -> str | None:
        """What an event says that the agent is doing: "" for plain output, None if its model had no part in it."""

    def has_shell(self, access: Access) -> bool:
        """Only where the agent's own sandbox confines it."""
        return False

    def turn_counter(self) -> Callable[[Json], Usage | None]:
        """For one call: given each event in order, it returns what a turn used once that turn has ended."""
        return lambda _: None

    async def check(self) -> None:
        try:
            self._login = login = self._login or await self.find_login()
        except (AttributeError, TypeError):
            raise WorkerError(
                "unavailable", f"{self.kind}'s own settings hold a value of the wrong type"
            ) from None
        self.model = self.model or login.model
        self.info.billing, self.info.model = login.billing, self.model or self.kind
        if login.gateway:
            self.info.endpoint = f"{self.kind} via {host_of(login.gateway)}"

    async def complete(self, call: Call) -> Completion:
        await self.check()
        assert self._login is not None
        with scratch_folder(self.kind) as scratch, scratch_folder("seat") as empty:
            folder = call.workspace if call.workspace and call.access != "text" else empty
            try:
                shell = (
                    await reach_of(call, folder, scratch, self.program())
                    if self.has_shell(call.access)
                    else None
                )
                launch = self.launch(call, folder, scratch, shell)
            except OSError as error:
                raise WorkerError("unavailable", f"cannot prepare {self.kind}: {error}") from None
            if len(launch.prompt) > self.max_prompt:
                raise WorkerError("too_long", f"{self.kind} takes at most {self.max_prompt:,} characters")
            env = {**self._login.env, **call.env, **launch.env}
            done = await self._run(
                launch.arguments, folder, env, launch.prompt, watch=self._follower(call, folder)
            )
        try:
            completion = self.read(done)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise WorkerError(
                "transient", f"{self.kind} printed a result in a form that Accord does not know"
            ) from None
        if not completion.text.strip() and call.access != "write":
            raise WorkerError("invalid", f"{self.kind} ended without an answer", usage=completion.usage)
        return completion

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return prices.list_price(self.model, input_tokens, output_tokens) if self.model else None

    async def close(self) -> None:
        self._login = None

    async def probe(self, *arguments: str, env: Mapping[str, str]) -> Finished:
        """Ask the agent about itself, away from any repository's settings."""
        with scratch_folder("probe") as empty:
            done = await self._run(arguments, empty, env, timeout=PROBE_SECONDS)
        if done.timed_out or done.code in (126, 127):
            why = "no answer" if done.timed_out else without_secrets(last_words(done), env)
            raise WorkerError(
                "unavailable", f"{self.kind} does not start ({why}). Install it with {self.to_install}"
            )
        return done

    def program(self) -> Path:
        for name in self.programs:
            if found := shutil.which(name):
                return Path(found).absolute()
        raise WorkerError(
            "unavailable", f"{self.programs[0]} is not on the PATH. Install it with {self.to_install}"
        )

    def logged_out(self) -> WorkerError:
        return WorkerError("auth", f"{self.kind} is not logged in. {self.to_log_in}")

    def failure(self, message: str, status: int | None = None, usage: Usage | None = None) -> WorkerError:
        fault = classify(message, status)
        words = without_secrets(message, self._login.env if self._login else {}).rstrip(". ")
        advice = {"auth": self.to_log_in, "unknown_model": f"Name another with {self.kind}:MODEL"}
        return WorkerError(fault, f"{words}. {advice[fault]}" if fault in advice else words, usage=usage)

    def crash(self, done: Finished) -> WorkerError:
        return self.failure(f"{self.kind} exited with code {done.code} and no result: {last_words(done)}")

    def _follower(self, call: Call, folder: Path) -> Callable[[bytes], None]:
        """Reports each event as its line arrives."""
        pending, count = bytearray(), self.turn_counter()

        def follow(data: bytes) -> None:
            lines, newline, rest = data.rpartition(b"\n")
            if newline:
                for event in events(bytes(pending) + lines):
                    with contextlib.suppress(AttributeError, LookupError, TypeError):  # a form that is new
                        if (text := self.activity(event, folder)) is not None:
                            call.on_activity(text)
                        if used := count(event):
                            call.meter.charge(used)
            if newline or len(pending) > MAX_OUTPUT:
                pending.clear()
            pending.extend(rest)

        return follow

    async def _run(
        self,
        arguments: Sequence[str | Path],
        folder: Path,
        env: Mapping[str, str],
        prompt: str = "",
        timeout: float | None = None,
        watch: Callable[[bytes], None] | None = None,
    ) -> Finished:
        command, stdin = [self.program(), *arguments], prompt.encode(errors="replace")
        try:
            return await run_process(
                command, cwd=folder, env=env, stdin=stdin, timeout=timeout, max_output=MAX_OUTPUT, watch=watch
            )
        except (OSError, ValueError) as error:
            raise WorkerError("unavailable", f"cannot start {command[0]}: {error}") from None


def events(output: bytes) -> list[Json]:
    """The objects in JSON Lines, or in one JSON document, without the warnings between them."""
    found = []
    for line in [output] if output.startswith(b"{\n") else output.split(b"\n"):
        with contextlib.suppress(ValueError, RecursionError):
            found.append(json.loads(line))
    return [event for event in found if isinstance(event, dict)]


def last(stream: Sequence[Json], type: str) -> Json | None:
    return next((event for event in reversed(stream) if event.get("type") == type), None)


def last_words(done: Finished) -> str:
    """The end of what a program said, without a stack trace."""
    lines = as_text((done.stderr.strip() or done.stdout)[-8000:]).splitlines()
    said = [line.strip() for line in lines if line.strip() and not re.match(r"\s+at |WARNING", line)]
    return " ".join(said)[-230:] or "it said nothing"


def host_of(url: str) -> str:
    """A URL's host and port, which hold no credential."""
    return re.sub(r"^\w+://|[^/]*@|[/?#].*", "", url)


def key_comes_first(gateway: str | None) -> bool:
    """Whether a key in the environment beats a subscription.

    Beside a remote gateway the key is that gateway's, and the login's token must not go there in its place.
    """
    return os.environ.get(USE_KEY) == "1" or is_third_party(gateway)


def is_third_party(gateway: str | None) -> bool:
    try:
        host = urlsplit(gateway or "").hostname or "localhost"
    except ValueError:
        return True
    return host not in ("localhost", "127.0.0.1", "::1", "api.anthropic.com", "api.openai.com")


def settings_error(path: Path, error: Exception) -> WorkerError:
    """Going on without the user's settings could send their code to a vendor that they route around."""
    return WorkerError("unavailable", f"cannot read {path}, which may name a gateway: {error}")


def read_settings(path: Path) -> Json:
    """An agent's JSON settings, which may hold comments."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        plain = re.sub(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', lambda m: m[1] or "", text, flags=re.S)
        return dict(json.loads(plain.strip() or "{}"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise settings_error(path, error) from None
