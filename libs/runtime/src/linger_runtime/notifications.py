"""Hints between the replicas of one service, over PostgreSQL's NOTIFY."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from typing import Any

import psycopg
import sqlalchemy as sa
import structlog
from psycopg import sql

from linger_runtime.chores import Chore
from linger_runtime.database import Database
from linger_runtime.dialects import Postgres, rows

log = structlog.get_logger()

# NOTIFY takes fewer than 8000 bytes, and the sender's name needs some.
MAX_PAYLOAD_BYTES = 7900

# A listener that hears nothing for this long, not even its own replica, is taken for dead.
SILENCE_S = 6.0
_RECONNECT_PAUSE_S = 0.5

LISTENER = "linger-listener"  # Its name in pg_stat_activity.

_payloads = rows("payloads", payload=sa.Text)
_NOTIFY = sa.select(sa.func.pg_notify(sa.bindparam("channel"), _payloads.c.payload))


class Notifications:
    """One channel. Payloads may be lost, but `on_reset` is called whenever some may have been."""

    def __init__(self, database: Database, postgres: Postgres, channel: str) -> None:
        self._database = database
        self._connect_args: dict[str, Any] = postgres.connect_args | {"application_name": LISTENER}
        self._channel = channel
        self._name = secrets.token_hex(8)
        self.chore = Chore("notify", self._keep_alive, every_s=SILENCE_S / 4)

    async def send(self, payloads: Sequence[str]) -> None:
        """NOTIFY holds a lock on the whole server until commit, so it gets a transaction alone."""
        signed = [(f"{self._name} {payload}",) for payload in payloads]
        parameters = {"channel": self._channel, "payloads": signed}
        await self._database.execute(_NOTIFY, parameters)

    async def listen(self, on_payload: Callable[[str], None], on_reset: Callable[[], None]) -> None:
        """Pass on what the other replicas send, forever."""
        cause = None
        while True:
            try:
                async with asyncio.timeout(SILENCE_S) as silence, await self._connect() as listener:
                    await listener.execute(
                        sql.SQL("LISTEN {}").format(sql.Identifier(self._channel))
                    )
                    cause = None
                    on_reset()
                    async for notification in listener.notifies():
                        silence.reschedule(asyncio.get_running_loop().time() + SILENCE_S)
                        sender, _, payload = notification.payload.partition(" ")
                        if payload and sender != self._name:
                            on_payload(payload)
            except (psycopg.Error, TimeoutError) as error:
                if cause is None:
                    cause = str(error) or "it went silent"
                    log.warning("LISTEN connection lost; reconnecting", cause=cause)
            await asyncio.sleep(_RECONNECT_PAUSE_S)

    async def _keep_alive(self) -> int:
        await self.send([""])  # Tests the whole path, which a ping on the socket would not.
        return 0

    async def _connect(self) -> psycopg.AsyncConnection:
        return await psycopg.AsyncConnection.connect(**self._connect_args)
