"""Answers for the two hottest routes, which are bare ASGI: routing would cost more than they do."""

from collections.abc import Awaitable
from typing import Any

import msgspec
from litestar.types import Send

from linger_gateway import problems

_encode = msgspec.json.Encoder().encode
_NO_STORE = (b"cache-control", b"no-store")
_OK_HEADERS = [(b"content-type", b"application/json"), _NO_STORE]


async def answer(send: Send, work: Awaitable[object]) -> None:
    """With the work's JSON, or with its refusal."""
    try:
        status, headers, body = 200, _OK_HEADERS, _encode(await work)
    except Exception as error:
        status, extra, body = problems.answer(error)
        named = extra | {"content-type": problems.MEDIA_TYPE}
        headers = [*((k.encode(), v.encode()) for k, v in named.items()), _NO_STORE]
    content: Any = {"type": "http.response.body", "body": body}
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send(content)
