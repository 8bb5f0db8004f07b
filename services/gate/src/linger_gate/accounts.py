"""Finding and locking owners and agents."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import Account
from linger_gate.tables import accounts
from linger_runtime.clock import timestamp
from linger_runtime.dialects import KEY, rows
from linger_runtime.fields import quote
from linger_runtime.refusals import Reason, Refusal

FIND = sa.select(accounts).where(accounts.c.id.in_(sa.select(rows("ids", id=KEY))))
_LOCK = FIND.order_by(accounts.c.id).with_for_update(key_share=True)


def not_found(kind: str, account_id: str) -> Refusal:
    return Refusal(Reason.NOT_FOUND, f"There is no {kind} {quote(account_id)}. Check the id.")


def get(conn: sa.Connection, account_id: str) -> Account:
    row = conn.execute(FIND, {"ids": [(account_id,)]}).first()
    if row is None:
        raise not_found("account", account_id)
    return to_proto(row)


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
