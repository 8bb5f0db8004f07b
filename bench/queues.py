"""PGMQ, Redis Streams and NATS JetStream, each through its usual asynchronous Python client."""

import json
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import distribution
from typing import Any

import nats
import psycopg
import redis.asyncio
from psycopg_pool import AsyncConnectionPool

from bench import servers
from bench.rig import BODY, CALLERS, Rig
from harness.ports import free_port

# Stores one message for an agent.
Send = Callable[[str], Awaitable[object]]


class Pgmq:
    """One queue for all agents, which spares it a table for each."""

    def __init__(self, pool: AsyncConnectionPool[Any]) -> None:
        self._pool = pool

    async def run(self, query: str, *values: object) -> list[Any]:
        async with self._pool.connection() as connection:
            return list(await (await connection.execute(query, values)).fetchall())

    async def send(self, agent: str, queue: str = "mail") -> None:
        await self.run(
            "SELECT pgmq.send(%s, %s::jsonb, %s::jsonb)", queue, BODY, json.dumps({"to": agent})
        )

    async def send_copies(self, count: int) -> None:
        copies = "array_fill(%s::jsonb, ARRAY[%s::int])"
        await self.run(f"SELECT count(*) FROM pgmq.send_batch('mail', {copies})", BODY, count)


@asynccontextmanager
async def pgmq(rig: Rig) -> AsyncIterator[Pgmq]:
    async with await psycopg.AsyncConnection.connect(rig.database_url, autocommit=True) as admin:
        await admin.execute(
            distribution("pgmq").locate_file("pgmq/sql/pgmq.sql").read_text().encode()
        )
        await admin.execute("SELECT pgmq.create('mail'), pgmq.create('waiting')")
    async with AsyncConnectionPool(
        rig.database_url, min_size=32, kwargs={"autocommit": True}
    ) as pool:
        yield Pgmq(pool)


@asynccontextmanager
async def redis_streams(rig: Rig) -> AsyncIterator[Send]:
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", port, "--dir", rig.folder, "--save", ""]
    with servers.running(
        ["redis-server", *options, "--appendonly", "yes", "--appendfsync", "always"], port
    ):
        async with redis.asyncio.Redis(
            port=port, host="127.0.0.1", max_connections=CALLERS
        ) as client:
            yield lambda agent: client.xadd(agent, {"data": BODY})


@asynccontextmanager
async def jetstream(rig: Rig) -> AsyncIterator[Send]:
    port, program = free_port(), shutil.which("nats-server") or "/usr/sbin/nats-server"
    options = ["--addr", "127.0.0.1", "--port", port, "--log", rig.folder / "nats.log"]
    with servers.running([program, *options, "--jetstream", "--store_dir", rig.folder], port):
        async with await nats.connect(f"nats://127.0.0.1:{port}") as client:
            stream = client.jetstream()
            await stream.add_stream(name="mail", subjects=["mail.*"])
            yield lambda agent: stream.publish(f"mail.{agent}", BODY.encode())
