"""Messages for other services, committed with the change that causes them.

Each is sent until it is taken or refused for good, so it may arrive twice: receivers are
idempotent. Only the oldest message of a subject is ever sent, which keeps each subject in order.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, TypeVar

import sqlalchemy as sa
import structlog
from google.protobuf.message import Message
from opentelemetry.trace import SpanKind

from linger_runtime import tracing
from linger_runtime.chores import Chore
from linger_runtime.clock import DAY_US, SECOND_US, lag_s
from linger_runtime.database import Database
from linger_runtime.dialects import KEY, SERIAL, rows
from linger_runtime.refusals import Reason, Refusal

log = structlog.get_logger()

M = TypeVar("M", bound=Message)

MIGRATIONS = Path(__file__).parent / "migrations" / "outbox"

BATCH = 1000
# While one replica sends a message, the others leave it alone for this long.
_LEASE_US = 15 * SECOND_US
_MAX_PAUSE_US = 5 * SECOND_US

metadata = sa.MetaData()
outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", SERIAL),
    sa.Column("subject", KEY, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),  # The full name of the payload's message.
    sa.Column("payload", sa.Text, nullable=False),  # In base64.
    sa.Column("create_us", sa.BigInteger, nullable=False),
    sa.Column("due_us", sa.BigInteger),  # NULL once parked: refused for good, and kept to be seen.
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("last_error", sa.Text),
    sa.Column("traceparent", sa.Text),  # Of the request that queued it, if that was traced.
    sa.PrimaryKeyConstraint("id", name="outbox_pk"),
    sa.Index("outbox_by_subject", "subject", "id"),
    sa.Index("outbox_by_due", "due_us"),
)


class _Entry(NamedTuple):
    id: int
    subject: str
    kind: str
    payload: str
    create_us: int
    attempts: int
    traceparent: str | None


_Failure = tuple[int, int | None, str]  # The id, when to try again, and the cause.

_now = sa.bindparam("now_us", type_=sa.BigInteger)
_ADD = sa.insert(outbox).from_select(
    ["subject", "kind", "payload", "create_us", "due_us", "attempts", "traceparent"],
    sa.select(
        rows("messages", subject=KEY, kind=sa.Text, payload=sa.Text),
        _now,
        _now,
        sa.literal(0),
        sa.cast(sa.bindparam("parent"), sa.Text),
    ),
)
_earlier = outbox.alias("earlier")
_FIRST_IN_LINE = sa.select(*(outbox.c[name] for name in _Entry._fields)).where(
    outbox.c.due_us.is_not(None),
    ~sa.exists().where(
        _earlier.c.subject == outbox.c.subject,
        _earlier.c.id < outbox.c.id,
        _earlier.c.due_us.is_not(None),
    ),
)
_FIRST_OF_SUBJECTS = _FIRST_IN_LINE.where(
    outbox.c.subject.in_(sa.select(rows("subjects", subject=KEY)))
)
_FIRST_AND_DUE = (
    _FIRST_IN_LINE.where(outbox.c.due_us <= _now)
    .order_by(outbox.c.due_us)
    .limit(BATCH)
    .with_for_update(skip_locked=True, of=outbox)
)
_listed = outbox.c.id.in_(sa.select(rows("ids", id=sa.BigInteger)))
_LEASE = sa.update(outbox).where(_listed).values(due_us=sa.bindparam("until_us"))
_DELETE = sa.delete(outbox).where(_listed)
_failures = rows("failures", id=sa.BigInteger, due_us=sa.BigInteger, error=sa.Text)
_POSTPONE = (
    sa.update(outbox)
    .where(outbox.c.id == _failures.c.id)
    .values(due_us=_failures.c.due_us, last_error=_failures.c.error, attempts=outbox.c.attempts + 1)
)


def add(conn: sa.Connection, messages: Iterable[tuple[str, Message]], now_us: int) -> None:
    """Queue (subject, message) pairs. Hold each subject's lock, so that ids follow commit order."""
    values = [(subject, m.DESCRIPTOR.full_name, m.SerializeToString()) for subject, m in messages]
    if values:
        conn.execute(_ADD, {"messages": values, "now_us": now_us, "parent": tracing.traceparent()})


