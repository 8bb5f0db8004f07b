"""The chore that looks at whatever is due, and commits each change of state with its notice."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa

from linger_api.mailbox import MailboxClient
from linger_api.witness import DISTRESS_MAILBOX
from linger_runtime.clock import lag_s
from linger_runtime.database import Database
from linger_runtime.refusals import Reason, Refusal
from linger_witness import agent_rules, check_rules, timeline, watches, workloads
from linger_witness.agents import AGENTS
from linger_witness.checks import CHECKS
from linger_witness.watches import Journal
from linger_witness.workloads import WORKLOADS

BATCH = 1000


class _Due(NamedTuple):
    # Read before any row is, so that every heartbeat that came before it is seen.
    through_us: int
    agent_ids: list[str]
    offline_ids: list[str]
    check_ids: list[str]


class Sweeper:
    def __init__(
        self, database: Database, mailbox: MailboxClient, on_notices: Callable[[], None]
    ) -> None:
        self._database = database
        self._mailbox = mailbox
        self._on_notices = on_notices
        self._moved: set[str] = set()

    async def run_once(self) -> int:
        due = await self._database.read(find_due)
        if due.agent_ids or due.check_ids:
            counts = await asyncio.gather(*map(self._count_tasks, due.offline_ids))
            tasks = dict(zip(due.offline_ids, counts, strict=True))
            await self._database.write(_sweep, due, tasks, self._database.clock.now_us())
            self._on_notices()
        return len(due.agent_ids) + len(due.check_ids)

    async def find_stalls(self) -> int:
        due = await self._database.read(_due_workloads)
        if due:
            await self._database.write(_review_workloads, due, self._database.clock.now_us())
            self._on_notices()
        return len(due)

    async def follow_mail(self) -> None:
        """Mail for an offline agent may be a task, which makes its silence urgent."""
        while True:
            with suppress(Refusal):
                async for moved in self._mailbox.watch_moves():
                    self._moved.update(moved.mailbox_ids)
            await asyncio.sleep(0.5)

    async def heed_mail(self) -> int:
        moved, self._moved = self._moved, set()
        if DISTRESS_MAILBOX in moved:
            await self._database.write(timeline.note_shedding, self._database.clock.now_us())
        if moved and (offline := await self._database.read(_not_yet_urgent, moved)):
            await self._database.write(_make_due, offline, self._database.clock.now_us())
        return 0

    async def _count_tasks(self, agent_id: str) -> int:
        try:
            return len((await self._mailbox.cruise(agent_id)).items)
        except Refusal as refusal:
            if refusal.reason != Reason.MAILBOX_NOT_FOUND:
                raise
            return 0


def sweeper_figures(conn: sa.Connection, now_us: int) -> dict[str, float]:
    through_us = timeline.through(conn)
    overdue = [*AGENTS.due(conn, through_us, 1), *CHECKS.due(conn, through_us, 1)]
    return {
        "sweeper_lag_seconds": max((lag_s(each.due_us, through_us) for each in overdue), default=0),
        "witness_lag_seconds": lag_s(through_us, now_us),
    }


def find_due(conn: sa.Connection) -> _Due:
    through_us = timeline.through(conn)
    agents = AGENTS.due(conn, through_us, BATCH)
    known = watches.timeline_for(conn, agents, through_us)
    return _Due(
        through_us,
        [agent.id for agent in agents],
        [agent.id for agent in agents if agent_rules.is_offline(agent, known)],
        [check.id for check in CHECKS.due(conn, through_us, BATCH)],
    )


def _sweep(conn: sa.Connection, due: _Due, tasks: dict[str, int], now_us: int) -> None:
    """Each is judged afresh under its lock, so a second witness finds nothing left to do."""
    agents, checks = AGENTS.lock(conn, due.agent_ids), CHECKS.lock(conn, due.check_ids)
    known = watches.timeline_for(conn, [*agents, *checks], due.through_us)
    for_agents, for_checks = Journal(now_us), Journal(now_us)
    for agent in agents:
        agent_rules.review(agent, known, tasks.get(agent.id), for_agents)
    for check in checks:
        check_rules.review(check, known, for_checks)
    AGENTS.commit(conn, agents, for_agents)
    CHECKS.commit(conn, checks, for_checks)


def _due_workloads(conn: sa.Connection) -> list[str]:
    return [workload.id for workload in WORKLOADS.due(conn, timeline.through(conn), BATCH)]


def _review_workloads(conn: sa.Connection, agent_ids: list[str], now_us: int) -> None:
    agents = {agent.id: agent for agent in AGENTS.lock(conn, agent_ids)}
    workloads.review(conn, WORKLOADS.lock(conn, agent_ids), agents, now_us)


def _not_yet_urgent(conn: sa.Connection, agent_ids: Collection[str]) -> list[str]:
    return [a.id for a in AGENTS.find(conn, agent_ids) if a.reported and not a.urgent]


def _make_due(conn: sa.Connection, agent_ids: Sequence[str], now_us: int) -> None:
    agents = AGENTS.lock(conn, agent_ids)
    for agent in agents:
        agent.due_us = agent.due_us and min(agent.due_us, now_us)
    AGENTS.commit(conn, agents, Journal(now_us))
