"""States the owners' notices again, for a mailbox that was restored."""

import sqlalchemy as sa

from linger.witness.v1.witness_pb2 import ResendResponse
from linger_runtime.outbox import BATCH
from linger_witness.agents import AGENTS
from linger_witness.checks import CHECKS
from linger_witness.watches import Journal, Watch
from linger_witness.workloads import WORKLOADS


def resend(conn: sa.Connection, cursor: str, now_us: int) -> ResendResponse:
    """One page of both tables, which ends where the first of them fills it."""
    agents, checks = AGENTS.after(conn, cursor, BATCH), CHECKS.after(conn, cursor, BATCH)
    journal = Journal(now_us)
    for agent in agents:
        _restate(agent, "offline", agent.urgent, journal)
    for check in checks:
        _restate(check, "down", True, journal)
    workloads = WORKLOADS.lock(conn, (agent.id for agent in agents))
    for workload in workloads:
        _restate(workload, "stalled", True, journal)
    AGENTS.save(conn, agents)
    WORKLOADS.save(conn, workloads)
    CHECKS.commit(conn, checks, journal)
    ends = [page[-1].id for page in (agents, checks) if len(page) == BATCH]
    return ResendResponse(cursor=min(ends, default=""))


def _restate(watch: Watch, state: str, urgent: bool, journal: Journal) -> None:
    if watch.down_us is not None:
        journal.open(watch, None, state, urgent=urgent)
    elif watch.version:
        journal.close(watch, None)
