"""Serves an ASGI application with Granian, inside this process's event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server.embed.asyncio import Server
from litestar.types import ASGIApp, Receive, Scope, Send

from linger_runtime.settings import SetupError

_STOP_GRACE_S = 10
_MAX_HEADER_BYTES = 64 * 1024
_OUR_LOGGING = {"handlers": {}, "loggers": {"_granian": {"propagate": True}}}


@asynccontextmanager
async def serve_http(
    app: ASGIApp, address: str, *, most_requests: int, before_stop: Callable[[], None]
) -> AsyncIterator[None]:
    """Serve for as long as the block runs, and then finish the requests under way."""
    host, port = _claim(address)
    under_way = 0

    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal under_way
        under_way += 1
        try:
            await app(scope, receive, send)
        finally:
            under_way -= 1

    server = Server(
        counted,
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(max_buffer_size=_MAX_HEADER_BYTES),
        websockets=False,
        backlog=16_384,  # Cron makes agents arrive in the same second.
        backpressure=most_requests,
        log_level=LogLevels.error,
        log_dictconfig=_OUR_LOGGING,
    )
    serving = asyncio.create_task(server.serve())
    try:
        await _until_listening(host, port, serving)
        yield
    finally:
        before_stop()
        server.stop()  # type: ignore[no-untyped-call]
        await serving
        # Granian returns as soon as it stops accepting, and writes answers from its own thread.
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_GRACE_S):
                while await asyncio.sleep(0.02, result=under_way):
                    pass


def _claim(address: str) -> tuple[str, int]:
    """Granian sets SO_REUSEPORT, so it would silently share a port with another gateway."""
    host, _, port = address.rpartition(":")
    try:
        found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_STREAM)
        family, *_, resolved = min(found)  # IPv4, where a name has both.
        socket.create_server(resolved, family=family).close()
    except OSError as error:
        raise SetupError(f"Cannot listen on {address}: {error.strerror}.") from None
    return str(resolved[0]), int(port)


async def _until_listening(host: str, port: int, serving: asyncio.Task[None]) -> None:
    own = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while not serving.done():
        await asyncio.sleep(0.005)
        with suppress(ConnectionError):
            _, writer = await asyncio.open_connection(own, port)
            writer.close()
            return
