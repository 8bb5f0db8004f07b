"""Reading over HTTP."""

import time
from collections.abc import Awaitable, Callable

from bench import ntfy, wrk
from bench.rig import Fleet, Rig, each


async def idle_polls(rig: Rig) -> None:
    async with rig.linger() as fleet:
        with ntfy.running(rig) as peer:
            since = int(time.time())  # ntfy's cheapest cursor.
            theirs = (
                wrk.request("GET", f"/{topic}/json?poll=1&since={since}", token)
                for topic, token in peer.tokens.items()
            )
            rivals = {
                "Linger": await idle_load(rig, fleet),
                "ntfy": wrk.load(rig, peer.url, theirs),
            }
            await rig.compare("Idle polls/s over HTTP", rivals)


async def idle_load(rig: Rig, fleet: Fleet) -> Callable[[], Awaitable[float]]:
    """Polls by agents that have read everything."""
    ends = await each(fleet.tokens, fleet.client.mailbox.cruise)
    requests = (
        wrk.request("GET", f"/v1/events?cursor={end.cursor}", token)
        for token, end in zip(fleet.tokens.values(), ends, strict=True)
    )
    return wrk.load(rig, fleet.system.url, requests)
