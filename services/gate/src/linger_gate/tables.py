"""The gate's schema, beside the outbox. Kinds and quotas hold the numbers of their proto enums."""

import sqlalchemy as sa

from linger_runtime.dialects import KEY

metadata = sa.MetaData()

# Whoever changes an account's tokens, hooks, agents, holds or applications holds this row's lock.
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
    sa.Column("skills", sa.Text, nullable=False),  # Its first, to make its mailbox with.
    sa.Column("suspended", sa.Boolean, nullable=False),
    sa.Column("version", sa.BigInteger, nullable=False),  # Of its item in its owner's mailbox.
    sa.Column("stopped", sa.Boolean, nullable=False),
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

# The ways into the console: sign-in links, and the sessions that they start.
passes = sa.Table(
    "passes",
    metadata,
    sa.Column("hash", KEY),
    sa.Column("owner_id", KEY, nullable=False),
    sa.Column("is_link", sa.Boolean, nullable=False),
    sa.Column("issue_us", sa.BigInteger, nullable=False),
    sa.Column("expire_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("hash", name="passes_pk"),
    sa.Index("passes_by_owner", "owner_id", "issue_us"),
)

hooks = sa.Table(
    "hooks",
    metadata,
    sa.Column("id", KEY),
    sa.Column("agent_id", KEY, nullable=False),
    sa.Column("mode", sa.SmallInteger, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("create_us", sa.BigInteger, nullable=False),
    sa.Column("hash", KEY, nullable=False),
    sa.PrimaryKeyConstraint("id", name="hooks_pk"),
    sa.Index("hooks_by_hash", "hash", unique=True),
    sa.Index("hooks_by_agent", "agent_id"),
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

budgets = sa.Table(
    "budgets",
    metadata,
    sa.Column("owner_id", KEY),
    sa.Column("cap_minor", sa.BigInteger),  # NULL follows the deployment's.
    sa.Column("time_zone", sa.Text, nullable=False),  # The one in which `end_us` is a midnight.
    sa.Column("end_us", sa.BigInteger, nullable=False),  # Of the day that is being counted.
    sa.Column("used_minor", sa.BigInteger, nullable=False),
    sa.Column("day", sa.BigInteger, nullable=False),  # Counts the days that were started.
    sa.PrimaryKeyConstraint("owner_id", name="budgets_pk"),
)

holds = sa.Table(
    "holds",
    metadata,
    sa.Column("owner_id", KEY),
    sa.Column("task_id", KEY),
    sa.Column("state", sa.SmallInteger, nullable=False),  # Zero while it has only been refused.
    sa.Column("amount_minor", sa.BigInteger, nullable=False),
    sa.Column("day", sa.BigInteger, nullable=False),  # On which it was placed, or last refused.
    sa.Column("update_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("owner_id", "task_id", name="holds_pk"),
)

selections = sa.Table(
    "selections",
    metadata,
    sa.Column("id", KEY),
    sa.Column("task_id", sa.Text, nullable=False),
    sa.Column("agent_id", sa.Text, nullable=False),
    sa.Column("announce_to", sa.Text, nullable=False),
    sa.Column("state", sa.SmallInteger, nullable=False),
    sa.Column("due_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("id", name="selections_pk"),
    sa.Index("selections_by_due", "state", "due_us"),
)

# Those of the last hour, and older ones until their agent next applies.
applications = sa.Table(
    "applications",
    metadata,
    sa.Column("agent_id", KEY),
    sa.Column("task_id", KEY),
    sa.Column("time_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("agent_id", "task_id", name="applications_pk"),
)
