"""Publishing with the Python client."""

import asyncio
import itertools
import json
import random
import re
import statistics
import time

from bench import wrk
from bench.rig import PAYLOAD, Fleet, Rig

_keys = map(str, itertools.count())


async def publishes(rig: Rig) -> None:
    async with rig.linger() as fleet:
        agents, publish = list(fleet.tokens), fleet.client.mailbox.publish

        async def measure() -> float:
            return await rig.rate(
                lambda: publish("custom.x", PAYLOAD, key=next(_keys), to=random.choice(agents))
            )

        await rig.compare("Durable publishes/s, one per call of the client", {"Linger": measure})


async def latency(rig: Rig) -> None:
    async with rig.linger() as fleet:
        rivals = {"Linger": lambda: _median_wake_ms(fleet)}
        await rig.compare("Publish to a parked poll, median", rivals, " ms")


async def _median_wake_ms(fleet: Fleet) -> float:
    reader, writer = await asyncio.open_connection("127.0.0.1", fleet.system.port)
    agent, token = random.choice(list(fleet.tokens.items()))
    cursor, delays_ms = (await fleet.client.mailbox.cruise(agent)).cursor, []
    for _ in range(100):
        writer.write(wrk.request("GET", f"/v1/events?wait=30&cursor={cursor}", token).encode())
        await asyncio.sleep(0.02)  # Time to park.
        start = time.perf_counter()
        await fleet.client.mailbox.publish("custom.x", PAYLOAD, key=next(_keys), to=agent)
        [length] = re.findall(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
        page = json.loads(await reader.readexactly(int(length)))
        delays_ms.append((time.perf_counter() - start) * 1000)
        [_], cursor = page["events"], page["cursor"]
    writer.close()
    return statistics.median(delays_ms)
