"""Create the witness's tables."""

import sqlalchemy as sa
from alembic import op

from linger_runtime.dialects import KEY

revision = "witness_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("id", KEY),
        sa.Column("owner_id", KEY, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("due_us", sa.BigInteger),
        sa.Column("down_us", sa.BigInteger),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("changes", sa.BigInteger, nullable=False),
        sa.Column("interval_us", sa.BigInteger),
        sa.Column("active_us", sa.BigInteger),
        sa.Column("quiet_us", sa.BigInteger, nullable=False),
        sa.Column("busy_us", sa.BigInteger, nullable=False),
        sa.Column("silent_us", sa.BigInteger),
        sa.Column("return_us", sa.BigInteger),
        sa.Column("urgent", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="agents_pk"),
        # Every poll writes here. Room on each page lets a row change in place.
        postgresql_with={"fillfactor": 70},
        sqlite_with_rowid=False,
    )
    op.create_index("agents_by_due", "agents", ["due_us"])
    op.create_table(
        "workloads",
        sa.Column("id", KEY),
        sa.Column("owner_id", KEY, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("due_us", sa.BigInteger),
        sa.Column("down_us", sa.BigInteger),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("changes", sa.BigInteger, nullable=False),
        sa.Column("report", sa.Text, nullable=False),
        sa.Column("patience_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="workloads_pk"),
    )
    op.create_index("workloads_by_due", "workloads", ["due_us"])
    op.create_table(
        "checks",
        sa.Column("id", KEY),
        sa.Column("owner_id", KEY, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("due_us", sa.BigInteger),
        sa.Column("down_us", sa.BigInteger),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("changes", sa.BigInteger, nullable=False),
        sa.Column("creator_id", KEY, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("ping_uuid", KEY, nullable=False),
        sa.Column("period_us", sa.BigInteger),
        sa.Column("cron", sa.Text),
        sa.Column("time_zone", sa.Text),
        sa.Column("grace_us", sa.BigInteger, nullable=False),
        sa.Column("from_us", sa.BigInteger),
        sa.Column("ping_us", sa.BigInteger),
        sa.Column("start_us", sa.BigInteger),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("pings", sa.BigInteger, nullable=False),
        sa.Column("full_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="checks_pk"),
    )
    op.create_index("checks_by_due", "checks", ["due_us"])
    op.create_index("checks_by_owner", "checks", ["owner_id", "id"])
    op.create_index("checks_by_uuid", "checks", ["ping_uuid"], unique=True)
    op.create_table(
        "changes",
        sa.Column("subject", KEY),
        sa.Column("slot", sa.Integer),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.Column("up", sa.Boolean),
        sa.PrimaryKeyConstraint("subject", "slot", name="changes_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pings",
        sa.Column("check_id", KEY),
        sa.Column("slot", sa.Integer),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("check_id", "slot", name="pings_pk"),
    )
    op.create_table(
        "witnessed",
        sa.Column("id", sa.Integer, autoincrement=False),
        sa.Column("through_us", sa.BigInteger, nullable=False),
        sa.Column("shedding_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="witnessed_pk"),
    )
    op.create_table(
        "outages",
        sa.Column("end_us", sa.BigInteger, autoincrement=False),
        sa.Column("start_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("end_us", name="outages_pk"),
    )
