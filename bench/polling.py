"""Reading over HTTP."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

import httpx

from bench import ntfy, wrk
from bench.rig import BODY, Fleet, Rig, each, figure, report
from harness.ports import free_port

_PAGE = 100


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


async def backlog(rig: Rig) -> None:
    """A hundred agents each have a page of their own events."""
    async with rig.linger() as fleet, httpx.AsyncClient(trust_env=False) as http:
        with ntfy.running(rig) as peer:

            def post(topic: str) -> Awaitable[object]:
                bearer = {"Authorization": f"Bearer {peer.tokens[topic]}"}
                return http.post(f"{peer.url}/{topic}", content=BODY, headers=bearer)

            agents = list(fleet.tokens)[:100]
            await each(agents * _PAGE, fleet.publish)
            await each(agents * _PAGE, post, at_once=10)
            loads = {
                "Linger": wrk.load(
                    rig,
                    fleet.system.url,
                    (wrk.request("GET", "/v1/events", fleet.tokens[a]) for a in agents),
                ),
                "ntfy": wrk.load(
                    rig,
                    peer.url,
                    (wrk.request("GET", f"/{a}/json?poll=1", peer.tokens[a]) for a in agents),
                ),
            }
            rivals = {name: partial(_in_events, load) for name, load in loads.items()}
            await rig.compare(f"Events/s read from a backlog, {_PAGE} a page", rivals)


async def _in_events(load: Callable[[], Awaitable[float]]) -> float:
    return _PAGE * await load()


async def metrics(rig: Rig) -> None:
    """Also what each service uses meanwhile, from which the manifests' requests come."""

    async def scraped() -> float:
        measuring = asyncio.ensure_future(with_port())
        while not measuring.done():
            for offset in range(5):
                (await http.get(f"http://127.0.0.1:{port + offset}/metrics")).raise_for_status()
            await asyncio.wait([measuring], timeout=1)
        return await measuring

    port = free_port(in_a_row=5)
    async with (
        rig.linger(metrics_port=str(port)) as fleet,
        rig.linger() as plain,
        httpx.AsyncClient(trust_env=False) as http,
    ):
        with_port = await idle_load(rig, fleet)
        rivals = {"Linger": scraped, "with no metrics port": await idle_load(rig, plain)}
        await rig.compare("Idle polls/s with metrics scraped every second", rivals)
        before = {name: sum(p.cpu_times()[:2]) for name, p in fleet.processes().items()}
        polls = await with_port() * rig.seconds
        for name, process in fleet.processes().items():
            cpu_us = (sum(process.cpu_times()[:2]) - before[name]) / polls * 1e6
            memory = f"{process.memory_info().rss / 2**20:.0f} MiB resident"
            report(f"  The {name}'s CPU time per idle poll", f"{figure(cpu_us)} µs", memory)
