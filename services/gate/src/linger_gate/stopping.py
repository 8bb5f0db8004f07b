"""An owner's stop: nothing of the agent's gets in any more, and nobody waits for it."""

import sqlalchemy as sa

from linger.witness.v1.witness_pb2 import StopWatchingRequest
from linger_gate import accounts, hooks, tokens
from linger_runtime import outbox


def subject_of(agent_id: str) -> str:
    return f"agent/{agent_id}/stopped"


def stop(conn: sa.Connection, agent_id: str, owner_id: str, now_us: int) -> None:
    agent = accounts.lock_agent(conn, agent_id, owner_id)
    agent.stopped = True
    accounts.ACCOUNTS.save(conn, [agent])
    tokens.revoke(conn, agent)
    hooks.revoke_all(conn, agent)
    outbox.add(conn, [(subject_of(agent_id), StopWatchingRequest(agent_id=agent_id))], now_us)
