"""Reads a batch of mailboxes by cursor. An idle batch costs one statement."""

from typing import NamedTuple

import sqlalchemy as sa

from linger.mailbox.v1 import mailbox_pb2 as pb
from linger_mailbox import cursors, directory
from linger_mailbox.cursors import Cursor, Span
from linger_mailbox.tables import deliveries, events, mailboxes
from linger_runtime import fields
from linger_runtime.clock import SECOND_US
from linger_runtime.dialects import KEY, rows
from linger_runtime.refusals import Refusal

PAGE_BYTES = 2**20

# Shared out among the pages of one batch. Every page still gets at least one event.
_BATCH_EVENTS = 50_000
_BATCH_BYTES = 32 * 2**20


class Read(NamedTuple):
    mailbox_id: str
    cursor: Cursor | None
    limit: int


class _Page(NamedTuple):
    """A read that has events to fetch."""

    result: pb.ReadResult
    read: Read
    span: Span
    after_id: int


_reads = rows("reads", place=sa.Integer, mailbox_id=KEY, event_id=sa.BigInteger)
_uid_at_cursor = sa.case(
    (_reads.c.event_id == mailboxes.c.last_id, mailboxes.c.last_uid),
    (_reads.c.event_id == mailboxes.c.expired_id, mailboxes.c.expired_uid),
    else_=sa.select(deliveries.c.uid)
    .where(deliveries.c.mailbox_id == mailboxes.c.id, deliveries.c.id == _reads.c.event_id)
    .scalar_subquery(),
)
_SPANS = sa.select(
    _reads.c.place, _uid_at_cursor, *mailboxes.c["uid", "expired_id", "expired_uid", "last_id"]
).join_from(_reads, mailboxes, mailboxes.c.id == _reads.c.mailbox_id)

_pages = rows("pages", place=sa.Integer, mailbox_id=KEY, low=sa.BigInteger, high=sa.BigInteger)
_running_bytes = sa.func.sum(events.c.size_bytes).over(
    partition_by=_pages.c.place, order_by=deliveries.c.id
)
_candidates = (
    sa.select(
        _pages.c.place,
        *deliveries.c["id", "item_version"],
        *events.c["uid", "time_us", "type", "subject", "source", "authority", "hint", "data_json"],
        (_running_bytes - events.c.size_bytes).label("bytes_before"),
    )
    .join_from(
        _pages,
        deliveries,
        (deliveries.c.mailbox_id == _pages.c.mailbox_id)
        & deliveries.c.id.between(_pages.c.low, _pages.c.high),
    )
    .join(events, events.c.uid == deliveries.c.uid)
    .subquery()
)
_EVENTS = (
    sa.select(*_candidates.c[:-1])
    .where(_candidates.c.bytes_before < sa.bindparam("page_bytes"))
    .order_by(_candidates.c.place, _candidates.c.id)
)


def check(read: pb.MailboxRead) -> Read:
    limit = fields.page_size(read.limit)
    return Read(fields.mailbox_id(read.mailbox_id, "mailbox_id"), cursors.parse(read.cursor), limit)


def read(conn: sa.Connection, reads: list[Read]) -> list[pb.ReadResult | Refusal]:
    """Needs a snapshot, so that retention cannot come between the two statements."""
    asked = [(n, r.mailbox_id, r.cursor.event_id if r.cursor else 0) for n, r in enumerate(reads)]
    results: dict[int, pb.ReadResult] = {}
    pages = []
    for place, uid_at_cursor, *bounds in conn.execute(_SPANS, {"reads": asked}).all():
        span = Span(*bounds)
        start = cursors.locate(reads[place].cursor, span, uid_at_cursor)
        cursor = cursors.write(span.mailbox_uid, start.event_id, start.uid)
        results[place] = pb.ReadResult(cursor=cursor, gap=start.gap)
        if start.event_id < span.last_id:
            pages.append(_Page(results[place], reads[place], span, start.event_id))
    if pages:
        _fill(conn, pages)
    return [results.get(n) or directory.not_found(r.mailbox_id) for n, r in enumerate(reads)]


def _fill(conn: sa.Connection, pages: list[_Page]) -> None:
    most = _BATCH_EVENTS // len(pages)
    parameters = {
        "pages": [
            (n, page.read.mailbox_id, page.after_id + 1, page.after_id + min(page.read.limit, most))
            for n, page in enumerate(pages)
        ],
        "page_bytes": min(PAGE_BYTES, _BATCH_BYTES // len(pages)),
    }
    for row in conn.execute(_EVENTS, parameters).all():
        place, event_id, version, uid, time_us, kind, subject, source, authority, hint, data = row
        pages[place].result.events.add(
            id=event_id,
            uid=uid,
            type=kind,
            time={"seconds": time_us // SECOND_US, "nanos": time_us % SECOND_US * 1000},
            subject=subject,
            source=source,
            authority=authority,
            data_json=data,
            hint=hint,
            item_version=version,
        )
    for result, _, span, _ in pages:
        last = result.events[-1]
        result.cursor = cursors.write(span.mailbox_uid, last.id, last.uid)
        result.has_more = last.id < span.last_id
