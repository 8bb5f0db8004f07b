"""How the market's parts are wired up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from linger.gate.v1.gate_pb2 import HoldEnd
from linger.mailbox.v1.mailbox_pb2 import Publication
from linger.market.v1.market_pb2 import DESCRIPTOR
from linger.market.v1.market_pb2_grpc import add_MarketServiceServicer_to_server
from linger_api import Client
from linger_market.actions import Actions
from linger_market.servicer import MarketServicer
from linger_market.settings import MarketSettings
from linger_runtime.chores import Chore
from linger_runtime.clock import Clock
from linger_runtime.database import open_database
from linger_runtime.outbox import Outbox, outbox_figures
from linger_runtime.serving import serve_grpc


@asynccontextmanager
async def serve(
    settings: MarketSettings, address: str, clock: Clock | None = None
) -> AsyncIterator[list[Chore]]:
    async with (
        open_database(settings.storage(), clock or Clock()) as database,
        Client("market", settings, timeout_s=8, retry_for_s=0.5) as client,
    ):
        outbox = Outbox(database)
        outbox.route(Publication, client.mailbox.send)
        outbox.route(HoldEnd, client.gate.close_hold)
        currency, wake = settings.currency, outbox.chore.wake
        actions = Actions(database, client.gate, currency, wake)
        servicer = MarketServicer(database, client.gate, actions, currency, wake)
        chores = [Chore("follow-up", actions.follow_up, every_s=0.5), outbox.chore]
        async with serve_grpc(
            DESCRIPTOR.services_by_name["MarketService"],
            partial(add_MarketServiceServicer_to_server, servicer),
            address=address,
            settings=settings,
            database=database,
            figures=[outbox_figures],
            chores=chores,
        ):
            yield chores
