"""Readers that wait: how soon they are woken, and what each costs."""

import asyncio
import json
import random
import re
import statistics
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from functools import partial

import psutil

from bench import ntfy, queues, wrk
from bench.rig import BODY, Fleet, Rig, each, figure, report


async def latency(rig: Rig) -> None:
    async with rig.linger() as fleet, queues.pgmq(rig) as pgmq:
        with ntfy.running(rig) as peer:
            rivals = {
                "Linger": partial(_wake_linger, fleet),
                "PGMQ": partial(_wake_pgmq, pgmq),
                "ntfy": partial(_wake_ntfy, peer),
            }
            await rig.compare("Publish to a waiting reader, median", rivals, " ms")


async def _median_ms(
    wait: Callable[[], Awaitable[object]], send: Callable[[], Awaitable[object]]
) -> float:
    delays_ms = []
    for _ in range(30):
        waiting = asyncio.ensure_future(wait())
        await asyncio.sleep(
            random.uniform(0.02, 0.12)
        )  # Out of step with any reader's own polling.
        start, sending = time.perf_counter(), asyncio.ensure_future(send())
        await waiting
        delays_ms.append((time.perf_counter() - start) * 1000)
        await sending
    return statistics.median(delays_ms)


async def _answer(reader: asyncio.StreamReader) -> bytes:
    head = await reader.readuntil(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(head)
    return await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head.lower())[0]))


async def _wake_linger(fleet: Fleet) -> float:
    reader, writer = await asyncio.open_connection("127.0.0.1", fleet.system.port)
    agent, token = random.choice(list(fleet.tokens.items()))
    cursor = (await fleet.client.mailbox.cruise(agent)).cursor

    async def wait() -> None:
        nonlocal cursor
        writer.write(wrk.request("GET", f"/v1/events?wait=30&cursor={cursor}", token).encode())
        page = json.loads(await _answer(reader))
        [_], cursor = page["events"], page["cursor"]

    with closing(writer):
        return await _median_ms(wait, partial(fleet.publish, agent))


async def _wake_pgmq(pgmq: queues.Pgmq) -> float:
    wait = partial(pgmq.run, "SELECT * FROM pgmq.read_with_poll('waiting', 3600, 1)")
    return await _median_ms(wait, partial(pgmq.send, "a0", "waiting"))


async def _wake_ntfy(peer: ntfy.Ntfy) -> float:
    async def send() -> None:
        poster.write(wrk.request("POST", f"/{topic}", token, BODY).encode())
        await _answer(answers)

    topic, token = random.choice(list(peer.tokens.items()))
    stream, listener = await asyncio.open_connection("127.0.0.1", peer.port)
    answers, poster = await asyncio.open_connection("127.0.0.1", peer.port)
    listener.write(wrk.request("GET", f"/{topic}/json", token).encode())
    with closing(listener), closing(poster):
        return await _median_ms(partial(stream.readuntil, b'"event":"message"'), send)


async def parked_memory(rig: Rig) -> None:
    """Once each, since a process keeps memory that it has had."""

    async def growth_kb(
        processes: Iterable[psutil.Process], port: int, requests: list[str]
    ) -> float:
        async def park(request: str) -> asyncio.StreamWriter:
            _, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(request.encode())
            await asyncio.sleep(0.1)
            return writer

        before = {process: process.memory_info().rss for process in processes}
        writers = await each(requests, park, at_once=200)
        await asyncio.sleep(3)
        grown = sum(process.memory_info().rss - size for process, size in before.items())
        if any(writer.is_closing() for writer in writers):
            raise RuntimeError("A reader was turned away.")
        for writer in writers:
            writer.close()
        return grown / len(requests) / 1000

    async with rig.linger() as fleet:
        polls = [wrk.request("GET", "/v1/events?wait=30", token) for token in fleet.tokens.values()]
        ours = await growth_kb(fleet.processes().values(), fleet.system.port, polls)
    with ntfy.running(rig) as peer:
        streams = [wrk.request("GET", f"/{t}/json", token) for t, token in peer.tokens.items()]
        theirs = await growth_kb([psutil.Process(peer.pid)], peer.port, streams)
    beside = f"ntfy {figure(theirs)} kB ({ours / theirs:.2f}x)"
    report(f"Memory per parked poll, with {rig.agents:,} parked", f"{figure(ours)} kB", beside)


async def same_second(rig: Rig) -> None:
    """Every agent connects and polls once, as cron has them do."""

    async def poll(token: str) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", fleet.system.port)
        with closing(writer):
            writer.write(wrk.request("GET", "/v1/events", token).encode())
            await _answer(reader)

    async def all_answered_s() -> float:
        start = time.perf_counter()
        await asyncio.gather(*map(poll, fleet.tokens.values()))
        return time.perf_counter() - start

    async with rig.linger() as fleet:
        await rig.compare(
            f"{rig.agents:,} agents arrive at once, until all are answered",
            {"Linger": all_answered_s},
            " s",
        )
