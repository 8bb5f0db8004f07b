"""Publishing from end to end: check, store, and then announce what moved."""

import asyncio
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from linger.mailbox.v1.mailbox_pb2 import Publication, PublishResult
from linger_api.event_data import NOTICE_TYPES
from linger_mailbox import drafts, publishing
from linger_mailbox.drafts import Draft
from linger_mailbox.moves import Moves
from linger_mailbox.settings import MailboxSettings
from linger_runtime.batches import on_those_left
from linger_runtime.clock import microseconds
from linger_runtime.database import Database
from linger_runtime.refusals import Refusal


class Publisher:
    def __init__(
        self, database: Database, listeners: Sequence[Moves], settings: MailboxSettings
    ) -> None:
        self._database = database
        self._listeners = listeners
        self._currency = settings.currency
        self._notice_mailbox = settings.notice_mailbox
        self._poll_interval_us = microseconds(settings.poll_interval)

    def check(self, publication: Publication) -> Draft:
        draft = drafts.check(publication, self._currency)
        if self._notice_mailbox and draft.type in NOTICE_TYPES:
            draft.to.append(self._notice_mailbox)  # Not part of the digest: settings can change.
        return draft

    def store(self, conn: sa.Connection, batch: list[Draft]) -> publishing.Published:
        return publishing.publish(conn, batch, self._database.clock, self._poll_interval_us)

    def announce(self, moved: Collection[str]) -> None:
        for moves in self._listeners:
            moves.announce(moved)

    async def publish(self, batch: list[Draft]) -> list[PublishResult | Refusal]:
        results: list[PublishResult | Refusal] = []
        while len(results) < len(batch):
            # A caller that hangs up cannot stop the commit, so it must not stop the announcement.
            results += await asyncio.shield(self._commit(batch[len(results) :]))
        return results

    async def _commit(self, batch: list[Draft]) -> list[PublishResult | Refusal]:
        try:
            results, moved = await self._database.write(self.store, batch)
        except publishing.Unknown as unknown:
            return await on_those_left(list(map(unknown.spare, batch)), self.publish)
        self.announce(moved)
        return results
