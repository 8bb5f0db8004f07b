"""Stores a batch of pings, each with what it does to its check."""

import uuid

import sqlalchemy as sa

from linger.witness.v1 import witness_pb2 as pb
from linger_api.witness import MAX_PING_BODY_BYTES
from linger_runtime.clock import Clock, timestamp
from linger_runtime.dialects import KEY, rows, upsert_from
from linger_runtime.fields import invalid
from linger_runtime.rates import Rate
from linger_runtime.records import unpack
from linger_runtime.refusals import Reason, Refusal
from linger_witness import check_rules, tables
from linger_witness.checks import CHECKS
from linger_witness.watches import Journal

KEPT = 20

_LOCK = (
    sa.select(tables.checks)
    .where(tables.checks.c.ping_uuid.in_(sa.select(rows("uuids", uuid=KEY))))
    .order_by(tables.checks.c.id)
    .with_for_update(key_share=True)
)
_SAVE = upsert_from(tables.pings)
_UNKNOWN = Refusal(Reason.NOT_FOUND, "No check has this ping URL.")


def check(ping: pb.Ping) -> pb.Ping:
    if not ping.kind or ping.kind not in pb.PingKind.values():
        raise invalid("kind is required.")
    try:
        ping.ping_uuid = str(uuid.UUID(ping.ping_uuid))
    except ValueError:
        raise Refusal(_UNKNOWN.reason, _UNKNOWN.detail) from None
    try:
        ping.run_id = ping.run_id and str(uuid.UUID(ping.run_id))
    except ValueError:
        raise invalid("run_id must be a UUID.") from None
    return ping


def store(
    conn: sa.Connection, pings: list[pb.Ping], rate: Rate, clock: Clock
) -> list[pb.PingResult | Refusal]:
    locked = CHECKS.select(conn, _LOCK, uuids=[(ping.ping_uuid,) for ping in pings])
    by_uuid, journal = {each.ping_uuid: each for each in locked}, Journal(clock.now_us())
    results: list[pb.PingResult | Refusal] = []
    kept = {}
    for ping in pings:
        target = by_uuid.get(ping.ping_uuid)
        if target is None:
            results.append(_UNKNOWN)
        elif isinstance(charged := rate.charge(target.full_us, journal.now_us), Refusal):
            results.append(charged)
        else:
            target.full_us = charged
            target.pings += 1
            check_rules.take_ping(target, ping.kind, ping.run_id, journal)
            kept[target.id, target.pings % KEPT] = (target.pings, _record(ping, journal.now_us))
            results.append(pb.PingResult())
    if kept:
        CHECKS.commit(conn, locked, journal)
        conn.execute(_SAVE, {"rows": [(*place, *ping) for place, ping in kept.items()]})
    return results


def latest(conn: sa.Connection, check_id: str) -> list[pb.PingRecord]:
    c = tables.pings.c
    query = sa.select(c.record).where(c.check_id == check_id).order_by(c.number.desc())
    return [unpack(text, pb.PingRecord) for text in conn.scalars(query)]


def _record(ping: pb.Ping, now_us: int) -> bytes:
    return pb.PingRecord(
        kind=ping.kind,
        time=timestamp(now_us),
        exit_status=ping.exit_status if ping.HasField("exit_status") else None,
        run_id=ping.run_id,
        body=ping.body[:MAX_PING_BODY_BYTES],
    ).SerializeToString()
