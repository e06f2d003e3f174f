"""The HTTP client under every SDK: it keeps connections alive, bounds replies, and reports each sign of life."""

import json
import socket
import ssl
import urllib.request
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import httpx2

from accord.domain.workers import WorkerError
from accord.workers.api.providers import Target

MAX_REPLY_BYTES = 4 * 1024 * 1024
MAX_STREAM_BYTES = 64 * 1024 * 1024  # each token comes in an envelope of some hundred bytes
_CONNECT_SECONDS = 15
_REQUESTS_PER_POOL = 16  # a pool scans all its connections twice for each request
_IDLE_SECONDS = 60

# A NAT drops a connection that is silent while a model thinks. macOS has another name for the idle time.
_KEEPALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)] + [
    (socket.IPPROTO_TCP, getattr(socket, name), _IDLE_SECONDS)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL")
    if hasattr(socket, name)
]


@dataclass
class Exchange:
    """What is known of the request in hand from below the SDK."""

    on_bytes: Callable[[bytes], None] = lambda _: None
    status: int = 0
    opening: bytes = b""  # of the reply, for a message about one that cannot be read
    unsent: bool = False  # no connection was made, so nothing can have been billed


EXCHANGE: ContextVar[Exchange] = ContextVar("exchange")


def new_client(target: Target) -> httpx2.AsyncClient:
    """It follows no redirect, since a brief goes only to the address that the user named."""
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
    return httpx2.AsyncClient(auth=target.login, timeout=timeout, transport=_Transport(target))


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, target: Target) -> None:
        self._target = target
        self._pools: dict[httpx2.AsyncHTTPTransport, int] = {}  # each with its requests in flight

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        exchange = EXCHANGE.get(Exchange())
        request.headers["Accept-Encoding"] = "identity"  # so that the bound on a reply is also one on memory
        exchange.unsent = True
        roomy = (pool for pool, busy in self._pools.items() if busy < _REQUESTS_PER_POOL)
        pool = next(roomy, None) or self._new_pool(request.url)
        self._pools[pool] = self._pools.get(pool, 0) + 1
        exchange.unsent = False
        try:
            response = await pool.handle_async_request(request)
        except BaseException as error:
            exchange.unsent = isinstance(
                error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
            )
            self._leave(pool)
            raise
        exchange.status = response.status_code
        streamed = "event-stream" in response.headers.get("content-type", "")
        limit = MAX_STREAM_BYTES if streamed else MAX_REPLY_BYTES
        body = cast(httpx2.AsyncByteStream, response.stream)
        response.stream = _Watched(body, exchange, limit, lambda: self._leave(pool))
        if not streamed and response.status_code == 200 and _asks_for_chat_stream(request):
            return _as_stream(await response.aread())
        return response

    async def aclose(self) -> None:
        for pool in self._pools:
            await pool.aclose()

    def _leave(self, pool: httpx2.AsyncHTTPTransport) -> None:
        self._pools[pool] -= 1

    def _new_pool(self, url: httpx2.URL) -> httpx2.AsyncHTTPTransport:
        plain_loopback = self._target.on_this_machine and url.scheme == "http"
        try:
            return httpx2.AsyncHTTPTransport(
                verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain_loopback else self._certificates,
                proxy=None if plain_loopback else _proxy_for(url),
                socket_options=_KEEPALIVE,
            )
        except (ValueError, OSError, ImportError, httpx2.InvalidURL) as error:
            problem = f"The proxy or certificate variables cannot be used ({type(error).__name__})."
            raise WorkerError(
                "unavailable", f"{problem} Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        return httpx2.create_ssl_context()


def _proxy_for(url: httpx2.URL) -> str | None:
    """httpx reads the proxy variables only for transports of its own making."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class _Watched(httpx2.AsyncByteStream):
    def __init__(
        self, stream: httpx2.AsyncByteStream, exchange: Exchange, limit: int, on_close: Callable[[], None]
    ) -> None:
        self._stream, self._exchange, self._limit, self._on_close = stream, exchange, limit, on_close

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > self._limit:
                raise WorkerError("invalid", f"The reply is over the limit of {self._limit >> 20} MB.")
            self._exchange.opening = self._exchange.opening or chunk[:6000]
            self._exchange.on_bytes(chunk)
            yield chunk

    async def aclose(self) -> None:
        self._on_close()
        await self._stream.aclose()


def _asks_for_chat_stream(request: httpx2.Request) -> bool:
    return request.url.path.endswith("/chat/completions") and bool(json.loads(request.content).get("stream"))


def _as_stream(body: bytes) -> httpx2.Response:
    """Some servers ignore `stream`, or mislabel one. A whole reply reads as a stream of one chunk."""
    if body.lstrip().startswith(b"{"):
        reply = json.loads(body) | {"object": "chat.completion.chunk"}
        for choice in reply.get("choices") or []:
            choice["delta"] = choice.pop("message")
            for index, call in enumerate(choice["delta"].get("tool_calls") or []):
                call["index"] = index
        body = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n".encode()
    return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=body)
