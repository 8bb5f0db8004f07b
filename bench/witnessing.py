"""The witness: how soon it tells, and what a sweep costs."""

import asyncio
import os
import signal
import statistics
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

import psutil
import sqlalchemy as sa

from bench import polling, wrk
from bench.rig import Fleet, Rig, each, figure, report
from linger.witness.v1.witness_pb2 import Schedule
from linger_runtime.clock import DAY_US, Clock
from linger_runtime.database import Database, open_database
from linger_witness import sweeper, timeline
from linger_witness.agent_rules import Agent
from linger_witness.agents import AGENTS
from linger_witness.settings import WitnessSettings
from linger_witness.watches import Journal

_CENTRE = "service/centre"


async def notices(rig: Rig) -> None:
    async with rig.linger(100_000, notice_mailbox=_CENTRE) as fleet:
        agents, witness = list(fleet.tokens), fleet.client.witness
        delays_s: list[float] = []
        for agent in agents[:10]:
            deadline = (await witness.set_autopilot(agent, 1)).autopilot.deadline_time
            await _await_notices(fleet, len(delays_s) + 1)
            delays_s.append(time.time() - deadline.ToMicroseconds() / 1e6)
        report("Deadline to a readable notice, worst of 10", f"{figure(max(delays_s))} s")

        # Declaring takes a while, so each is given the interval that ends at one moment.
        end = time.time() + 120
        states = await each(
            agents[10:],
            lambda agent: witness.set_autopilot(agent, round((end - time.time()) / 2.1)),
        )
        deadline_s = statistics.median(s.autopilot.deadline_time.seconds for s in states)
        await _await_notices(fleet, len(agents))
        work = "100,000 fall silent together: until the last is readable"
        report(work, f"{figure(time.time() - deadline_s)} s")


async def _await_notices(fleet: Fleet, count: int) -> None:
    async for _ in fleet.client.mailbox.watch_moves():
        if int((await fleet.client.mailbox.cruise(_CENTRE)).cursor.split(".")[0]) >= count:
            return


async def sweeps(rig: Rig) -> None:
    async with AsyncExitStack() as stack:
        rivals = {}
        for count in (1_000_000, 10_000):
            settings = WitnessSettings.load(
                service_token="unused",
                data=rig.folder / str(count),
                database_url=None if rig.sqlite else f"{rig.database_url}_{count}",
            )
            database = await stack.enter_async_context(open_database(settings.storage(), Clock()))
            now_us = database.clock.now_us()
            await database.write(timeline.start, now_us)
            for start in range(0, count, 10_000):
                await database.write(_add_watched, range(start, start + 10_000), now_us)
            rivals[f"with {count:,}"] = _sweep_ms(database)
        await rig.compare("A sweep that finds nothing, with 1,000,000 watched", rivals, " ms")


def _add_watched(conn: sa.Connection, numbers: range, now_us: int) -> None:
    agents = [
        Agent(f"a{n}", "o", interval_us=DAY_US, quiet_us=now_us, due_us=now_us + 2 * DAY_US + n)
        for n in numbers
    ]
    AGENTS.commit(conn, agents, Journal(now_us))


def _sweep_ms(database: Database) -> Callable[[], Awaitable[float]]:
    async def measure() -> float:
        start = time.perf_counter()
        for _ in range(1000):
            await database.read(sweeper.find_due)
        return time.perf_counter() - start

    return measure


async def polls_without_witness(rig: Rig) -> None:
    async with rig.linger() as fleet:
        load = await polling.idle_load(rig, fleet)
        port = int(fleet.system.settings().witness_address.rpartition(":")[2])
        [witness] = (
            child
            for child in psutil.Process(fleet.system.process.pid).children()
            if any(found.laddr.port == port for found in child.net_connections())
        )

        async def frozen() -> float:
            os.kill(witness.pid, signal.SIGSTOP)  # `up` would restart one that was killed.
            try:
                return await load()
            finally:
                os.kill(witness.pid, signal.SIGCONT)
                await asyncio.sleep(1)

        await rig.compare("Idle polls/s, the witness frozen", {"frozen": frozen, "running": load})


async def pings(rig: Rig) -> None:
    async with rig.linger(1000) as fleet:
        schedule = Schedule(period_seconds=3600)
        checks = [
            await fleet.client.witness.create_check(a, creator_id=a, name="job", schedule=schedule)
            for a in fleet.tokens
        ]
        requests = (wrk.request("GET", f"/ping/{check.ping_uuid}") for check in checks)
        load = wrk.load(rig, fleet.system.url, requests)
        await rig.compare("Durable pings/s, over 1,000 checks", {"Linger": load})
