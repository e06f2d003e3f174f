"""A scripted model server on loopback, which speaks each provider's format (see wires.py), streamed if asked.

    def script(request):
        if request.seat == "contrarian":
            return Answer(status=429, headers={"Retry-After": "1"})
        return request.filled(choice="yes")

    with ModelServer(script) as server:
        accord("decide", "Ship it?", "--worker", server.spec("m1"))

A script returns a dict (sent as JSON text), a string, None (the mock's reply) or an `Answer`, and may be async.
`python -m tests.support.model_server DELAY` serves the mock's replies from a process of its own, and prints its URL.
"""

import asyncio
import contextlib
import inspect
import json
import re
import sys
import threading
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote

from accord.workers.mock import fill
from tests.support.wires import Said, text_of, wire_for

PULSE_SECONDS = 0.05


@dataclass
class Answer:
    reply: dict | str | None = None
    delay: float = 0.0
    tools: list = field(default_factory=list)  # calls, as (name, arguments)
    status: int = 200  # with any other, `reply` is the error's message
    headers: dict = field(default_factory=dict)
    finish: str | None = None  # the provider's own word, such as "length" or "refusal"
    # Input and output tokens, then those read from and written to a cache. By default, a quarter of the characters.
    usage: tuple | None = None
    body: dict | bytes | None = None  # the whole body, in place of all the above
    drop: bool = False  # close the connection without answering
    thinks: float = 0.0  # seconds between the start of a stream and the rest, in which the model reasons
    cut: bool = False  # close the connection after the start of a stream


@dataclass
class Request:
    method: str
    path: str
    headers: dict  # with names in lower case
    body: dict
    arrived: float = field(default_factory=time.monotonic)

    @cached_property
    def wire(self):
        return wire_for(self.path)

    @property
    def anthropic(self):
        return self.path.partition("?")[0].endswith("/messages")

    @property
    def streamed(self):
        return bool(self.body.get("stream")) or bool(re.search(r":stream|-stream$", self.path))

    @property
    def model(self):
        named = re.search(r"/models?/([^/:]+)", self.path)
        return self.body.get("model") or (named and unquote(named[1]))

    @cached_property
    def prompt(self):
        """The text of every message. The lens is first, unless there is shared material."""
        return "\n\n".join(filter(None, map(text_of, self.wire.contents(self.body))))

    @property
    def seat(self):
        found = re.search(r"(?m)^Seat: (\S+)", self.prompt)
        return found and found[1]

    @property
    def schema(self):
        """The reply's schema, from the provider's own field, or else from the prompt."""
        return self.wire.schema(self.body) or json.loads(re.search(r"JSON Schema:\n(.+)", self.prompt)[1])

    @property
    def tools(self):
        return self.wire.tools(self.body)

    @property
    def tool_results(self):
        """What the tools have answered so far in this conversation, in order."""
        return self.wire.tool_results(self.body)

    @property
    def limit(self):
        """On the tokens of the reply."""
        return self.wire.limit(self.body)

    def filled(self, **fields):
        """The mock's reply, with those of `fields` that the schema has, at any depth."""
        return _override(fill(self.schema), fields)


def _override(value, fields):
    if isinstance(value, dict):
        return {name: fields[name] if name in fields else _override(v, fields) for name, v in value.items()}
    return [_override(item, fields) for item in value] if isinstance(value, list) else value


class ModelServer:
    """`requests` holds the model calls, `peak` the most that were in flight, and `others` every other request.

    `pages` maps a path, such as "/v1/models", to a dict or an `Answer`.
    """

    def __init__(self, script=None, *, delay=0.0, pages=None):
        self.script, self.delay, self.pages = script or (lambda request: None), delay, pages or {}
        self.requests, self.others, self.errors = [], [], []
        self.flying = self.peak = self.connections = 0

    def spec(self, model="m1"):
        return f"compat:{model}@{self.url}"

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._run(ready),), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *failure):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        if self.errors:
            raise self.errors[0]

    async def _run(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.root = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        self.url = f"{self.root}/v1"
        ready.set()
        await self._stop.wait()
        server.close()

    async def _serve(self, reader, writer):
        self.connections += 1
        gone = (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*gone):
            while True:
                request = await _read(reader)
                if (answer := await self._answer(request)).drop:
                    break
                if answer.status == 200 and request.streamed and _is_reply(answer.body):
                    await _stream(writer, request.wire, answer)
                else:
                    writer.write(_response(answer))
                await writer.drain()

    async def _answer(self, request):
        if not request.body.keys() & {"messages", "input", "contents"}:
            self.others.append(request)
            page = self.pages.get(request.path.partition("?")[0], Answer(status=404, body=b"Not found"))
            return page if isinstance(page, Answer) else Answer(body=page)
        self.requests.append(request)
        self.flying += 1
        self.peak = max(self.peak, self.flying)
        try:
            answer = self.script(request)
            answer = await answer if inspect.isawaitable(answer) else answer
            answer = answer if isinstance(answer, Answer) else Answer(answer)
            await asyncio.sleep(self.delay + answer.delay)
            return answer if answer.body is not None else replace(answer, body=_body(request, answer))
        except Exception as error:
            self.errors.append(error)
            return Answer(status=500, body=b"The script failed")
        finally:
            self.flying -= 1


async def _read(reader):
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    data = await reader.readexactly(int(headers.get("content-length", 0)))
    return Request(*first.split()[:2], headers, json.loads(data or "{}"))


def _is_reply(body):
    """A body that a test has broken on purpose goes out as it is."""
    return isinstance(body, dict) and bool(body.get("choices") or body.get("candidates") or "usage" in body)


async def _stream(writer, wire, answer):
    start, rest = wire.stream(answer.body)
    head = f"HTTP/1.1 200 Scripted\r\nContent-Type: {wire.content_type}\r\nTransfer-Encoding: chunked\r\n\r\n"
    pending = head.encode() + _chunk(start)
    for _ in range(round(answer.thinks / PULSE_SECONDS)):
        writer.write(pending + _chunk(wire.pulse))
        pending = b""
        await asyncio.sleep(PULSE_SECONDS)
    if answer.cut:
        writer.write(pending)
        raise ConnectionError
    writer.write(pending + _chunk(rest) + b"0\r\n\r\n")


def _chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data) if data else b""


def _response(answer):
    data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
    headers = {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {answer.status} Scripted\r\n{lines}\r\n".encode() + data


def _body(request, answer):
    if answer.status != 200:
        error = (
            answer.reply
            if isinstance(answer.reply, dict)
            else {"message": answer.reply or "Scripted failure"}
        )
        return {"error": error}
    reply = request.filled() if answer.reply is None and not answer.tools else answer.reply
    text = json.dumps(reply) if isinstance(reply, dict) else reply
    given, output, *cached = answer.usage or (len(request.prompt) // 4, len(text or "") // 4)
    calls = [(f"call_{len(request.tool_results) + n}", *call) for n, call in enumerate(answer.tools)]
    said = Said(
        text, calls, answer.finish, given, output, *cached, thought="Let me think." * bool(answer.thinks)
    )
    return {"id": "scripted", "model": request.model, **request.wire.whole(said)}


if __name__ == "__main__":
    with ModelServer(delay=float(sys.argv[1])) as served:
        print(served.url, flush=True)
        sys.stdin.read()
