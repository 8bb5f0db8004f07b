"""Publishing, with the Python client and through hooks."""

import asyncio
import itertools
import json
import random
import re
import statistics
import time

from bench import ntfy, wrk
from bench.rig import PAYLOAD, Fleet, Rig, each
from linger.gate.v1.gate_pb2 import HOOK_MODE_ENQUEUE_MESSAGE, Hook

_keys = map(str, itertools.count())


async def publishes(rig: Rig) -> None:
    async with rig.linger() as fleet:
        agents, publish = list(fleet.tokens), fleet.client.mailbox.publish

        async def measure() -> float:
            return await rig.rate(
                lambda: publish("custom.x", PAYLOAD, key=next(_keys), to=random.choice(agents))
            )

        await rig.compare("Durable publishes/s, one per call of the client", {"Linger": measure})


async def hook_posts(rig: Rig) -> None:
    body = json.dumps(PAYLOAD, separators=(",", ":"))
    async with rig.linger(hook_bytes="10GiB") as fleet:
        hooks = await each(
            fleet.tokens,
            lambda agent: fleet.client.gate.create_hook(
                Hook(id=f"h{agent}", agent_id=agent, mode=HOOK_MODE_ENQUEUE_MESSAGE)
            ),
        )
        ours = (wrk.request("POST", f"/hooks/{hook.secret}", body=body) for hook in hooks)
        with ntfy.running(rig) as peer:
            theirs = (wrk.request("POST", f"/{t}", token, body) for t, token in peer.tokens.items())
            rivals = {
                "Linger": wrk.load(rig, fleet.system.url, ours),
                "ntfy": wrk.load(rig, peer.url, theirs),
            }
            await rig.compare("Durable publishes/s, one per HTTP request to a hook", rivals)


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
