"""What each agent has been paid, kept as a running total."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from linger.market.v1.market_pb2 import Earning
from linger_api import money
from linger_market.tables import earnings
from linger_market.tasks import Task
from linger_runtime.dialects import upsert_from

_ADD = upsert_from(earnings, "tasks", "total_minor")


def add(conn: sa.Connection, paid: Sequence[Task]) -> None:
    counts = Counter((task.seller_id, task.agent_id, task.agent_name) for task in paid)
    totals: Counter[str | None] = Counter()
    for task in paid:
        totals[task.agent_id] += task.price_minor
    if paid:
        conn.execute(_ADD, {"rows": sorted((*who, n, totals[who[1]]) for who, n in counts.items())})


def of_owner(conn: sa.Connection, owner_id: str, currency: str) -> list[Earning]:
    query = sa.select(earnings).where(earnings.c.seller_id == owner_id)
    return [
        Earning(
            agent_id=agent_id, agent_name=name, tasks=n, total=money.from_minor(total, currency)
        )
        for _, agent_id, name, n, total in conn.execute(
            query.order_by(earnings.c.total_minor.desc())
        )
    ]
