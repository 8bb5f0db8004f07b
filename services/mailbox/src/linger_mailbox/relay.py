"""Carries moves between the replicas that share a PostgreSQL database."""

import asyncio
from collections.abc import Iterable, Iterator

from linger_mailbox.moves import Moves
from linger_runtime.notifications import MAX_PAYLOAD_BYTES, Notifications
from linger_runtime.refusals import Refusal

_EVERYTHING = "*"

# NOTIFY locks the whole database server for a moment, so a busy replica sends at this pace.
_PAUSE_S = 0.01
_RETRY_PAUSE_S = 0.5


async def send(notifications: Notifications, committed_here: Moves) -> None:
    async for moved in committed_here.watch():
        payloads = [_EVERYTHING] if moved.everything else list(_pack(moved.mailbox_ids))
        try:
            await notifications.send(payloads)
            await asyncio.sleep(_PAUSE_S)
        except Refusal:
            committed_here.announce_everything()
            await asyncio.sleep(_RETRY_PAUSE_S)


async def receive(notifications: Notifications, moves: Moves) -> None:
    def on_payload(payload: str) -> None:
        if payload == _EVERYTHING:
            moves.announce_everything()
        else:
            moves.announce(payload.split())

    await notifications.listen(on_payload, on_reset=moves.announce_everything)


def _pack(mailbox_ids: Iterable[str]) -> Iterator[str]:
    # Ids are ASCII and hold no spaces.
    payload = ""
    for mailbox_id in mailbox_ids:
        if len(payload) + len(mailbox_id) >= MAX_PAYLOAD_BYTES:
            yield payload
            payload = ""
        payload += f"{mailbox_id} "
    yield payload
