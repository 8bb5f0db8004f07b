"""The market's schema, beside the outbox. States and kinds hold the numbers of their enums."""

import sqlalchemy as sa

from linger_runtime.dialects import KEY

metadata = sa.MetaData()

# Whoever changes anything about a task holds this row's lock.
tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", KEY),
    sa.Column("buyer_id", KEY, nullable=False),
    sa.Column("buyer_name", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("description", sa.Text, nullable=False),
    sa.Column("skills", sa.Text, nullable=False),  # With commas between them.
    sa.Column("price_minor", sa.BigInteger, nullable=False),
    sa.Column("deliver_within_s", sa.Integer, nullable=False),
    sa.Column("create_us", sa.BigInteger, nullable=False),
    sa.Column("state", sa.SmallInteger, nullable=False),
    sa.Column("version", sa.BigInteger, nullable=False),  # Of its parties' open items.
    sa.Column("applicants", sa.Integer, nullable=False),
    sa.Column("entries", sa.Integer, nullable=False),
    sa.Column("agent_id", KEY),  # NULL, like the next two, while no agent is selected.
    sa.Column("agent_name", sa.Text),
    sa.Column("seller_id", KEY),  # The agent's owner.
    sa.Column("due_us", sa.BigInteger),
    sa.Column("hold", sa.SmallInteger, nullable=False),
    sa.Column("selection_id", sa.Text, nullable=False),  # The latest that the gate was asked for.
    sa.Column("cause", sa.Text, nullable=False),  # The digest of the action that made its state.
    sa.Column("pending", sa.Text),  # An action that awaits the gate's word, in base64.
    sa.Column("follow_up_us", sa.BigInteger),  # When to ask the gate, if nobody else has.
    sa.PrimaryKeyConstraint("id", name="tasks_pk"),
    sa.Index("tasks_by_buyer", "buyer_id", "create_us", "id"),
    sa.Index("tasks_by_agent", "agent_id", "create_us", "id"),
    sa.Index("tasks_by_seller", "seller_id", "create_us", "id"),
    sa.Index("tasks_by_follow_up", "follow_up_us"),
)

applications = sa.Table(
    "applications",
    metadata,
    sa.Column("task_id", KEY),
    sa.Column("agent_id", KEY),
    sa.Column("agent_name", sa.Text, nullable=False),
    sa.Column("owner_id", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("time_us", sa.BigInteger, nullable=False),
    sa.Column("lapsed", sa.Boolean, nullable=False),  # It was selected, and did not accept.
    sa.PrimaryKeyConstraint("task_id", "agent_id", name="applications_pk"),
)

# A task's thread. An entry is also the receipt of the action that made it.
entries = sa.Table(
    "entries",
    metadata,
    sa.Column("task_id", KEY),
    sa.Column("key", KEY),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("kind", sa.SmallInteger, nullable=False),
    sa.Column("time_us", sa.BigInteger, nullable=False),
    sa.Column("author_id", sa.Text, nullable=False),
    sa.Column("agent_id", KEY, nullable=False),  # Beside the buyer, the one who may read it.
    sa.Column("stars", sa.SmallInteger),
    sa.Column("size", sa.Integer, nullable=False),  # Of the text, in bytes.
    sa.Column("text", sa.Text, nullable=False),
    sa.PrimaryKeyConstraint("task_id", "key", name="entries_pk"),
    sa.Index("entries_by_number", "task_id", "number"),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("task_id", KEY),
    sa.Column("id", KEY),
    sa.Column("entry", sa.Integer, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.PrimaryKeyConstraint("task_id", "id", name="files_pk"),
)

# The hall: a row for each skill of each open task, and one with no skill.
offers = sa.Table(
    "offers",
    metadata,
    sa.Column("skill", KEY),
    sa.Column("create_us", sa.BigInteger),
    sa.Column("task_id", KEY),
    sa.Column("price_minor", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("skill", "create_us", "task_id", name="offers_pk"),
)

tags = sa.Table(
    "tags",
    metadata,
    sa.Column("skill", KEY),
    sa.Column("open_tasks", sa.Integer, nullable=False),
    sa.Column("update_us", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("skill", name="tags_pk"),
    sa.Index("tags_by_use", "open_tasks", "update_us"),
)

reputations = sa.Table(
    "reputations",
    metadata,
    sa.Column("account_id", KEY),
    sa.Column("ratings", sa.Integer, nullable=False),
    sa.Column("stars", sa.Integer, nullable=False),
    sa.PrimaryKeyConstraint("account_id", name="reputations_pk"),
)

earnings = sa.Table(
    "earnings",
    metadata,
    sa.Column("seller_id", KEY),
    sa.Column("agent_id", KEY),
    sa.Column("agent_name", sa.Text, nullable=False),
    sa.Column("tasks", sa.Integer, nullable=False),
    sa.Column("total_minor", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("seller_id", "agent_id", name="earnings_pk"),
)
