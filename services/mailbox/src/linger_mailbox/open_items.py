"""Open items: storing their changes, and listing them for `cruise`."""

from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from linger.events.v1.item_pb2 import WAITING_ON_AGENT
from linger.mailbox.v1 import mailbox_pb2 as pb
from linger_mailbox import cursors, directory
from linger_mailbox.drafts import Draft, ItemChange
from linger_mailbox.tables import items, mailboxes
from linger_runtime.clock import maybe_timestamp, timestamp
from linger_runtime.dialects import KEY, insert_from, rows
from linger_runtime.refusals import Refusal

_insert = insert_from(items)
_new = _insert.excluded
_SAVE = _insert.on_conflict_do_update(
    index_elements=items.primary_key,
    where=_new.version > items.c.version,
    set_={column.name: _new[column.name] for column in items.c if not column.primary_key}
    | {
        # Otherwise each update would move "halfway there" closer to the deadline.
        "warn_us": sa.case(
            (
                (_new.due_us == items.c.due_us) & _new.warn_us.is_not(None),
                sa.func.coalesce(items.c.warn_us, _new.warn_us),
            ),
            else_=_new.warn_us,
        )
    },
)
_ids = sa.select(rows("ids", id=KEY))
_ENDS = sa.select(*mailboxes.c["id", "uid", "last_id", "last_uid"]).where(mailboxes.c.id.in_(_ids))
_OPEN = (
    sa.select(items)
    # Not "close_us IS NULL", which would tempt a planner to use that column's index.
    .where(items.c.mailbox_id.in_(_ids), items.c.state != "")
    .order_by(items.c.due_us.nulls_last(), items.c.subject)
)


def warning_time_us(due_us: int, now_us: int, poll_interval_us: int) -> int:
    # Two intervals leave room for one skipped poll. A shorter task would be warned as it starts.
    return max(due_us - 2 * poll_interval_us, (now_us + due_us) // 2)


def save(
    conn: sa.Connection,
    drafts: Iterable[Draft],
    kinds: Mapping[str, int],
    now_us: int,
    poll_interval_us: int,
) -> None:
    # One statement cannot change a row twice, so only each item's highest version goes in.
    newest: dict[tuple[str, str], ItemChange] = {}
    for draft in drafts:
        for mailbox_id, change in draft.items.items():
            known = newest.setdefault((mailbox_id, draft.subject), change)
            if change.version > known.version:
                newest[mailbox_id, draft.subject] = change

    values = []
    for (mailbox_id, subject), (version, closed, state, party, title, due_us) in newest.items():
        warn_us = None
        is_agents = kinds[mailbox_id] == pb.MAILBOX_KIND_AGENT
        if due_us is not None and is_agents and party == WAITING_ON_AGENT:
            warn_us = warning_time_us(due_us, now_us, poll_interval_us)
        times = (due_us, warn_us, now_us, now_us if closed else None)
        values.append((mailbox_id, subject, version, state, party, title, *times))
    if values:
        conn.execute(_SAVE, {"rows": values})


def cruise(conn: sa.Connection, mailbox_ids: list[str]) -> list[pb.CruiseResult | Refusal]:
    """Needs a snapshot, so that the cursor and the items are of the same instant."""
    ids = {"ids": [(mailbox_id,) for mailbox_id in mailbox_ids]}
    results = {
        mailbox_id: pb.CruiseResult(cursor=cursors.write(uid, last_id, last_uid))
        for mailbox_id, uid, last_id, last_uid in conn.execute(_ENDS, ids)
    }
    for item in conn.execute(_OPEN, ids):
        results[item.mailbox_id].items.add(
            subject=item.subject,
            version=item.version,
            state=item.state,
            waiting_on=item.waiting_on,
            due_time=maybe_timestamp(item.due_us),
            title=item.title,
            update_time=timestamp(item.update_us),
        )
    return [
        results.get(mailbox_id) or directory.not_found(mailbox_id) for mailbox_id in mailbox_ids
    ]
