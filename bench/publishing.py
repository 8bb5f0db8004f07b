"""Publishing: with the Python client, through hooks, and to many mailboxes at once."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from functools import partial

from bench import ntfy, queues, wrk
from bench.rig import BODY, Rig, each, figure, report
from linger.gate.v1.gate_pb2 import HOOK_MODE_ENQUEUE_MESSAGE, Hook


async def publishes(rig: Rig) -> None:
    async with (
        rig.linger() as fleet,
        queues.pgmq(rig) as pgmq,
        queues.redis_streams(rig) as redis,
        queues.jetstream(rig) as nats,
    ):
        agents = list(fleet.tokens)

        def sending(send: queues.Send) -> Callable[[], Awaitable[float]]:
            return partial(rig.rate, lambda: send(random.choice(agents)))

        senders: dict[str, queues.Send] = {
            "Linger": fleet.publish,
            "PGMQ": pgmq.send,
            "Redis": redis,
            "NATS": nats,
        }
        rivals = {name: sending(send) for name, send in senders.items()}
        await rig.compare("Durable publishes/s, one per call of the client", rivals)


async def hook_posts(rig: Rig) -> None:
    async with rig.linger(hook_bytes="10GiB") as fleet:
        hooks = await each(
            fleet.tokens,
            lambda agent: fleet.client.gate.create_hook(
                Hook(id=f"h{agent}", agent_id=agent, mode=HOOK_MODE_ENQUEUE_MESSAGE)
            ),
            at_once=500,
        )
        ours = (wrk.request("POST", f"/hooks/{hook.secret}", body=BODY) for hook in hooks)
        with ntfy.running(rig) as peer:
            theirs = (wrk.request("POST", f"/{t}", token, BODY) for t, token in peer.tokens.items())
            rivals = {
                "Linger": wrk.load(rig, fleet.system.url, ours),
                "ntfy": wrk.load(rig, peer.url, theirs),
            }
            await rig.compare("Durable publishes/s, one per HTTP request to a hook", rivals)


async def fan_out(rig: Rig) -> None:
    async def rate(send: Callable[[], Awaitable[object]]) -> float:
        start = time.perf_counter()
        for _ in range(5):
            await send()
        return 5 * rig.agents / (time.perf_counter() - start)

    async with rig.linger() as fleet, queues.pgmq(rig) as pgmq:
        rivals = {
            "Linger": partial(rate, fleet.fan_out),
            "PGMQ": partial(rate, partial(pgmq.send_copies, rig.agents)),
        }
        await rig.compare(f"Deliveries/s of one event to {rig.agents:,} mailboxes", rivals)


async def large_fan_out(rig: Rig) -> None:
    """Ten times the usual, and what others wait meanwhile."""

    async def worst_ms(call: Callable[[], Awaitable[object]]) -> str:
        worst_s = 0.0
        while not sending.done():
            start = time.perf_counter()
            await call()
            worst_s = max(worst_s, time.perf_counter() - start)
            await asyncio.sleep(0.01)
        return f"{figure(worst_s * 1000)} ms"

    async with rig.linger(10 * rig.agents) as fleet, fleet.another_client() as other:
        await fleet.fan_out()
        start, sending = time.perf_counter(), asyncio.create_task(fleet.fan_out())
        outside, inside, read = await asyncio.gather(
            worst_ms(partial(fleet._replace(client=other).publish, "o0")),
            worst_ms(partial(fleet.publish, "a0")),
            worst_ms(partial(other.mailbox.read, "a0")),
        )
        report(
            f"Deliveries/s of one event to {10 * rig.agents:,} mailboxes",
            figure(await sending / (time.perf_counter() - start)),
            f"meanwhile a read waits {read}",
            f"a publish elsewhere {outside}",
            f"one to a recipient {inside}",
        )
