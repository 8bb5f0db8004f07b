"""How the gateway's parts are wired up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from linger_api import Client
from linger_gateway.app import create_app
from linger_gateway.parking import Parking
from linger_gateway.server import serve_http
from linger_gateway.settings import GatewaySettings
from linger_runtime.chores import in_background

# Requests that may be under way beside the parked polls.
_ACTIVE_LIMIT = 20_000


@asynccontextmanager
async def serve(settings: GatewaySettings, address: str) -> AsyncIterator[Parking]:
    parking = Parking(settings.parked_limit)
    async with (
        # Long enough to turn to another replica, and short enough for a quick 503.
        Client("gateway", settings, timeout_s=10, retry_for_s=0.5) as client,
        in_background(parking.follow(client.mailbox)),
        serve_http(
            create_app(client, parking),
            address,
            most_requests=settings.parked_limit + _ACTIVE_LIMIT,
            before_stop=parking.close,
        ),
    ):
        yield parking
