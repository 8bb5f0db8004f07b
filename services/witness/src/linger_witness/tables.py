"""The witness's schema, beside the outbox."""

from typing import Any

import sqlalchemy as sa

from linger_runtime.dialects import KEY

metadata = sa.MetaData()


def _watch_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", KEY),
        sa.Column("owner_id", KEY, nullable=False),  # Empty for an agent that never declared.
        sa.Column("name", sa.Text, nullable=False),
        # When the sweeper is to look next: never after the deadline, and often before it.
        sa.Column("due_us", sa.BigInteger),
        sa.Column("down_us", sa.BigInteger),  # Set from its notice until its return.
        sa.Column("version", sa.BigInteger, nullable=False),  # Of its item in the owner's mailbox.
        sa.Column("changes", sa.BigInteger, nullable=False),  # How many its history has had.
    ]


agents = sa.Table(
    "agents",
    metadata,
    *_watch_columns(),
    sa.Column("interval_us", sa.BigInteger),  # NULL while autopilot is off.
    sa.Column("active_us", sa.BigInteger),  # Its last heartbeat.
    sa.Column("quiet_us", sa.BigInteger, nullable=False),  # From when silence is counted.
    sa.Column("busy_us", sa.BigInteger, nullable=False),  # Or from this, if it is later.
    sa.Column("silent_us", sa.BigInteger),  # When the silence that was reported began.
    sa.Column("return_us", sa.BigInteger),  # When that silence ended, until that is reported too.
    sa.Column("urgent", sa.Boolean, nullable=False),  # Whether its notice asks for action.
    sa.PrimaryKeyConstraint("id", name="agents_pk"),
    sa.Index("agents_by_due", "due_us"),
)

# Apart from `agents`, so that heartbeats do not rewrite it. Lock agents first.
workloads = sa.Table(
    "workloads",
    metadata,
    *_watch_columns(),
    sa.Column("report", sa.Text, nullable=False),  # A Workload, in base64.
    sa.Column("patience_us", sa.BigInteger, nullable=False),  # How long its mail may wait.
    sa.PrimaryKeyConstraint("id", name="workloads_pk"),
    sa.Index("workloads_by_due", "due_us"),
)

checks = sa.Table(
    "checks",
    metadata,
    *_watch_columns(),
    sa.Column("creator_id", KEY, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),  # Of its creation, to recognize a repeat.
    sa.Column("ping_uuid", KEY, nullable=False),  # Not hashed: the owner must be able to see it.
    sa.Column("period_us", sa.BigInteger),
    sa.Column("cron", sa.Text),
    sa.Column("time_zone", sa.Text),
    sa.Column("grace_us", sa.BigInteger, nullable=False),
    sa.Column("from_us", sa.BigInteger),  # The first slot after this is awaited. NULL if paused.
    sa.Column("ping_us", sa.BigInteger),  # Its last success or failure.
    sa.Column("start_us", sa.BigInteger),  # Of a run that has not ended.
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("pings", sa.BigInteger, nullable=False),  # How many it has had.
    sa.Column("full_us", sa.BigInteger, nullable=False),  # When its quota will be whole again.
    sa.PrimaryKeyConstraint("id", name="checks_pk"),
    sa.Index("checks_by_due", "due_us"),
    sa.Index("checks_by_uuid", "ping_uuid", unique=True),
    sa.Index("checks_by_owner", "owner_id", "id"),
)

# These two are rings: a new row takes the slot of the oldest, so nothing needs trimming.
changes = sa.Table(
    "changes",
    metadata,
    sa.Column("subject", KEY),
    sa.Column("slot", sa.Integer),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("time_us", sa.BigInteger, nullable=False),
    sa.Column("up", sa.Boolean),  # NULL when the watching ended.
    sa.PrimaryKeyConstraint("subject", "slot", name="changes_pk"),
)

pings = sa.Table(
    "pings",
    metadata,
    sa.Column("check_id", KEY),
    sa.Column("slot", sa.Integer),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("record", sa.Text, nullable=False),  # A PingRecord, in base64.
    sa.PrimaryKeyConstraint("check_id", "slot", name="pings_pk"),
)

# One row. All time up to `through_us` is accounted for: it was witnessed, or it is in an outage.
witnessed = sa.Table(
    "witnessed",
    metadata,
    sa.Column("id", sa.Integer, autoincrement=False),
    sa.Column("through_us", sa.BigInteger, nullable=False),
    sa.Column("shedding_us", sa.BigInteger, nullable=False),  # Until when polls count as shed.
    sa.PrimaryKeyConstraint("id", name="witnessed_pk"),
)

outages = sa.Table(
    "outages",
    metadata,
    sa.Column("end_us", sa.BigInteger, autoincrement=False),
    sa.Column("start_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("end_us", name="outages_pk"),
)
