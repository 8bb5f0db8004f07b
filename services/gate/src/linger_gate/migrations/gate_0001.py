"""Create the gate's tables."""

import sqlalchemy as sa
from alembic import op

from linger_runtime.dialects import KEY, expendable

revision = "gate_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", KEY),
        sa.Column("kind", sa.SmallInteger, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner_id", KEY),
        sa.Column("time_zone", sa.Text),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("create_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="accounts_pk"),
    )
    op.create_index("accounts_by_owner", "accounts", ["owner_id", "id"])
    op.create_table(
        "tokens",
        sa.Column("hash", KEY),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("kind", sa.SmallInteger, nullable=False),
        sa.Column("issue_us", sa.BigInteger, nullable=False),
        sa.Column("expire_us", sa.BigInteger, nullable=False),
        sa.Column("first_use_us", sa.BigInteger),
        sa.PrimaryKeyConstraint("hash", name="tokens_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("tokens_by_account", "tokens", ["account_id", "issue_us"])
    op.create_table(
        "buckets",
        sa.Column("caller_id", KEY),
        sa.Column("quota", sa.SmallInteger),
        sa.Column("full_us", sa.BigInteger, nullable=False),
        sa.Column("granted", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("caller_id", "quota", name="buckets_pk"),
        # Every poll writes here. If a crash empties it, callers get one fresh quota.
        prefixes=expendable(op.get_bind()),
        postgresql_with={"fillfactor": 50},
        sqlite_with_rowid=False,
    )
