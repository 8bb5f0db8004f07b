"""Finding and locking owners and agents."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import Account, AccountResult, ListAgentsResponse
from linger_gate.tables import accounts
from linger_runtime.clock import timestamp
from linger_runtime.dialects import KEY, rows
from linger_runtime.fields import not_found
from linger_runtime.refusals import Refusal

FIND = sa.select(accounts).where(accounts.c.id.in_(sa.select(rows("ids", id=KEY))))
_LOCK = FIND.order_by(accounts.c.id).with_for_update(key_share=True)


def get(conn: sa.Connection, account_ids: list[str]) -> list[AccountResult | Refusal]:
    found = conn.execute(FIND, {"ids": [(account_id,) for account_id in account_ids]})
    known = {row.id: AccountResult(account=to_proto(row)) for row in found}
    return [known.get(account_id) or not_found("account", account_id) for account_id in account_ids]


def list_agents(conn: sa.Connection, owner_id: str, cursor: str, limit: int) -> ListAgentsResponse:
    query = sa.select(accounts).where(accounts.c.owner_id == owner_id, accounts.c.id > cursor)
    found = conn.execute(query.order_by(accounts.c.id).limit(limit + 1)).all()
    return ListAgentsResponse(
        agents=map(to_proto, found[:limit]),
        cursor=found[limit - 1].id if len(found) > limit else None,
    )


def lock(conn: sa.Connection, account_ids: Iterable[str]) -> dict[str, Account]:
    """Lock those that exist. Always in sorted order, so that writers cannot deadlock."""
    found = conn.execute(_LOCK, {"ids": [(account_id,) for account_id in account_ids]})
    return {row.id: to_proto(row) for row in found}


def to_proto(row: sa.Row[Any]) -> Account:
    return Account(
        id=row.id,
        kind=row.kind,
        name=row.name,
        owner_id=row.owner_id,
        time_zone=row.time_zone,
        create_time=timestamp(row.create_us),
    )
