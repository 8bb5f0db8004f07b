"""When an agent is offline, and what its owner is told. No database, and time is an argument."""

from linger.events.v1.notices_pb2 import (
    SEVERITY_ACTION_NEEDED,
    SEVERITY_INFO,
    AgentOffline,
    AgentRecovered,
)
from linger_runtime.clock import SECOND_US, maybe_timestamp
from linger_witness.timeline import Timeline
from linger_witness.watches import Journal, Watch

_MAX_GRACE_US = 60 * SECOND_US
_MAX_RECHECK_US = 3600 * SECOND_US


class Agent(Watch):
    KIND = "agent"

    interval_us: int | None = None
    active_us: int | None = None
    quiet_us: int = 0
    busy_us: int = 0
    silent_us: int | None = None
    return_us: int | None = None
    urgent: bool = False

    def concern_us(self) -> int | None:
        return None if self.interval_us is None or self.reported else self.silence_start_us

    @property
    def silence_start_us(self) -> int:
        return max(self.quiet_us, self.busy_us)

    @property
    def reported(self) -> bool:
        """Whether its owner has been told of the silence that it is in."""
        return self.down_us is not None and self.return_us is None


def grace_us(interval_us: int) -> int:
    # Schedulers skip the odd tick, and one skipped tick is exactly two intervals.
    return min(interval_us // 10, _MAX_GRACE_US)


def deadline_us(agent: Agent, timeline: Timeline) -> int | None:
    if agent.interval_us is None or agent.reported:
        return agent.down_us
    downtime_us = timeline.downtime_since(agent.silence_start_us)
    # However short an outage, a poll may have met it. One more interval, however many outages:
    # otherwise frequent restarts would hide a dead agent.
    intervals = 3 if downtime_us else 2
    allowed_us = intervals * agent.interval_us + grace_us(agent.interval_us)
    return agent.silence_start_us + allowed_us + downtime_us


def is_offline(agent: Agent, timeline: Timeline) -> bool:
    deadline = deadline_us(agent, timeline)
    return agent.reported or (deadline is not None and deadline <= timeline.through_us)


def review(agent: Agent, timeline: Timeline, tasks: int | None, journal: Journal) -> None:
    """`tasks` counts those in flight. It is None if the agent did not seem offline a moment ago."""
    if agent.return_us is not None:
        _recover(agent, agent.return_us, journal)
    if not is_offline(agent, timeline):
        agent.due_us = deadline_us(agent, timeline)
    elif tasks is not None:
        if agent.down_us is None:
            agent.down_us = deadline_us(agent, timeline) or journal.now_us
            agent.silent_us = agent.silence_start_us
            journal.note(agent, False, agent.down_us)
            _report(agent, tasks, journal)
        elif tasks and not agent.urgent:
            _report(agent, tasks, journal)
        agent.due_us = None if agent.urgent else _recheck_us(agent, journal.now_us)


def declare(agent: Agent, interval_us: int | None, journal: Journal) -> None:
    if interval_us == agent.interval_us:
        return  # Or a cron job that declares and never polls would pass for alive.
    if agent.down_us is not None:
        _recover(agent, agent.return_us or journal.now_us, journal)
    if interval_us is None or agent.interval_us is None:
        journal.note(agent, None if interval_us is None else True, journal.now_us)
    agent.interval_us = interval_us
    agent.quiet_us = max(agent.quiet_us, journal.now_us)
    agent.due_us = None if interval_us is None else agent.quiet_us + 2 * interval_us


def dismiss(agent: Agent, journal: Journal) -> None:
    """It has not come back, so its item closes with no notice."""
    if agent.down_us is not None:
        journal.close(agent, None)
    agent.down_us = agent.silent_us = agent.return_us = None
    agent.urgent, agent.busy_us = False, 0
    declare(agent, None, journal)


def be_busy(agent: Agent, duration_us: int, now_us: int) -> None:
    # The end of work that was never announced must not pass for a heartbeat.
    agent.busy_us = now_us + duration_us if duration_us else min(agent.busy_us, now_us)
    if agent.due_us is not None:
        agent.due_us = min(agent.due_us, now_us)  # The deadline may have come closer.


def _report(agent: Agent, tasks: int, journal: Journal) -> None:
    agent.urgent = tasks > 0
    notice = AgentOffline(
        severity=SEVERITY_ACTION_NEEDED if agent.urgent else SEVERITY_INFO,
        owner_id=agent.owner_id,
        agent_id=agent.id,
        agent_name=agent.name,
        last_active_time=maybe_timestamp(agent.active_us),
        interval_seconds=(agent.interval_us or 0) // SECOND_US,
        tasks_in_flight=tasks,
    )
    journal.open(agent, notice, "offline", urgent=agent.urgent)


def _recover(agent: Agent, return_us: int, journal: Journal) -> None:
    return_us = max(return_us, agent.down_us or 0)  # A heartbeat can be held up on its way.
    silence_us, interval_us = return_us - (agent.silent_us or 0), agent.interval_us or 1
    notice = AgentRecovered(
        severity=SEVERITY_INFO,
        owner_id=agent.owner_id,
        agent_id=agent.id,
        agent_name=agent.name,
        silent_seconds=silence_us // SECOND_US,
        # Less the grace, so that the check-in with which it returns is not among them.
        missed_check_ins=(silence_us - grace_us(interval_us)) // interval_us,
    )
    journal.close(agent, notice)
    journal.note(agent, True, return_us)
    agent.down_us = agent.silent_us = agent.return_us = None
    agent.urgent = False


def _recheck_us(agent: Agent, now_us: int) -> int:
    """When to look for a task again, in case the mailbox's hint of one is lost."""
    soonest_us = min(agent.interval_us or 0, _MAX_GRACE_US)
    return now_us + min(max(soonest_us, (now_us - agent.quiet_us) // 10), _MAX_RECHECK_US)
