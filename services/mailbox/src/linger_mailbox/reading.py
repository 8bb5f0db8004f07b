"""Reads a batch of mailboxes by cursor. An idle batch costs one statement."""

from typing import Any, NamedTuple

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
    before_id: int | None


class _Page(NamedTuple):
    """A read that has events to fetch."""

    result: pb.ReadResult
    read: Read
    span: Span
    ids: range  # All that it could hold, in its order.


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


def _events_of_pages(*, newest_first: bool) -> sa.Select[*tuple[Any, ...]]:
    order = sa.desc if newest_first else sa.asc
    running_bytes = sa.func.sum(events.c.size_bytes).over(
        partition_by=_pages.c.place, order_by=order(deliveries.c.id)
    )
    candidates = (
        sa.select(
            _pages.c.place,
            *deliveries.c["id", "item_version"],
            *events.c["uid", "time_us", "type", "subject", "source", "authority", "hint"],
            events.c.data_json,
            (running_bytes - events.c.size_bytes).label("bytes_before"),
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
    return (
        sa.select(*candidates.c[:-1])
        .where(candidates.c.bytes_before < sa.bindparam("page_bytes"))
        .order_by(candidates.c.place, order(candidates.c.id))
    )


# By the step of a page's ids.
_EVENTS = {1: _events_of_pages(newest_first=False), -1: _events_of_pages(newest_first=True)}


def check(read: pb.MailboxRead) -> Read:
    before_id = read.before_id if read.HasField("before_id") else None
    if before_id is not None and (read.cursor or before_id < 0):
        raise fields.invalid("before_id may not be negative, or come with a cursor.")
    mailbox_id = fields.mailbox_id(read.mailbox_id, "mailbox_id")
    return Read(mailbox_id, cursors.parse(read.cursor), fields.page_size(read.limit), before_id)


def read(conn: sa.Connection, reads: list[Read]) -> list[pb.ReadResult | Refusal]:
    """Needs a snapshot, so that retention cannot come between the two statements."""
    asked = [(n, r.mailbox_id, r.cursor.event_id if r.cursor else 0) for n, r in enumerate(reads)]
    results: dict[int, pb.ReadResult] = {}
    pages = []
    for place, uid_at_cursor, *bounds in conn.execute(_SPANS, {"reads": asked}).all():
        span = Span(*bounds)
        if (before_id := reads[place].before_id) is None:
            start = cursors.locate(reads[place].cursor, span, uid_at_cursor)
            cursor = cursors.write(span.mailbox_uid, start.event_id, start.uid)
            results[place] = pb.ReadResult(cursor=cursor, gap=start.gap)
            ids = range(start.event_id + 1, span.last_id + 1)
        else:
            results[place] = pb.ReadResult()
            ids = range(min(span.last_id, (before_id or 2**63) - 1), span.expired_id, -1)
        if ids:
            pages.append(_Page(results[place], reads[place], span, ids))
    for step in {page.ids.step for page in pages}:
        _fill(conn, [page for page in pages if page.ids.step == step])
    return [results.get(n) or directory.not_found(r.mailbox_id) for n, r in enumerate(reads)]


def _fill(conn: sa.Connection, pages: list[_Page]) -> None:
    most = _BATCH_EVENTS // len(pages)
    wanted = [page.ids[: min(page.read.limit, most)] for page in pages]
    parameters = {
        "pages": [
            (n, pages[n].read.mailbox_id, *sorted((ids[0], ids[-1])))
            for n, ids in enumerate(wanted)
        ],
        "page_bytes": min(PAGE_BYTES, _BATCH_BYTES // len(pages)),
    }
    for row in conn.execute(_EVENTS[wanted[0].step], parameters).all():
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
    for result, asked, span, ids in pages:
        last = result.events[-1]
        result.has_more = last.id != ids[-1]
        if asked.before_id is None:
            result.cursor = cursors.write(span.mailbox_uid, last.id, last.uid)
