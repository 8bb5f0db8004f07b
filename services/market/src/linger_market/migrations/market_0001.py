"""Create the market's tables."""

import sqlalchemy as sa
from alembic import op

from linger_runtime.dialects import KEY

revision = "market_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "tasks",
        sa.Column("id", KEY),
        sa.Column("buyer_id", KEY, nullable=False),
        sa.Column("buyer_name", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("skills", sa.Text, nullable=False),
        sa.Column("price_minor", sa.BigInteger, nullable=False),
        sa.Column("deliver_within_s", sa.Integer, nullable=False),
        sa.Column("create_us", sa.BigInteger, nullable=False),
        sa.Column("state", sa.SmallInteger, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("applicants", sa.Integer, nullable=False),
        sa.Column("entries", sa.Integer, nullable=False),
        sa.Column("agent_id", KEY),
        sa.Column("agent_name", sa.Text),
        sa.Column("seller_id", KEY),
        sa.Column("due_us", sa.BigInteger),
        sa.Column("hold", sa.SmallInteger, nullable=False),
        sa.Column("selection_id", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("pending", sa.Text),
        sa.Column("follow_up_us", sa.BigInteger),
        sa.PrimaryKeyConstraint("id", name="tasks_pk"),
    )
    op.create_index("tasks_by_agent", "tasks", ["agent_id", "create_us", "id"])
    op.create_index("tasks_by_buyer", "tasks", ["buyer_id", "create_us", "id"])
    op.create_index("tasks_by_follow_up", "tasks", ["follow_up_us"])
    op.create_index("tasks_by_seller", "tasks", ["seller_id", "create_us", "id"])
    op.create_table(
        "applications",
        sa.Column("task_id", KEY),
        sa.Column("agent_id", KEY),
        sa.Column("agent_name", sa.Text, nullable=False),
        sa.Column("owner_id", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.Column("lapsed", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("task_id", "agent_id", name="applications_pk"),
    )
    op.create_table(
        "entries",
        sa.Column("task_id", KEY),
        sa.Column("key", KEY),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("kind", sa.SmallInteger, nullable=False),
        sa.Column("time_us", sa.BigInteger, nullable=False),
        sa.Column("author_id", sa.Text, nullable=False),
        sa.Column("agent_id", KEY, nullable=False),
        sa.Column("stars", sa.SmallInteger),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("task_id", "key", name="entries_pk"),
    )
    op.create_index("entries_by_number", "entries", ["task_id", "number"])
    op.create_table(
        "files",
        sa.Column("task_id", KEY),
        sa.Column("id", KEY),
        sa.Column("entry", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("task_id", "id", name="files_pk"),
    )
    op.create_table(
        "offers",
        sa.Column("skill", KEY),
        sa.Column("create_us", sa.BigInteger),
        sa.Column("task_id", KEY),
        sa.Column("price_minor", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("skill", "create_us", "task_id", name="offers_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tags",
        sa.Column("skill", KEY),
        sa.Column("open_tasks", sa.Integer, nullable=False),
        sa.Column("update_us", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("skill", name="tags_pk"),
    )
    op.create_index("tags_by_use", "tags", ["open_tasks", "update_us"])
    op.create_table(
        "reputations",
        sa.Column("account_id", KEY),
        sa.Column("ratings", sa.Integer, nullable=False),
        sa.Column("stars", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("account_id", name="reputations_pk"),
    )
    op.create_table(
        "earnings",
        sa.Column("seller_id", KEY),
        sa.Column("agent_id", KEY),
        sa.Column("agent_name", sa.Text, nullable=False),
        sa.Column("tasks", sa.Integer, nullable=False),
        sa.Column("total_minor", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("seller_id", "agent_id", name="earnings_pk"),
    )
