"""The chore that warns agents of deadlines."""

import hashlib
from collections.abc import Collection

import sqlalchemy as sa

from linger.events.v1.tasks_pb2 import TaskDeadlineWarning
from linger.mailbox.v1.mailbox_pb2 import Publication
from linger_api.mailbox import publication
from linger_mailbox import directory
from linger_mailbox.publisher import Publisher
from linger_mailbox.tables import items
from linger_runtime.clock import timestamp
from linger_runtime.database import Database
from linger_runtime.dialects import KEY, rows

BATCH = 500

_is_due = items.c.warn_us <= sa.bindparam("now_us")
_DUE = sa.select(*items.primary_key).where(_is_due).order_by(items.c.warn_us).limit(BATCH)
_CLAIM = (
    sa.update(items)
    .where(sa.tuple_(*items.primary_key).in_(sa.select(rows("due", id=KEY, subject=KEY))), _is_due)
    .values(warn_us=None)
    .returning(*items.c["mailbox_id", "subject", "state", "title", "due_us"])
)


class Deadlines:
    def __init__(self, database: Database, publisher: Publisher) -> None:
        self._database = database
        self._publisher = publisher

    async def run_once(self) -> int:
        due, moved = await self._database.write(self._warn)
        self._publisher.announce(moved)
        return due

    def _warn(self, conn: sa.Connection) -> tuple[int, Collection[str]]:
        now_us = self._database.clock.now_us()
        due = [tuple(row) for row in conn.execute(_DUE, {"now_us": now_us})]
        if not due:
            return 0, ()
        # Under these locks an item cannot close, nor another replica warn of it.
        directory.lock(conn, {mailbox_id for mailbox_id, _ in due})
        claimed = conn.execute(_CLAIM, {"due": due, "now_us": now_us}).all()
        warnings = [self._publisher.check(_warning(*item)) for item in claimed]
        return len(due), self._publisher.store(conn, warnings).moved


def _warning(mailbox_id: str, subject: str, state: str, title: str, due_us: int) -> Publication:
    data = TaskDeadlineWarning(
        task_id=subject.removeprefix("task/") if subject.startswith("task/") else "",
        title=title,
        state=state,
        due_time=timestamp(due_us),
    )
    # The key is what makes it one warning per due time, however often the item changes.
    key = hashlib.sha256(f"{mailbox_id} {subject} {due_us}".encode()).hexdigest()
    return publication("mailbox", data, key=key, subject=subject, to=[mailbox_id])
