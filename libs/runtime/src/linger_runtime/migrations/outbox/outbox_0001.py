"""Create the outbox. Its revisions are a branch that any service's database can include."""

import sqlalchemy as sa
from alembic import op

from linger_runtime.dialects import KEY, SERIAL

revision = "outbox_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "outbox",
        sa.Column("id", SERIAL),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("create_us", sa.BigInteger, nullable=False),
        sa.Column("due_us", sa.BigInteger),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("last_error", sa.Text),
        sa.Column("traceparent", sa.Text),
        sa.PrimaryKeyConstraint("id", name="outbox_pk"),
    )
    op.create_index("outbox_by_subject", "outbox", ["subject", "id"])
    op.create_index("outbox_by_due", "outbox", ["due_us"])
