"""Create the mailbox's tables."""

import sqlalchemy as sa
from alembic import op

from linger_runtime.dialects import KEY

revision = "mailbox_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "mailboxes",
        sa.Column("id", KEY),
        sa.Column("kind", sa.SmallInteger, nullable=False),
        sa.Column("uid", sa.Text, nullable=False),
        sa.Column("last_id", sa.BigInteger, nullable=False),
        sa.Column("last_uid", sa.Text, nullable=False),
        sa.Column("expired_id", sa.BigInteger, nullable=False),
        sa.Column("expired_uid", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="mailboxes_pk"),
        # Room for each row's next version, so that counting an event touches no index.
        postgresql_with={"fillfactor": 45},
    )
    op.create_table(
        "interests",
        sa.Column("mailbox_id", KEY),
        sa.Column("skill", KEY),
        sa.Column("min_price_minor", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("mailbox_id", "skill", name="interests_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("interests_by_skill", "interests", ["skill", "min_price_minor", "mailbox_id"])
    op.create_table(
        "events",
        sa.Column("uid", KEY),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("authority", sa.SmallInteger, nullable=False),
        sa.Column("hint", sa.Text, nullable=False),
        sa.Column("size_bytes", sa.Integer, nullable=False),
        sa.Column("data_json", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("uid", name="events_pk"),
    )
    op.create_index("events_by_time", "events", ["time_us"])
    op.create_table(
        "deliveries",
        sa.Column("mailbox_id", KEY),
        sa.Column("id", sa.BigInteger),
        sa.Column("uid", KEY, nullable=False),
        sa.Column("item_version", sa.BigInteger, nullable=False),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("mailbox_id", "id", name="deliveries_pk"),
    )
    op.create_index("deliveries_by_time", "deliveries", ["time_us"])
    op.create_table(
        "receipts",
        sa.Column("source", KEY),
        sa.Column("key", KEY),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("uid", sa.Text, nullable=False),
        sa.Column("recipients", sa.Integer, nullable=False),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("source", "key", name="receipts_pk"),
    )
    op.create_index("receipts_by_time", "receipts", ["time_us"])
    op.create_table(
        "items",
        sa.Column("mailbox_id", KEY),
        sa.Column("subject", KEY),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("waiting_on", sa.SmallInteger, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("due_us", sa.BigInteger),
        sa.Column("warn_us", sa.BigInteger),
        sa.Column("update_us", sa.BigInteger, nullable=False),
        sa.Column("close_us", sa.BigInteger),
        sa.PrimaryKeyConstraint("mailbox_id", "subject", name="items_pk"),
    )
    op.create_index("items_by_warning", "items", ["warn_us"])
    op.create_index("items_by_closing", "items", ["close_us"])
