"""How the operator's commands reach a running system."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from linger_api import Client
from linger_runtime.settings import Settings

R = TypeVar("R")

SOURCE = "operator"


def call(action: Callable[[Client], Awaitable[R]], settings: Settings | None = None) -> R:
    async def connected() -> R:
        async with Client(SOURCE, settings, retry_for_s=2) as linger:
            return await action(linger)

    return asyncio.run(connected())
