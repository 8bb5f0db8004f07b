"""The chore that removes expired events, and receipts and closed items that have served."""

from datetime import timedelta

import sqlalchemy as sa

from linger_mailbox import directory
from linger_mailbox.tables import deliveries, events, items, mailboxes, receipts
from linger_runtime.clock import DAY_US, lag_s, microseconds
from linger_runtime.database import Database
from linger_runtime.dialects import KEY, rows

BATCH = 2000
KEY_LIFETIME_US = 30 * DAY_US

_cutoff = sa.bindparam("cutoff_us", type_=sa.BigInteger)
_OLDEST = (
    sa.select(*deliveries.c["mailbox_id", "id", "uid"])
    .where(deliveries.c.time_us < _cutoff)
    .order_by(deliveries.c.time_us)
    .limit(BATCH)
)
_marks = rows("marks", mailbox_id=KEY, id=sa.BigInteger, uid=sa.Text)
_MARK_EXPIRED = (
    sa.update(mailboxes)
    .where(mailboxes.c.id == _marks.c.mailbox_id, mailboxes.c.expired_id < _marks.c.id)
    .values(expired_id=_marks.c.id, expired_uid=_marks.c.uid)
)
# Everything up to the mark, whatever its time: what a mailbox keeps must have no holes.
_doomed = deliveries.alias("doomed")
_DELETE_DELIVERIES = sa.delete(deliveries).where(
    sa.tuple_(*deliveries.primary_key).in_(
        sa.select(*_doomed.c["mailbox_id", "id"]).join_from(
            _marks,
            _doomed,
            (_doomed.c.mailbox_id == _marks.c.mailbox_id) & (_doomed.c.id <= _marks.c.id),
        )
    )
)
_OLDEST_DELIVERY_US = sa.select(sa.func.min(deliveries.c.time_us))


def _delete_older(time: sa.Column[int]) -> sa.Delete:
    key = time.table.primary_key
    batch = sa.select(*key).where(time < _cutoff).order_by(time).limit(BATCH)
    return sa.delete(time.table).where(sa.tuple_(*key).in_(batch.with_for_update(skip_locked=True)))


_DELETE_EVENTS = _delete_older(events.c.time_us)
_DELETE_RECEIPTS = _delete_older(receipts.c.time_us)
_DELETE_CLOSED_ITEMS = _delete_older(items.c.close_us)


class Retention:
    def __init__(self, database: Database, keep: timedelta) -> None:
        self._database = database
        self._keep_us = microseconds(keep)

    def figures(self, conn: sa.Connection, now_us: int) -> dict[str, float]:
        oldest_us = conn.scalar(_OLDEST_DELIVERY_US)
        return {"retention_lag_seconds": lag_s(oldest_us, now_us - self._keep_us)}

    async def run_once(self) -> int:
        now_us = self._database.clock.now_us()
        cutoff_us = now_us - self._keep_us
        expired = await self._database.write(_expire_deliveries, cutoff_us)
        return expired + await self._database.write(_tidy, cutoff_us, now_us - KEY_LIFETIME_US)


def _expire_deliveries(conn: sa.Connection, cutoff_us: int) -> int:
    """The marks move in the transaction that deletes, so `missed` is exact after any crash."""
    oldest = sorted(map(tuple, conn.execute(_OLDEST, {"cutoff_us": cutoff_us})))
    if oldest:
        highest = {row[0]: row for row in oldest}
        directory.lock(conn, highest)
        conn.execute(_MARK_EXPIRED, {"marks": list(highest.values())})
        conn.execute(_DELETE_DELIVERIES, {"marks": list(highest.values())})
    return len(oldest)


def _tidy(conn: sa.Connection, cutoff_us: int, key_cutoff_us: int) -> int:
    # A body has the time of its deliveries, so one older than all of them has no reader left.
    unread_from_us = min(cutoff_us, conn.scalar(_OLDEST_DELIVERY_US) or cutoff_us)
    return (
        conn.execute(_DELETE_EVENTS, {"cutoff_us": unread_from_us}).rowcount
        + conn.execute(_DELETE_RECEIPTS, {"cutoff_us": key_cutoff_us}).rowcount
        + conn.execute(_DELETE_CLOSED_ITEMS, {"cutoff_us": key_cutoff_us}).rowcount
    )
