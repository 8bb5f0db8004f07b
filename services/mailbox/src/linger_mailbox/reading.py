"""Reads a batch of mailboxes by cursor. An idle batch costs one statement."""

from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from linger.events.v1.event_pb2 import Event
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
_SMALL_BYTES = 2048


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
# Large data is left out at first, until it is known how much of it fits its page.
_EVENTS = (
    sa.select(
        _pages.c.place,
        *deliveries.c["id", "item_version"],
        *events.c["uid", "time_us", "type", "subject", "source", "authority", "hint", "size_bytes"],
        sa.case((events.c.size_bytes <= sa.bindparam("small_bytes"), events.c.data_json)),
    )
    .join_from(
        _pages,
        deliveries,
        (deliveries.c.mailbox_id == _pages.c.mailbox_id)
        & deliveries.c.id.between(_pages.c.low, _pages.c.high),
    )
    .join(events, events.c.uid == deliveries.c.uid)
)
_DATA = sa.select(*events.c["uid", "data_json"]).where(
    events.c.uid.in_(sa.select(rows("uids", uid=KEY)))
)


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
    if pages:
        _fill(conn, pages)
    return [results.get(n) or directory.not_found(r.mailbox_id) for n, r in enumerate(reads)]


def _fill(conn: sa.Connection, pages: list[_Page]) -> None:
    wanted = [page.ids[: min(page.read.limit, _BATCH_EVENTS // len(pages))] for page in pages]
    parameters = {
        "pages": [
            (n, pages[n].read.mailbox_id, *sorted((ids[0], ids[-1])))
            for n, ids in enumerate(wanted)
        ],
        "small_bytes": min(_SMALL_BYTES, _BATCH_BYTES // sum(map(len, wanted))),
    }
    found: list[list[Any]] = [[] for _ in pages]
    for row in conn.execute(_EVENTS, parameters).all():
        found[row[0]].append(row)

    page_bytes, lacking = min(PAGE_BYTES, _BATCH_BYTES // len(pages)), []
    for (result, asked, span, ids), own in zip(pages, found, strict=True):
        own.sort(key=itemgetter(1), reverse=ids.step < 0)
        lacking += _add_events(result, own, page_bytes)
        last = result.events[-1]
        result.has_more = last.id != ids[-1]
        if asked.before_id is None:
            result.cursor = cursors.write(span.mailbox_uid, last.id, last.uid)
    if lacking:
        data: dict[str, str] = dict(
            conn.execute(_DATA, {"uids": [(event.uid,) for event in lacking]}).all()
        )
        for event in lacking:
            event.data_json = data[event.uid]


def _add_events(result: pb.ReadResult, found: list[Any], room_bytes: int) -> list[Event]:
    """Returns those whose data is still to be fetched."""
    lacking, add = [], result.events.add
    for (
        _,
        event_id,
        version,
        uid,
        time_us,
        kind,
        subject,
        source,
        authority,
        hint,
        size,
        data,
    ) in found:
        # Field by field, which is twice as fast as passing them to `add`.
        event = add()
        event.id, event.uid, event.type, event.source = event_id, uid, kind, source
        event.subject, event.authority = subject, authority
        time = event.time
        time.seconds, time.nanos = time_us // SECOND_US, time_us % SECOND_US * 1000
        if hint or version:
            event.hint, event.item_version = hint, version
        if data is None:
            lacking.append(event)
        else:
            event.data_json = data
        if (room_bytes := room_bytes - size) <= 0:
            break
    return lacking
