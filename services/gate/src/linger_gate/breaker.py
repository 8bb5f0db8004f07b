"""The breaker: too many applications in a rolling hour suspend applying."""

from collections import defaultdict

import sqlalchemy as sa

from linger.events.v1.item_pb2 import WAITING_ON_OWNER
from linger.events.v1.notices_pb2 import SEVERITY_ACTION_NEEDED, AgentSuspended
from linger.gate.v1 import gate_pb2 as pb
from linger.mailbox.v1.mailbox_pb2 import ItemUpdate, Publication
from linger_api.mailbox import publication
from linger_gate import accounts
from linger_gate.accounts import ACCOUNTS, Account
from linger_gate.tables import applications
from linger_runtime import fields, outbox
from linger_runtime.clock import SECOND_US, Clock, next_version
from linger_runtime.dialects import KEY, insert_from, rows
from linger_runtime.refusals import Reason, Refusal

_HOUR_US = 3600 * SECOND_US

_of_agents = applications.c.agent_id.in_(sa.select(rows("ids", id=KEY)))
_FORGET = sa.delete(applications).where(_of_agents, applications.c.time_us <= sa.bindparam("to_us"))
_RECENT = sa.select(applications.c.agent_id, applications.c.task_id).where(_of_agents)
_ADD = insert_from(applications)


def check(application: pb.Application) -> tuple[str, str]:
    agent_id = fields.identifier(application.agent_id, "agent_id")
    return agent_id, fields.identifier(application.task_id, "task_id")


def count(
    conn: sa.Connection, applied: list[tuple[str, str]], limit: int, clock: Clock
) -> list[pb.ApplicationResult | Refusal]:
    agents = accounts.lock(conn, {agent_id for agent_id, _ in applied}, pb.ACCOUNT_KIND_AGENT)
    now_us, ids = clock.now_us(), [(agent_id,) for agent_id in agents]
    conn.execute(_FORGET, {"ids": ids, "to_us": now_us - _HOUR_US})
    recent: dict[str, set[str]] = defaultdict(set)
    for agent_id, task_id in conn.execute(_RECENT, {"ids": ids}).all():
        recent[agent_id].add(task_id)

    added = []
    for agent_id, task_id in applied:
        agent = agents.get(agent_id)
        if agent is None or agent.suspended or task_id in recent[agent_id]:
            continue
        if len(recent[agent_id]) < limit:
            recent[agent_id].add(task_id)
            added.append((agent_id, task_id, now_us))
        else:
            _suspend(conn, agent, limit, now_us)
    conn.execute(_ADD, {"rows": added})

    suspended = Refusal(
        Reason.APPLICATIONS_SUSPENDED,
        f"This agent made more than {limit} applications in an hour, and may make no more until "
        "its owner resumes it. The owner has been told. Carry on with the tasks that you have.",
    )
    return [
        pb.ApplicationResult()
        if task_id in recent[agent_id]
        else (suspended if agent_id in agents else fields.not_found("agent", agent_id))
        for agent_id, task_id in applied
    ]


def resume(conn: sa.Connection, agent_id: str, owner_id: str, now_us: int) -> None:
    agent = accounts.lock_agent(conn, agent_id, owner_id)
    if agent.suspended:
        agent.suspended = False
        conn.execute(sa.delete(applications).where(applications.c.agent_id == agent_id))
        outbox.add(conn, [restate(agent, now_us)], now_us)
        ACCOUNTS.save(conn, [agent])


def restate(
    agent: Account, now_us: int, notice: AgentSuspended | None = None
) -> tuple[str, Publication]:
    """The owner's item, which is open while the agent is suspended. Save the agent afterwards."""
    agent.version = next_version(agent.version, now_us)
    item = ItemUpdate(
        mailbox_id=agent.owner_id or "",
        version=agent.version,
        closed=not agent.suspended,
        state="suspended",
        waiting_on=WAITING_ON_OWNER,
        title=agent.name,
    )
    subject, to = f"agent/{agent.id}/suspended", [item.mailbox_id] if notice else []
    key = f"{subject}/{agent.version}"
    return subject, publication("gate", notice, key=key, subject=subject, to=to, items=[item])


def _suspend(conn: sa.Connection, agent: Account, limit: int, now_us: int) -> None:
    agent.suspended = True
    notice = AgentSuspended(
        severity=SEVERITY_ACTION_NEEDED,
        owner_id=agent.owner_id or "",
        agent_id=agent.id,
        agent_name=agent.name,
        apply_limit=limit,
    )
    outbox.add(conn, [restate(agent, now_us, notice)], now_us)
    ACCOUNTS.save(conn, [agent])
