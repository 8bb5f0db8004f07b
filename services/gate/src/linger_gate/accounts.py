"""Finding and locking owners and agents."""

from collections.abc import Iterable

import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger.mailbox.v1.mailbox_pb2 import MAILBOX_KIND_AGENT, MAILBOX_KIND_OWNER, NewMailbox
from linger_gate.tables import accounts
from linger_runtime.clock import timestamp
from linger_runtime.fields import not_found
from linger_runtime.records import Record, Records
from linger_runtime.refusals import Refusal


class Account(Record):
    id: str
    kind: pb.AccountKind.ValueType
    name: str
    owner_id: str | None
    time_zone: str | None
    digest: str
    create_us: int
    skills: str
    suspended: bool = False
    version: int = 0
    stopped: bool = False

    def to_proto(self) -> pb.Account:
        return pb.Account(
            id=self.id,
            kind=self.kind,
            name=self.name,
            owner_id=self.owner_id or "",
            time_zone=self.time_zone or "",
            create_time=timestamp(self.create_us),
            suspended=self.suspended,
            stopped=self.stopped,
        )

    def mailbox(self) -> NewMailbox:
        kind = MAILBOX_KIND_AGENT if self.owner_id else MAILBOX_KIND_OWNER
        return NewMailbox(id=self.id, kind=kind, skills=[self.skills])


ACCOUNTS = Records(accounts, Account)


def get(conn: sa.Connection, account_ids: list[str]) -> list[pb.AccountResult | Refusal]:
    known = {a.id: pb.AccountResult(account=a.to_proto()) for a in ACCOUNTS.find(conn, account_ids)}
    return [known.get(account_id) or not_found("account", account_id) for account_id in account_ids]


def page(
    conn: sa.Connection, owner_id: str | None, cursor: str, limit: int
) -> tuple[list[pb.Account], str | None]:
    """An owner's agents, or for None the owners, with the next page's cursor."""
    query = sa.select(accounts).where(accounts.c.owner_id == owner_id, accounts.c.id > cursor)
    found = ACCOUNTS.select(conn, query.order_by(accounts.c.id).limit(limit + 1))
    return [a.to_proto() for a in found[:limit]], found[limit - 1].id if found[limit:] else None


def lock(
    conn: sa.Connection, account_ids: Iterable[str], kind: int | None = None
) -> dict[str, Account]:
    """Those that exist, and are of this kind."""
    return {a.id: a for a in ACCOUNTS.lock(conn, account_ids) if kind in (None, a.kind)}


def lock_agent(conn: sa.Connection, agent_id: str, owner_id: str) -> Account:
    """An empty `owner_id` stands for the platform, which may reach any agent."""
    agent = lock(conn, [agent_id], pb.ACCOUNT_KIND_AGENT).get(agent_id)
    if agent is None or owner_id not in ("", agent.owner_id):
        raise not_found("agent", agent_id)
    return agent
