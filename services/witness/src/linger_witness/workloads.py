"""A poll proves that cron is alive. An agent's own report shows whether work gets done."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from linger.events.v1 import notices_pb2 as notices
from linger.witness.v1 import witness_pb2 as pb
from linger_runtime import fields
from linger_runtime.clock import SECOND_US
from linger_runtime.records import pack, unpack
from linger_witness import tables
from linger_witness.agent_rules import Agent
from linger_witness.watches import Journal, Watch, Watches

Reasons = list[notices.StallReason.ValueType]

_DEEP = 100
_DEEP_FOR_US = 1800 * SECOND_US  # A burst that is being worked through is no stall.


class Workload(Watch):
    report: str = ""
    patience_us: int = 0

    @property
    def subject(self) -> str:
        return f"agent/{self.id}/stalled"

    @property
    def said(self) -> pb.Workload:
        return unpack(self.report, pb.Workload)

    def waiting_limits_us(self) -> dict[notices.StallReason.ValueType, int]:
        """The reasons that time alone brings, and when."""
        said = self.said
        if not (said.backlog and said.HasField("waiting_since_time")):
            return {}
        since_us = said.waiting_since_time.ToMicroseconds()
        deep = {notices.STALL_REASON_BACKLOG_TOO_DEEP: since_us + _DEEP_FOR_US}
        waiting = {notices.STALL_REASON_MAIL_WAITING: since_us + self.patience_us}
        return waiting | deep if said.backlog >= _DEEP else waiting

    def reasons(self, agent: Agent, now_us: int) -> Reasons:
        said, failures = self.said, self.said.recent_failures
        found = [reason for reason, at_us in self.waiting_limits_us().items() if at_us <= now_us]
        if said.dead_letters:
            found.append(notices.STALL_REASON_DEAD_LETTERS)
        if said.backlog and failures >= 3 and 2 * failures > said.recent_calls:
            found.append(notices.STALL_REASON_MOSTLY_FAILING)
        return sorted(found) if agent.interval_us else []


WORKLOADS = Watches(tables.workloads, Workload)


def check(report: pb.WorkloadReport) -> pb.WorkloadReport:
    fields.identifier(report.agent_id, "agent_id")
    said = report.workload
    if min(said.backlog, said.dead_letters, said.recent_calls, said.recent_failures) < 0:
        raise fields.invalid("No count may be negative.")
    for letter in fields.bounded(said.latest_dead_letters, "latest_dead_letters", 20):
        fields.text(letter.type, "A dead letter's type", 128)
        fields.text(letter.error, "A dead letter's error", 500)
    for moment in (said.waiting_since_time, said.last_success_time):
        if not (0 <= moment.seconds < 2**33 and 0 <= moment.nanos < 10**9):
            raise fields.invalid("A time is out of range.")
    return report


def store(
    conn: sa.Connection,
    reports: Sequence[pb.WorkloadReport],
    agents: dict[str, Agent],
    patience_us: int,
    now_us: int,
) -> list[pb.WorkloadResult]:
    """`agents` are locked."""
    stored = {agent_id: Workload(agent_id) for agent_id in agents}
    stored |= {each.id: each for each in WORKLOADS.lock(conn, agents)}
    for report in reports:
        stored[report.agent_id].report = pack(report.workload)
        stored[report.agent_id].patience_us = patience_us
    reasons = review(conn, stored.values(), agents, now_us)
    return [pb.WorkloadResult(stall_reasons=reasons[report.agent_id]) for report in reports]


def review(
    conn: sa.Connection, locked: Iterable[Workload], agents: dict[str, Agent], now_us: int
) -> dict[str, Reasons]:
    journal, workloads = Journal(now_us), list(locked)
    reasons = {each.id: _review(each, agents[each.id], journal) for each in workloads}
    WORKLOADS.commit(conn, workloads, journal)
    return reasons


def _review(workload: Workload, agent: Agent, journal: Journal) -> Reasons:
    workload.owner_id, workload.name = agent.owner_id, agent.name
    reasons = workload.reasons(agent, journal.now_us)
    if reasons and workload.down_us is None:
        workload.down_us = journal.now_us
        notice = notices.AgentStalled(
            severity=notices.SEVERITY_ACTION_NEEDED,
            owner_id=agent.owner_id,
            agent_id=agent.id,
            agent_name=agent.name,
            reasons=reasons,
            backlog=workload.said.backlog,
            dead_letters=workload.said.dead_letters,
        )
        journal.open(workload, notice, "stalled", urgent=True)
    elif not reasons and workload.down_us is not None:
        workload.down_us = None
        journal.close(workload, None)
    is_watched = agent.interval_us and not reasons
    workload.due_us = (
        min(workload.waiting_limits_us().values(), default=None) if is_watched else None
    )
    return reasons
