"""Stores what agents declare, and says how they stand."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import Account
from linger.witness.v1 import witness_pb2 as pb
from linger_agent.limits import MAX_INTERVAL_S
from linger_runtime import fields
from linger_runtime.clock import SECOND_US, maybe_timestamp
from linger_witness import agent_rules as rules
from linger_witness import tables, watches, workloads
from linger_witness.agent_rules import Agent
from linger_witness.timeline import Timeline
from linger_witness.watches import Journal, Watches
from linger_witness.workloads import WORKLOADS

AGENTS = Watches(tables.agents, Agent)


class Declaration(NamedTuple):
    agent_id: str
    interval_us: int | None


def check_declaration(declaration: pb.Declaration) -> Declaration:
    agent_id = fields.identifier(declaration.agent_id, "agent_id")
    if not declaration.enabled:
        return Declaration(agent_id, None)
    seconds = fields.seconds(declaration.interval_seconds, "interval_seconds", 1, MAX_INTERVAL_S)
    return Declaration(agent_id, seconds * SECOND_US)


def check_query(query: pb.AgentQuery) -> pb.AgentQuery:
    fields.identifier(query.agent_id, "agent_id")
    return query


def declare(
    conn: sa.Connection, declared: Sequence[tuple[Account, int | None]], now_us: int
) -> list[pb.AgentResult]:
    locked, journal = _lock(conn, (account.id for account, _ in declared)), Journal(now_us)
    for account, interval_us in declared:
        agent = locked[account.id]
        agent.owner_id, agent.name = account.owner_id, account.name
        rules.declare(agent, interval_us, journal)
    _commit_watching(conn, locked, journal)
    timeline = watches.timeline_for(conn, locked.values())
    return [pb.AgentResult(state=_state(locked[a.id], timeline, now_us)) for a, _ in declared]


def stop_watching(conn: sa.Connection, account: Account, now_us: int) -> None:
    locked, journal = _lock(conn, [account.id]), Journal(now_us)
    rules.dismiss(locked[account.id], journal)
    _commit_watching(conn, locked, journal)


def set_busy(conn: sa.Connection, agent_id: str, seconds: int, now_us: int) -> pb.AgentState:
    agent = _lock(conn, [agent_id])[agent_id]
    rules.be_busy(agent, seconds * SECOND_US, now_us)
    AGENTS.commit(conn, [agent], Journal(now_us))
    return _state(agent, watches.timeline_for(conn, [agent]), now_us)


def set_workloads(
    conn: sa.Connection, reports: list[pb.WorkloadReport], patience_us: int, now_us: int
) -> list[pb.WorkloadResult]:
    locked = _lock(conn, (report.agent_id for report in reports))
    return workloads.store(conn, reports, locked, patience_us, now_us)


def describe(
    conn: sa.Connection, queries: list[pb.AgentQuery], now_us: int
) -> list[pb.AgentResult]:
    """From the rules rather than from the last sweep, so it is right however far that lags."""
    known = {agent.id: agent for agent in AGENTS.find(conn, (q.agent_id for q in queries))}
    asked = [(known.get(q.agent_id) or Agent(q.agent_id), q.with_history) for q in queries]
    timeline = watches.timeline_for(conn, known.values())
    histories = watches.histories(
        conn, {agent.subject: _unswept(agent, timeline) for agent, wanted in asked if wanted}
    )
    results = [pb.AgentResult(state=_state(agent, timeline, now_us)) for agent, _ in asked]
    reported = {workload.id: workload for workload in WORKLOADS.find(conn, known)}
    for result, (agent, wanted) in zip(results, asked, strict=True):
        if workload := reported.get(agent.id):
            result.state.workload.CopyFrom(workload.said)
            result.state.stall_reasons.extend(workload.reasons(agent, now_us))
        result.state.history.extend(histories[agent.subject] if wanted else ())
    return results


def _lock(conn: sa.Connection, agent_ids: Iterable[str]) -> dict[str, Agent]:
    wanted = set(agent_ids)
    AGENTS.add(conn, map(Agent, wanted))
    return {agent.id: agent for agent in AGENTS.lock(conn, wanted)}


def _commit_watching(conn: sa.Connection, locked: dict[str, Agent], journal: Journal) -> None:
    """Only an agent that is watched can be stalled."""
    AGENTS.commit(conn, list(locked.values()), journal)
    workloads.review(conn, WORKLOADS.lock(conn, locked), locked, journal.now_us)


def _unswept(agent: Agent, timeline: Timeline) -> list[tuple[int, bool | None]]:
    changes: list[tuple[int, bool | None]] = []
    if agent.return_us is not None:
        changes.append((max(agent.return_us, agent.down_us or 0), True))
    if not agent.reported and rules.is_offline(agent, timeline):
        changes.append((rules.deadline_us(agent, timeline) or 0, False))
    return changes


def _state(agent: Agent, timeline: Timeline, now_us: int) -> pb.AgentState:
    state = pb.AgentState(
        autopilot=pb.Autopilot(),
        status=pb.AGENT_STATUS_UNWATCHED,
        last_active_time=maybe_timestamp(agent.active_us),
        busy_until_time=maybe_timestamp(agent.busy_us if agent.busy_us > now_us else None),
    )
    if agent.interval_us is not None:
        offline = rules.is_offline(agent, timeline)
        state.status = pb.AGENT_STATUS_OFFLINE if offline else pb.AGENT_STATUS_ONLINE
        state.autopilot.enabled = True
        state.autopilot.interval_seconds = agent.interval_us // SECOND_US
        state.autopilot.deadline_time.FromMicroseconds(rules.deadline_us(agent, timeline) or 0)
    return state
