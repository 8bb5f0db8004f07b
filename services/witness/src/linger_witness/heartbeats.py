"""The hot call: stores a gateway's heartbeats, in the transaction that moves witnessed time."""

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from linger.witness.v1.witness_pb2 import ReportRequest
from linger_agent.limits import MAX_BUSY_S
from linger_api.witness import MAX_HEARTBEATS
from linger_runtime import fields
from linger_runtime.clock import SECOND_US, Clock
from linger_runtime.dialects import KEY, greatest, least, rows
from linger_witness import timeline
from linger_witness.tables import agents

_beats = rows("beats", id=KEY, active_us=sa.BigInteger, quiet_us=sa.BigInteger)
_zero = sa.literal_column("0", sa.BigInteger)
_empty = sa.literal_column("''", sa.Text)
_insert = postgresql.insert(agents).from_select(
    ["id", "active_us", "quiet_us", "owner_id", "name", "version", "changes", "busy_us", "urgent"],
    sa.select(_beats, _empty, _empty, _zero, _zero, _zero, sa.false()).where(sa.true()),
)
_new, _old = _insert.excluded, agents.c
_was_reported = _old.down_us.is_not(None)
_BEAT = _insert.on_conflict_do_update(
    index_elements=agents.primary_key,
    set_={
        "active_us": greatest(sa.func.coalesce(_old.active_us, _zero), _new.active_us),
        "quiet_us": _new.quiet_us,
        "return_us": sa.case((_was_reported, sa.func.coalesce(_old.return_us, _new.active_us))),
        # Almost always unchanged, so that a heartbeat touches no index. The sweeper puts it off
        # when it comes, and announces a return.
        "due_us": sa.case(
            (_was_reported, _zero),
            (
                _old.due_us.is_not(None),
                least(_old.due_us, _new.quiet_us + _old.interval_us + _old.interval_us),
            ),
        ),
    },
)


def store(conn: sa.Connection, report: ReportRequest, clock: Clock, gap_us: int) -> int:
    """Returns the time that the gateway's next report can build on."""
    now_us = clock.now_us()
    beats = {
        # Silence starts now rather than then: nobody was listening in between.
        beat.agent_id: (
            beat.agent_id,
            now_us - beat.age_ms * 1000,
            now_us + max(0, min(beat.wait_seconds, MAX_BUSY_S) * SECOND_US - beat.age_ms * 1000),
        )
        for beat in fields.bounded(report.heartbeats, "heartbeats", MAX_HEARTBEATS)
        if fields.is_identifier(beat.agent_id)
    }
    if beats:
        conn.execute(_BEAT, {"beats": sorted(beats.values())})
    since_us = None
    if report.HasField("serving_since_time"):
        since_us = report.serving_since_time.ToMicroseconds()
    testimony = timeline.Testimony(report.serving, since_us, report.shedding)
    timeline.account(conn, testimony, now_us, gap_us)
    return now_us
