"""Where long polls wait. A parked poll holds no RPC and no database connection."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import structlog

from linger_api.mailbox import MailboxClient
from linger_runtime.refusals import Reason, Refusal

log = structlog.get_logger()

_RECONNECT_PAUSE_S = 0.2


class Spot:
    """One poll's place. A wake-up that comes while it is reading is kept for its next wait."""

    __slots__ = ("_woken", "deadline")

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self._woken: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def wake(self) -> None:
        if not self._woken.done():
            self._woken.set_result(None)

    async def wait(self) -> None:
        loop = asyncio.get_running_loop()
        timer = loop.call_at(self.deadline, self.wake)
        try:
            await self._woken
        finally:
            timer.cancel()
            self._woken = loop.create_future()


class Parking:
    def __init__(self, limit: int) -> None:
        self.closed = False
        self.occupied = 0
        self._limit = limit
        self._spots: dict[str, list[Spot]] = {}

    @contextmanager
    def spot(self, mailbox_id: str, deadline: float) -> Iterator[Spot]:
        spot = Spot(deadline)
        spots = self._spots.setdefault(mailbox_id, [])
        spots.append(spot)
        self.occupied += 1
        try:
            yield spot
        finally:
            self.occupied -= 1
            spots.remove(spot)
            if not spots:
                del self._spots[mailbox_id]

    def time_left_s(self, mailbox_id: str) -> float:
        """Of the longest wait for this mailbox."""
        if mailbox_id not in self._spots:
            return 0
        last = max(spot.deadline for spot in self._spots[mailbox_id])
        return max(0, last - asyncio.get_running_loop().time())

    def check_room(self) -> None:
        if self.occupied > self._limit:
            raise Refusal(Reason.OVERLOADED, f"LINGER_PARKED_LIMIT is {self._limit}, and reached.")

    def close(self) -> None:
        """Have every poll answer now, and no other wait."""
        self.closed = True
        self._wake(self._spots)

    async def follow(self, mailbox: MailboxClient) -> None:
        """Wake polls as their mailboxes move, forever. Each new stream starts by waking all."""
        following = False
        while True:
            try:
                async for moved in mailbox.watch_moves():
                    following = True
                    self._wake(self._spots if moved.everything else moved.mailbox_ids)
            except Refusal as refusal:
                if following:
                    log.warning("wake-ups interrupted; reconnecting", cause=refusal.detail)
                following = False
            await asyncio.sleep(_RECONNECT_PAUSE_S)

    def _wake(self, mailbox_ids: Iterable[str]) -> None:
        for mailbox_id in mailbox_ids:
            for spot in self._spots.get(mailbox_id, ()):
                spot.wake()
