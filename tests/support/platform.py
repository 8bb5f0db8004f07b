"""The real services in the test's own event loop, on real gRPC and HTTP, with a movable clock."""

import itertools
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

import httpx
import psycopg
import sqlalchemy as sa

from harness.ports import free_port
from linger_api import Client
from linger_launcher.services import SERVICES
from linger_runtime.clock import Clock
from linger_runtime.refusals import Refusal
from linger_runtime.settings import Settings
from linger_witness import timeline
from tests.support.callers import Owner
from tests.support.stories import until

SERVICE_TOKEN = "a-service-token-for-tests"


@dataclass
class Replica:
    name: str
    address: str
    parts: object  # A gateway's Running, or another service's chores.
    stack: AsyncExitStack

    @property
    def chores(self):
        return getattr(self.parts, "chores", self.parts)


class Platform:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.clock = Clock()
        self.replicas = []
        self.numbers = itertools.count(1)
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in SERVICES}
        self.url = f"http://{self.addresses['gateway']}"
        self.settings = {
            "service_token": SERVICE_TOKEN,
            "public_url": self.url,
            "report_gap": "1000d",  # Moving the clock is not an outage. Stopping a service is.
            **{f"{name}_address": address for name, address in self.addresses.items()},
            **settings,
        }
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        self.client = await self.connect()
        self.http = await self._stack.enter_async_context(
            httpx.AsyncClient(base_url=self.url, timeout=40, trust_env=False, verify=False)
        )
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()
        await self.stop(*reversed(SERVICES))

    async def connect(self, source="test", *, timeout_s=30, retry_for_s=30, **overrides):
        settings = Settings.load(**self.settings | overrides)
        client = Client(source, settings, timeout_s=timeout_s, retry_for_s=retry_for_s)
        return await self._stack.enter_async_context(client)

    async def start(self, name, address=None, **overrides):
        service, stack = SERVICES[name], AsyncExitStack()
        address = address or self.addresses[name]
        clock = [] if name == "gateway" else [self.clock]
        serving = service.serve(service.settings.load(**self.settings | overrides), address, *clock)
        replica = Replica(name, address, await stack.enter_async_context(serving), stack)
        self.replicas.append(replica)
        return replica

    async def start_all(self):
        for name in SERVICES:
            await self.start(name)

    async def add_replica(self, name):
        """Start one more, and return a client that reaches it in place of the first."""
        replica = await self.start(name, f"127.0.0.1:{free_port()}")
        return await self.connect(**{f"{name}_address": replica.address})

    async def stop(self, *names):
        for name in names:
            for replica in [replica for replica in self.replicas if replica.name == name]:
                self.replicas.remove(replica)
                await replica.stack.aclose()

    async def restart(self, name, **overrides):
        await self.stop(name)
        await self.start(name, **overrides)

    @property
    def parking(self):
        return next(replica.parts.parking for replica in self.replicas if replica.name == "gateway")

    def chore(self, service, name):
        replica = next(replica for replica in self.replicas if replica.name == service)
        return next(chore for chore in replica.chores if chore.name == name)

    async def pass_time(self, duration):
        await self.catch_up()
        self.clock.advance(duration)
        await self.catch_up()

    async def go_to(self, moment):
        await self.pass_time(timedelta(seconds=moment.timestamp() - self.clock.now_us() / 1e6))

    async def be_down(self, duration, *names):
        """An outage of these services, or of all."""
        names = names or tuple(SERVICES)
        await self.catch_up()
        await self.stop(*reversed(names))
        await self.pass_time(duration)
        for name in names:
            await self.start(name)
        await until(self._is_vouched_for)

    async def _is_vouched_for(self):
        """Connections come back by themselves, and the witness's time moves only after that."""
        start_us = self.clock.now_us()
        await self.catch_up()
        with self.transaction("witness") as conn:
            vouched = timeline.through(conn) > start_us
        return vouched and all(chore.healthy for each in self.replicas for chore in each.chores)

    async def catch_up(self):
        """Have every chore do what is due, and then what that made due."""
        for _ in range(2):
            for replica in reversed(self.replicas):
                for chore in replica.chores:
                    with suppress(Refusal):  # A service that it needs has been stopped.
                        await chore.catch_up()

    async def add_owner(self, name="Studio", **details):
        owner_id = f"o_{next(self.numbers)}"
        made = await self.client.gate.register_owner(
            owner_id, name=name, issue_token=True, **details
        )
        return Owner(self, owner_id, made.issued.token)

    async def publish(self, to, event="custom.note", data=None, **options):
        options.setdefault("key", f"key-{next(self.numbers)}")
        return await self.client.mailbox.publish(event, data, to=to, **options)

    def storage(self, name):
        return SERVICES[name].settings.load(**self.settings).storage()

    @contextmanager
    def transaction(self, name):
        """On a service's database, behind the service's back."""
        dialect = self.storage(name).dialect
        try:
            with dialect.engine.connect() as conn:
                dialect.begin(conn, writing=True)
                yield conn
                conn.commit()
        finally:
            dialect.engine.dispose()

    def back_up(self, name):
        with self.transaction(name) as conn:
            schema = sa.MetaData()
            schema.reflect(conn)
            return {t: conn.execute(t.select()).mappings().all() for t in schema.tables.values()}

    def restore(self, name, backup):
        with self.transaction(name) as conn:
            for table, rows in backup.items():
                conn.execute(table.delete())
                if rows:
                    conn.execute(table.insert(), rows)

    def count(self, name, table):
        with self.transaction(name) as conn:
            return conn.scalar(sa.select(sa.func.count()).select_from(sa.table(table)))


def empty_databases(url):
    """Much faster than making them anew."""
    stem = sa.make_url(url).database
    with psycopg.connect(url) as admin:
        query = "SELECT datname FROM pg_database WHERE starts_with(datname, %s)"
        names = admin.execute(query, [f"{stem}_"]).fetchall()
    for (name,) in names:
        with psycopg.connect(url, dbname=name) as conn:
            query = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            for (table,) in conn.execute(query).fetchall():
                if table != "alembic_version":
                    conn.execute(f'DELETE FROM "{table}"')
