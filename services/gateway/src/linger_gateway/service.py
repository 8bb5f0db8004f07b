"""How the gateway's parts are wired up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from linger_api import Client
from linger_gateway.app import create_app
from linger_gateway.heartbeats import Heartbeats
from linger_gateway.parking import Parking
from linger_gateway.server import serve_http
from linger_gateway.settings import GatewaySettings
from linger_runtime import metrics
from linger_runtime.chores import Chore, in_background
from linger_runtime.refusals import Refusal

# Requests that may be under way beside the parked polls.
_ACTIVE_LIMIT = 20_000


class Running(NamedTuple):
    parking: Parking
    chores: list[Chore]


@asynccontextmanager
async def serve(settings: GatewaySettings, address: str) -> AsyncIterator[Running]:
    parking, draining = Parking(settings.parked_limit), asyncio.Event()
    metrics.PARKED_POLLS.set_function(lambda: parking.occupied)
    # Long enough to turn to another replica, and short enough for a quick 503.
    async with Client("gateway", settings, timeout_s=10, retry_for_s=0.5, patience_s=2) as client:
        heartbeats = Heartbeats(client, parking)
        reporting = Chore("heartbeats", heartbeats.report, every_s=0.5)
        distress = Chore("distress", heartbeats.signal_distress, every_s=0.5)
        async with (
            in_background(parking.follow(client.mailbox), distress.run_forever()),
            serve_http(
                create_app(client, parking, heartbeats, settings, draining),
                address,
                most_requests=settings.parked_limit + _ACTIVE_LIMIT,
                before_stop=parking.close,
            ),
            in_background(reporting.run_forever()),  # It vouches only for a port that is open.
        ):
            yield Running(parking, [reporting])
            draining.set()
            await asyncio.sleep(settings.drain_s)
        with suppress(Refusal):
            await reporting.catch_up()
