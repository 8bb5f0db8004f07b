"""One run: the actors work while the faults come, and then everything has to drain."""

import asyncio
import time
from argparse import Namespace
from contextlib import AsyncExitStack
from typing import Any

import httpx

from chaos import mail, trade
from chaos.faults import Faults, Server
from chaos.stage import Account, Stage
from harness.pods import Pods
from linger_api import Client

DRAIN_S = 120
RETENTION_S = 45
_READERS = 12
_PUBLISHERS = 600


async def play(
    system: Pods, server: Server | None, options: Namespace
) -> tuple[Stage, Faults, float]:
    """Also returns how long the draining took."""
    async with AsyncExitStack() as stack:
        # Several, so that batches race each other.
        clients = [Client("chaos", system.settings(), timeout_s=6, retry_for_s=0) for _ in range(3)]
        for client in clients:
            await stack.enter_async_context(client)
        http = await stack.enter_async_context(
            httpx.AsyncClient(base_url=system.url, trust_env=False)
        )
        stage = Stage(system, clients, http, options.seed)
        stage.history.retention_s = RETENTION_S
        faults = Faults(stage, server, options.seed)
        deadline = await stack.enter_async_context(asyncio.timeout(None))
        async with asyncio.TaskGroup() as group:
            writers, traders = await _cast(stage, group)
            await asyncio.sleep(3)
            await asyncio.to_thread(faults.restore)
            stage.restored.set()
            while faults.done.total() < options.faults or stage.published < options.events:
                await asyncio.to_thread(faults.next)
                if faults.done.total() % 20 == 0:
                    print(f"{faults.done.total()} faults, {stage.published:,} events", flush=True)

            stage.is_on, calm_at = False, time.monotonic()
            deadline.reschedule(asyncio.get_running_loop().time() + DRAIN_S)
            await asyncio.wait(writers)
            await _until_all_is_sent(stage, traders)
            stage.is_read = True
        return stage, faults, time.monotonic() - calm_at


async def _cast(
    stage: Stage, group: asyncio.TaskGroup
) -> tuple[list[asyncio.Task[None]], list[Account]]:
    """Returns the tasks that write, and the accounts that trade."""
    owner, buyer = await stage.add_owner(), await stage.add_owner()
    *readers, lazy, hooked, cruised, seller, first, second = await asyncio.gather(
        *(stage.add_agent(owner) for _ in range(_READERS + 6))
    )
    for agent in (first, second):
        await asyncio.to_thread(stage.system.sign_in, agent.token, agent.id)
    reading = [
        *(mail.reader(stage, agent, 0.25) for agent in (*readers, hooked)),
        mail.reader(stage, lazy, RETENTION_S * 1.3),
        *(mail.cron(stage, agent) for agent in (first, second)),
        *(trade.watched(stage, falls_silent=False) for _ in range(2)),
    ]
    writing = [
        *(mail.publisher(stage, readers) for _ in range(_PUBLISHERS)),
        mail.publisher(stage, [lazy, first, second], 0.05),
        mail.hook_poster(stage, hooked),
        mail.item_writer(stage, cruised),
        mail.cruiser(stage, cruised),
        trade.spender(stage),
        *(trade.trader(stage, buyer, seller, lazy) for _ in range(4)),
    ]
    for actor in [*reading, *(trade.watched(stage, falls_silent=True) for _ in range(2))]:
        group.create_task(actor)
    return [group.create_task(actor) for actor in writing], [buyer, seller]


async def _until_all_is_sent(stage: Stage, traders: list[Account]) -> None:
    """Every outbox is empty, and so no finished task is left as an open item."""

    async def is_behind(name: str) -> bool:
        figures: Any = (await stage.insist(lambda client: client.status(name))).figures
        return bool(figures["outbox_age_seconds"] or figures["outbox_parked"])

    while any([await is_behind(name) for name in ("market", "gate", "witness")]):  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    for account in traders:
        if items := (await stage.call(account, "GET", "/v1/cruise"))["items"]:
            raise RuntimeError(f"{account.id} is left with {items[0]}")
