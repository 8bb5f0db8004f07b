"""The mailbox's schema. Kinds, authorities and parties hold the numbers of their proto enums."""

import sqlalchemy as sa

from linger_runtime.dialects import KEY

metadata = sa.MetaData()

# The events kept are those with expired_id < id <= last_id. Every writer of a mailbox's events or
# items holds this row's lock, so ids are handed out in commit order.
mailboxes = sa.Table(
    "mailboxes",
    metadata,
    sa.Column("id", KEY),
    sa.Column("kind", sa.SmallInteger, nullable=False),
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("last_id", sa.BigInteger, nullable=False),
    sa.Column("last_uid", sa.Text, nullable=False),
    sa.Column("expired_id", sa.BigInteger, nullable=False),
    sa.Column("expired_uid", sa.Text, nullable=False),
    sa.PrimaryKeyConstraint("id", name="mailboxes_pk"),
)

# An agent's profile, in the form that matching reads: a row per skill, or one for ANY_SKILL.
interests = sa.Table(
    "interests",
    metadata,
    sa.Column("mailbox_id", KEY),
    sa.Column("skill", KEY),
    sa.Column("min_price_minor", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("mailbox_id", "skill", name="interests_pk"),
    sa.Index("interests_by_skill", "skill", "min_price_minor", "mailbox_id"),
)
ANY_SKILL = ""

# The body of an event, stored once however many mailboxes get it.
events = sa.Table(
    "events",
    metadata,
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
    sa.Index("events_by_time", "time_us"),
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("mailbox_id", KEY),
    sa.Column("id", sa.BigInteger),
    sa.Column("uid", KEY, nullable=False),
    sa.Column("item_version", sa.BigInteger, nullable=False),
    sa.Column("time_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("mailbox_id", "id", name="deliveries_pk"),
    sa.Index("deliveries_by_time", "time_us"),
)

# The first answer to each publication.
receipts = sa.Table(
    "receipts",
    metadata,
    sa.Column("source", KEY),
    sa.Column("key", KEY),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("recipients", sa.Integer, nullable=False),
    sa.Column("time_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("source", "key", name="receipts_pk"),
    sa.Index("receipts_by_time", "time_us"),
)

items = sa.Table(
    "items",
    metadata,
    sa.Column("mailbox_id", KEY),
    sa.Column("subject", KEY),
    sa.Column("version", sa.BigInteger, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("waiting_on", sa.SmallInteger, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("due_us", sa.BigInteger),
    sa.Column("warn_us", sa.BigInteger),  # NULL when no warning is to come.
    sa.Column("update_us", sa.BigInteger, nullable=False),
    sa.Column("close_us", sa.BigInteger),  # A closed item stays a while, to outrank late updates.
    sa.PrimaryKeyConstraint("mailbox_id", "subject", name="items_pk"),
    sa.Index("items_by_warning", "warn_us"),
    sa.Index("items_by_closing", "close_us"),
)
