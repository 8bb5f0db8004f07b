"""The gate's schema, beside the outbox. Kinds and quotas hold the numbers of their proto enums."""

import sqlalchemy as sa

from linger_runtime.dialects import KEY

metadata = sa.MetaData()

# Whoever changes an account's tokens, or adds to its agents, holds this row's lock.
accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("id", KEY),
    sa.Column("kind", sa.SmallInteger, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("owner_id", KEY),  # NULL for an owner.
    sa.Column("time_zone", sa.Text),  # NULL follows the deployment's.
    sa.Column("digest", sa.Text, nullable=False),  # Of the registration, to recognize a repeat.
    sa.Column("create_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("id", name="accounts_pk"),
    sa.Index("accounts_by_owner", "owner_id", "id"),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("hash", KEY),
    sa.Column("account_id", KEY, nullable=False),
    sa.Column("kind", sa.SmallInteger, nullable=False),  # The account's, to save every poll a join.
    sa.Column("issue_us", sa.BigInteger, nullable=False),
    sa.Column("expire_us", sa.BigInteger, nullable=False),
    sa.Column("first_use_us", sa.BigInteger),
    sa.PrimaryKeyConstraint("hash", name="tokens_pk"),
    sa.Index("tokens_by_account", "account_id", "issue_us"),
)

buckets = sa.Table(
    "buckets",
    metadata,
    sa.Column("caller_id", KEY),
    sa.Column("quota", sa.SmallInteger),
    sa.Column("full_us", sa.BigInteger, nullable=False),  # When the quota will be whole again.
    sa.Column("granted", sa.BigInteger, nullable=False),  # How many calls the last charge let in.
    sa.PrimaryKeyConstraint("caller_id", "quota", name="buckets_pk"),
)
