"""Bounds on request bodies that no size limit gives: on their time, and on all of them together."""

import asyncio
from typing import Any

from litestar.types import ASGIApp, Receive, Scope, Send

from linger_runtime.fields import invalid
from linger_runtime.refusals import Reason, Refusal

GRACE_S = 20
SLOWEST_BYTES_PER_S = 20_000
SHARED_BYTES = 128 * 2**20
_MAX_DRAINED_BYTES = 32 * 2**20


def in_time(receive: Receive) -> Receive:
    """A sender that trickles, or vanishes, holds nothing for long."""
    deadline = asyncio.get_running_loop().time() + GRACE_S

    async def timed() -> Any:
        nonlocal deadline
        try:
            async with asyncio.timeout_at(deadline):
                message: Any = await receive()
        except TimeoutError:
            raise invalid("The body stopped arriving, or came too slowly. Send it again.") from None
        deadline += len(message.get("body", b"")) / SLOWEST_BYTES_PER_S
        return message

    return timed


async def start_of(receive: Receive, most_bytes: int) -> bytes:
    """A job may post its whole log. Reading on spares its curl a broken pipe, up to a point."""
    kept, size = b"", 0
    while size <= _MAX_DRAINED_BYTES:
        message: Any = await receive()
        if message["type"] != "http.request":
            raise invalid("The sender left before its body had arrived.")
        kept += message["body"][: most_bytes - len(kept)]
        size += len(message["body"])
        if not message["more_body"]:
            break
    return kept


def sharing_memory(app: ASGIApp) -> ASGIApp:
    """Middleware for a route that keeps large bodies."""
    held = 0

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal held
        own = 0

        async def counted() -> Any:
            nonlocal held, own
            message: Any = await receive()
            size = len(message.get("body", b""))
            if held + size > SHARED_BYTES:
                raise Refusal(Reason.OVERLOADED, "Too many large bodies are under way.")
            held, own = held + size, own + size
            return message

        try:
            await app(scope, counted, send)
        finally:
            held -= own

    return serve
