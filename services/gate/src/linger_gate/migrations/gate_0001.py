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
        sa.Column("skills", sa.Text, nullable=False),
        sa.Column("suspended", sa.Boolean, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("stopped", sa.Boolean, nullable=False),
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
        "passes",
        sa.Column("hash", KEY),
        sa.Column("owner_id", KEY, nullable=False),
        sa.Column("is_link", sa.Boolean, nullable=False),
        sa.Column("issue_us", sa.BigInteger, nullable=False),
        sa.Column("expire_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("hash", name="passes_pk"),
    )
    op.create_index("passes_by_owner", "passes", ["owner_id", "issue_us"])
    op.create_table(
        "hooks",
        sa.Column("id", KEY),
        sa.Column("agent_id", KEY, nullable=False),
        sa.Column("mode", sa.SmallInteger, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("create_us", sa.BigInteger, nullable=False),
        sa.Column("hash", KEY, nullable=False),
        sa.PrimaryKeyConstraint("id", name="hooks_pk"),
    )
    op.create_index("hooks_by_hash", "hooks", ["hash"], unique=True)
    op.create_index("hooks_by_agent", "hooks", ["agent_id"])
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
    op.create_table(
        "budgets",
        sa.Column("owner_id", KEY),
        sa.Column("cap_minor", sa.BigInteger),
        sa.Column("time_zone", sa.Text, nullable=False),
        sa.Column("end_us", sa.BigInteger, nullable=False),
        sa.Column("used_minor", sa.BigInteger, nullable=False),
        sa.Column("day", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("owner_id", name="budgets_pk"),
    )
    op.create_table(
        "holds",
        sa.Column("owner_id", KEY),
        sa.Column("task_id", KEY),
        sa.Column("state", sa.SmallInteger, nullable=False),
        sa.Column("amount_minor", sa.BigInteger, nullable=False),
        sa.Column("day", sa.BigInteger, nullable=False),
        sa.Column("update_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("owner_id", "task_id", name="holds_pk"),
    )
    op.create_table(
        "selections",
        sa.Column("id", KEY),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("agent_id", sa.Text, nullable=False),
        sa.Column("announce_to", sa.Text, nullable=False),
        sa.Column("state", sa.SmallInteger, nullable=False),
        sa.Column("due_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="selections_pk"),
    )
    op.create_index("selections_by_due", "selections", ["state", "due_us"])
    op.create_table(
        "applications",
        sa.Column("agent_id", KEY),
        sa.Column("task_id", KEY),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("agent_id", "task_id", name="applications_pk"),
    )
