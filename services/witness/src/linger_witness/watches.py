"""What agents and checks share: a row with a due time, a history, and notices to an owner."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeVar

import sqlalchemy as sa
from google.protobuf.message import Message

from linger.events.v1.item_pb2 import WAITING_ON_AGENT, WAITING_ON_OWNER
from linger.mailbox.v1.mailbox_pb2 import ItemUpdate, Publication
from linger.witness.v1.witness_pb2 import Period
from linger_api.mailbox import publication
from linger_runtime import outbox
from linger_runtime.clock import next_version, timestamp
from linger_runtime.dialects import KEY, rows, upsert_from
from linger_runtime.records import Record, Records
from linger_witness import timeline
from linger_witness.tables import changes
from linger_witness.timeline import Timeline

HISTORY_LENGTH = 100

_SAVE_CHANGES = upsert_from(changes)
_CHANGES = (
    sa.select(*changes.c["subject", "time_us", "up"])
    .where(changes.c.subject.in_(sa.select(rows("subjects", subject=KEY))))
    .order_by(changes.c.number)
)


class Watch(Record):
    KIND: ClassVar[str]

    id: str
    owner_id: str = ""
    name: str = ""
    due_us: int | None = None
    down_us: int | None = None
    version: int = 0
    changes: int = 0

    @property
    def subject(self) -> str:
        return f"{self.KIND}/{self.id}"

    def concern_us(self) -> int | None:
        """The time before which no outage can bear on its deadline. None if it has none."""
        return None


W = TypeVar("W", bound=Watch)


class Journal:
    """What becomes of some watches at one moment. It is saved with them, or not at all."""

    def __init__(self, now_us: int) -> None:
        self.now_us = now_us
        self._changes: dict[tuple[str, int], tuple[int, int, bool | None]] = {}
        self._notices: list[tuple[str, Publication]] = []

    def note(self, watch: Watch, up: bool | None, time_us: int) -> None:
        """Add to its history. `up` is None when the watching ends."""
        watch.changes += 1
        self._changes[watch.subject, watch.changes % HISTORY_LENGTH] = (watch.changes, time_us, up)

    def open(self, watch: Watch, notice: Message | None, state: str, *, urgent: bool) -> None:
        party = WAITING_ON_OWNER if urgent else WAITING_ON_AGENT
        self._announce(watch, notice, ItemUpdate(state=state, waiting_on=party, title=watch.name))

    def close(self, watch: Watch, notice: Message | None) -> None:
        self._announce(watch, notice, ItemUpdate(closed=True))

    def save(self, conn: sa.Connection) -> None:
        if self._changes:
            values = [(*place, *change) for place, change in self._changes.items()]
            conn.execute(_SAVE_CHANGES, {"rows": values})
        outbox.add(conn, self._notices, self.now_us)

    def _announce(self, watch: Watch, notice: Message | None, item: ItemUpdate) -> None:
        item.version = watch.version = next_version(watch.version, self.now_us)
        item.mailbox_id = watch.owner_id
        subject, key = watch.subject, f"{watch.subject}/{watch.version}"
        to = [item.mailbox_id] if notice else []
        letter = publication("witness", notice, key=key, subject=subject, to=to, items=[item])
        self._notices.append((subject, letter))


class Watches(Records[W]):
    """One table of them."""

    def __init__(self, table: sa.Table, record: type[W]) -> None:
        super().__init__(table, record)
        self._due = (
            sa.select(table)
            .where(table.c.due_us <= sa.bindparam("through_us"))
            .order_by(table.c.due_us)
            .limit(sa.bindparam("limit"))
        )

    def due(self, conn: sa.Connection, through_us: int, limit: int) -> list[W]:
        return self.select(conn, self._due, through_us=through_us, limit=limit)

    def commit(self, conn: sa.Connection, locked: Sequence[W], journal: Journal) -> None:
        self.save(conn, locked)
        journal.save(conn)


def timeline_for(
    conn: sa.Connection, watches: Iterable[Watch], through_us: int | None = None
) -> Timeline:
    through_us = timeline.through(conn) if through_us is None else through_us
    concerns = (time_us for watch in watches if (time_us := watch.concern_us()) is not None)
    return timeline.load(conn, through_us, min(concerns, default=through_us))


def histories(
    conn: sa.Connection, unsaved: dict[str, list[tuple[int, bool | None]]]
) -> dict[str, list[Period]]:
    """By subject. `unsaved` gives each subject's changes that the sweeper has yet to note."""
    found: dict[str, list[tuple[int, bool | None]]] = {subject: [] for subject in unsaved}
    if unsaved:
        for subject, time_us, up in conn.execute(_CHANGES, {"subjects": [(s,) for s in unsaved]}):
            found[subject].append((time_us, up))
    return {subject: _periods(found[subject] + latest) for subject, latest in unsaved.items()}


def _periods(history: list[tuple[int, bool | None]]) -> list[Period]:
    ends = [*(timestamp(time_us) for time_us, _ in history[1:]), None]
    return [
        Period(up=up, start_time=timestamp(start_us), end_time=end)
        for (start_us, up), end in zip(history, ends, strict=False)
        if up is not None
    ]


def forget_history(conn: sa.Connection, watch: Watch) -> None:
    conn.execute(sa.delete(changes).where(changes.c.subject == watch.subject))
