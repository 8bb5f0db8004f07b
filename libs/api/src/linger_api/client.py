"""One handle on all of Linger's services."""

import asyncio
import math
from typing import Self

from linger.status.v1.status_pb2 import GetStatusResponse
from linger_api.channel import Channel
from linger_api.gate import GateClient
from linger_api.mailbox import MailboxClient
from linger_api.market import MarketClient
from linger_api.witness import WitnessClient
from linger_runtime.settings import Settings

SERVICES = ("mailbox", "gate", "witness", "market")


class Client:
    """Make one per process, inside its event loop, and share it: that is what fills batches.

    `source` names the calling service in the events that it publishes. Without `settings`, the
    addresses and the token come from LINGER_* variables, else from `linger-server up`.

    Every call ends within `timeout_s`, and is repeated meanwhile (or for `retry_for_s`) if a
    service is down. A call that is refused or gets no answer raises `Refusal`, and so at once does
    one that would have to queue for over `patience_s`.
    """

    def __init__(
        self,
        source: str,
        settings: Settings | None = None,
        *,
        timeout_s: float = 30,
        retry_for_s: float = math.inf,
        patience_s: float = math.inf,
    ) -> None:
        settings = settings or Settings.load()
        self._channels = {
            name: Channel(
                name, settings, timeout_s=timeout_s, retry_for_s=retry_for_s, patience_s=patience_s
            )
            for name in SERVICES
        }
        self.mailbox = MailboxClient(self._channels["mailbox"], source)
        self.gate = GateClient(self._channels["gate"])
        self.witness = WitnessClient(self._channels["witness"])
        self.market = MarketClient(self._channels["market"])

    async def not_ready(self, *services: str) -> list[str]:
        """Those of the named services that are down or unhealthy."""
        answers = await asyncio.gather(*(self._channels[name].is_serving() for name in services))
        return [name for name, ready in zip(services, answers, strict=True) if not ready]

    async def status(self, service: str) -> GetStatusResponse:
        """As one of its replicas sees it."""
        return await self._channels[service].status()

    async def close(self) -> None:
        await asyncio.gather(*(channel.grpc.close(None) for channel in self._channels.values()))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
