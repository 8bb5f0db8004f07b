"""The gateway's settings."""

from pydantic import PositiveInt

from linger_runtime.settings import Settings


class GatewaySettings(Settings):
    parked_limit: PositiveInt = 20_000