def outbox_figures(conn: sa.Connection, now_us: int) -> dict[str, float]:
    unsent = sa.select(outbox.c.create_us).where(outbox.c.due_us.is_not(None))
    parked = sa.select(sa.func.count()).where(outbox.c.due_us.is_(None))
    return {
        "outbox_age_seconds": lag_s(conn.scalar(unsent.order_by(outbox.c.id).limit(1)), now_us),
        "outbox_parked": conn.execute(parked).scalar_one(),
    }


class Outbox:
    """Sends what `add` queued."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._senders: dict[str, Callable[[bytes], Awaitable[object]]] = {}
        self.chore = Chore("outbox", self.run_once, every_s=0.5)

    def route(self, kind: type[M], send: Callable[[M], Awaitable[object]]) -> None:
        """`send` is called for many messages at once, and is expected to batch them."""
        self._senders[kind.DESCRIPTOR.full_name] = lambda payload: send(kind.FromString(payload))

    async def send_now(self, subjects: Collection[str]) -> None:
        """Try these subjects at once. Whatever fails is left to the chore."""
        while subjects:
            # Leases are ignored: sending twice is harmless, and returning early would not be.
            subjects = await self._send(await self._database.read(_first_of, subjects))

    async def run_once(self) -> int:
        entries = await self._database.write(_lease_due, self._database.clock.now_us())
        return len(await self._send(entries))

    async def _send(self, entries: Sequence[_Entry]) -> list[str]:
        """Returns the subjects whose next message may now go."""
        if not entries:
            return []
        errors = await asyncio.gather(*map(self._try, entries))
        now_us = self._database.clock.now_us()
        sent, cleared = [], []
        failures: list[_Failure] = []
        for entry, error in zip(entries, errors, strict=True):
            if error is None:
                sent.append((entry.id,))
            elif _is_final(error, now_us - entry.create_us):
                log.error("outbox message parked", subject=entry.subject, cause=str(error))
                failures.append((entry.id, None, str(error)))
            else:
                pause_us = min(_MAX_PAUSE_US, SECOND_US // 4 * 2 ** min(entry.attempts, 10))
                failures.append((entry.id, now_us + pause_us, str(error)))
                continue
            cleared.append(entry.subject)
        await self._database.write(_settle, sent, failures)
        return cleared

    async def _try(self, entry: _Entry) -> Refusal | None:
        if entry.kind not in self._senders:  # A newer replica wrote it, and will send it.
            return Refusal(Reason.UNAVAILABLE, f"This replica cannot send {entry.kind}.")
        name, parent = f"outbox {entry.kind.rpartition('.')[2]}", entry.traceparent
        try:
            with tracing.span_from(parent, name, SpanKind.PRODUCER) if parent else nullcontext():
                await self._senders[entry.kind](base64.b64decode(entry.payload))
        except Refusal as refusal:
            return refusal
        return None


def _is_final(refusal: Refusal, age_us: int) -> bool:
    if refusal.reason == Reason.MAILBOX_NOT_FOUND:
        return age_us > DAY_US  # Its making may be waiting in the gate's outbox.
    return refusal.final


def _first_of(conn: sa.Connection, subjects: Collection[str]) -> list[_Entry]:
    found = conn.execute(_FIRST_OF_SUBJECTS, {"subjects": [(subject,) for subject in subjects]})
    return [_Entry(*row) for row in found]


def _lease_due(conn: sa.Connection, now_us: int) -> list[_Entry]:
    entries = [_Entry(*row) for row in conn.execute(_FIRST_AND_DUE, {"now_us": now_us})]
    if entries:
        conn.execute(_LEASE, {"ids": [(e.id,) for e in entries], "until_us": now_us + _LEASE_US})
    return entries


def _settle(conn: sa.Connection, sent: list[tuple[int]], failures: list[_Failure]) -> None:
    if sent:
        conn.execute(_DELETE, {"ids": sent})
    if failures:
        conn.execute(_POSTPONE, {"failures": failures})
