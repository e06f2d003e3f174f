"""ChatGPT Pro through NyxID's broker, by way of the user's own `nyxid` login. Each failure starts with its code."""

import json
import re
from pathlib import Path

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.domain.workers import Call, Completion, Fault, Usage, WorkerError, WorkerInfo
from accord.process.running import Finished, child_env, run_process, scratch_folder
from accord.workers.agent import MAX_OUTPUT, PROBE_SECONDS, last_words
from accord.workers.agent_faults import classify, status_in, without_secrets
from accord.workers.outline import as_schema

PROXY = ("nyxid", "proxy", "request", "oracle")
POOLS = ("api/v1/oracle/pools", "--output", "json")
SEND = ("api/v1/oracle/openai/v1/chat/completions", "--method", "POST", "--data", "@request.json")


class Oracle:
    def __init__(self) -> None:
        self.info = WorkerInfo(
            name="oracle",
            kind="oracle",
            model="chatgpt-pro",
            access="text",
            billing="subscription",
            endpoint="nyxid",
            concurrency=2,
            toolless=False,  # the ChatGPT account may browse
            spares="never",
            timeout=1200,  # an answer takes minutes, after a wait in the pool's queue
        )

    async def check(self) -> None:
        await _choose_pool()

    async def complete(self, call: Call) -> Completion:
        if call.access == "write":
            raise WorkerError("unavailable", "oracle never fills a write seat. Name another worker as well")
        brief = f"{call.lens}\n\n{call.brief}\n\n{as_schema(call.schema)}"
        if re.search("[\ud800-\udfff]", brief):
            raise _failure("BRIEF_INVALID", "the brief is not UTF-8", "unavailable")
        # Without `metadata` the conversation is new. Without `stream`, a silent request is cut after 100 s.
        model, message = f"oracle/{await _choose_pool()}", {"role": "user", "content": brief}
        with scratch_folder("oracle") as folder:
            (folder / "request.json").write_text(
                json.dumps({"model": model, "stream": True, "messages": [message]})
            )
            done = await _nyxid(SEND, folder)
        if done.code:
            raise _failure("CARRIER_EXIT_NONZERO", f"nyxid exited with code {done.code}: {last_words(done)}")
        return read_stream(done.stdout)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return None

    async def close(self) -> None:
        """Nothing outlives a call."""


def build(spec: str) -> Oracle:
    if spec != "oracle":
        raise Refused(
            "Write this worker as oracle. It takes no model or pool: the best-staffed pool is used."
        )
    return Oracle()


def read_stream(output: bytes) -> Completion:
    """The answer in a stream of server-sent events, which must have run to its end."""
    lines = [line.removesuffix(b"\r") for line in output.split(b"\n")]
    data = [line[5:].removeprefix(b" ") for line in lines if line.startswith(b"data:")]
    try:
        # An older nyxid exits 0 on an HTTP error, and prints the body in place of the stream.
        chunks = [json.loads(item) for item in data if item != b"[DONE]"] if data else _error_body(output)
        choices = [choice for chunk in chunks for choice in chunk.get("choices") or []]
        text = "".join((choice.get("delta") or {}).get("content") or "" for choice in choices)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise _failure("STREAM_MALFORMED", "a data line is not a JSON chunk", "transient") from None
    if failed := next((chunk for chunk in chunks if "error" in chunk), None):
        raise _failure("BROKER_ERROR", json.dumps(failed, ensure_ascii=False)[:600])
    reasons = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    if b"[DONE]" not in data or reasons[-1:] != ["stop"]:
        raise _failure("STREAM_NOT_TERMINAL", "the stream ended before the answer did", "transient")
    if not _part(chunks[-1], "oracle").get("task_id"):
        raise _failure("TASK_ID_MISSING", "the last chunk names no task", "transient")
    tokens = {name: count for name, count in _part(chunks[-1], "usage").items() if type(count) is int}
    sent, received = tokens.get("prompt_tokens", 0), tokens.get("completion_tokens", 0)
    return Completion(text, Usage(input_tokens=sent, output_tokens=received))


async def _choose_pool() -> str:
    """The active pool with the most workers online; of equals, the first."""
    done = await _nyxid(POOLS, timeout=PROBE_SECONDS)
    try:
        pools = [pool for pool in json.loads(done.stdout)["pools"] if _is_staffed(pool)]
    except (ValueError, TypeError, KeyError):
        pools = None
    if done.code or pools is None:
        words = f"cannot list the pools: {last_words(done)}"
        raise _failure("BROKER_UNAVAILABLE", words, "auth" if _fault(words) == "auth" else "unavailable")
    if not pools:
        raise _failure("BROKER_UNAVAILABLE", "no active pool has a worker online", "unavailable")
    return str(max(pools, key=lambda pool: pool["online_workers"])["slug"])


def _is_staffed(pool: object) -> bool:
    if not isinstance(pool, dict) or not pool.get("slug") or pool.get("is_active") is not True:
        return False
    return type(pool.get("online_workers")) is int and pool["online_workers"] > 0


async def _nyxid(
    request: tuple[str, ...], folder: Path | None = None, timeout: float | None = None
) -> Finished:
    env = child_env(worker=True, keep=["NYXID_*"])
    try:
        return await run_process(
            [*PROXY, *request], cwd=folder, env=env, timeout=timeout, max_output=MAX_OUTPUT
        )
    except OSError as error:
        words = f"cannot start nyxid ({error.strerror}). Install it, and run `nyxid login`"
        raise _failure("BROKER_UNAVAILABLE", words, "unavailable") from None


def _error_body(output: bytes) -> list[Json]:
    return [json.loads(output)] if output.lstrip().startswith(b"{") else []


def _part(chunk: Json, name: str) -> Json:
    part = chunk.get(name)
    return part if isinstance(part, dict) else {}


def _fault(words: str) -> Fault:
    """The broker's 404 is a pool that has gone and its 409 a closed conversation; a new attempt meets neither."""
    status = status_in(words)
    if status in (404, 409):
        return "transient"
    return "unavailable" if "model_unavailable" in words else classify(words, status)


def _failure(code: str, words: str, fault: Fault | None = None) -> WorkerError:
    fault = fault or _fault(words)
    advice = ". Run `nyxid login`" if fault == "auth" else ""
    return WorkerError(fault, f"{code}: {without_secrets(words, {})}{advice}")
