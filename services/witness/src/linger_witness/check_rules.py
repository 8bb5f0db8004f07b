"""When a scheduled job is down, and what its owner is told. No database, and no clock."""

from typing import NamedTuple

from linger.events.v1 import notices_pb2 as notices
from linger.witness.v1 import witness_pb2 as pb
from linger_agent import cron
from linger_runtime.clock import SECOND_US, maybe_timestamp
from linger_witness.timeline import Timeline
from linger_witness.watches import Journal, Watch

# A job's clock may be a little ahead of ours, and its ping is then still for the coming slot.
_SKEW_US = 2 * SECOND_US
_NO_OUTAGES = Timeline(0, [])


class Check(Watch):
    KIND = "check"

    creator_id: str = ""
    digest: str = ""
    ping_uuid: str = ""
    period_us: int | None = None
    cron: str | None = None
    time_zone: str | None = None
    grace_us: int = 0
    from_us: int | None = None
    ping_us: int | None = None
    start_us: int | None = None
    run_id: str = ""
    pings: int = 0
    full_us: int = 0

    def concern_us(self) -> int | None:
        if self.from_us is None or self.down_us is not None:
            return None
        return min(self.from_us, self.start_us or self.from_us)


class Deadline(NamedTuple):
    time_us: int
    reason: notices.DownReason.ValueType


def deadline(check: Check, timeline: Timeline) -> Deadline | None:
    if check.from_us is None or check.down_us is not None:
        return None
    slot_us = _awaited_slot_us(check, check.from_us, timeline)
    late = Deadline(slot_us + check.grace_us, notices.DOWN_REASON_LATE)
    if check.start_us is not None:
        end_us = check.start_us + check.grace_us
        if timeline.end_of_outage(check.start_us, end_us) is None:  # Or its end may be lost.
            return min(late, Deadline(end_us, notices.DOWN_REASON_UNFINISHED))
    return late


def was_pinged(check: Check) -> bool:
    """Since it was made or last resumed."""
    return check.ping_us is not None and (check.from_us or 0) <= check.ping_us + _SKEW_US


def review(check: Check, timeline: Timeline, journal: Journal) -> None:
    due = deadline(check, timeline)
    if due and due.time_us <= timeline.through_us:
        _go_down(check, due.time_us, due.reason, journal)
    else:
        check.due_us = due.time_us if due else None


def take_ping(check: Check, kind: int, run_id: str, journal: Journal) -> None:
    now_us = journal.now_us
    if kind == pb.PING_KIND_START and check.from_us is not None:
        check.start_us, check.run_id = now_us, run_id
    elif kind in (pb.PING_KIND_SUCCESS, pb.PING_KIND_FAILURE):
        resume(check, journal)
        check.ping_us = now_us
        check.from_us = now_us + (_SKEW_US if check.cron else 0)
        if kind == pb.PING_KIND_FAILURE or run_id in ("", check.run_id):
            check.start_us = None
        if kind == pb.PING_KIND_SUCCESS and check.down_us is not None:
            _come_up(check, check.down_us, journal)
        elif kind == pb.PING_KIND_FAILURE and check.down_us is None:
            _go_down(check, now_us, notices.DOWN_REASON_FAILED, journal)
    review(check, _NO_OUTAGES, journal)  # Outages only put a deadline off. The sweeper knows them.


def resume(check: Check, journal: Journal) -> None:
    if check.from_us is None:
        check.from_us = journal.now_us
        journal.note(check, True, journal.now_us)
        review(check, _NO_OUTAGES, journal)


def pause(check: Check, journal: Journal) -> None:
    if check.down_us is not None:
        journal.close(check, None)
    if check.from_us is not None:
        journal.note(check, None, journal.now_us)
    check.from_us = check.due_us = check.down_us = check.start_us = None


def _awaited_slot_us(check: Check, from_us: int, timeline: Timeline) -> int:
    """The first slot that our downtime does not excuse."""
    slot_us = _slot_after(check, from_us)
    # A job with a period has no exact time, and may come a little early.
    early_us = check.period_us // 10 if check.period_us else _SKEW_US
    if timeline.end_of_outage(slot_us - early_us, slot_us + check.grace_us) is None:
        return slot_us
    # Any outage excuses the first slot. A later one needs an outage at its very start or end, or
    # frequent restarts would hide a dead job.
    after_us = slot_us
    while True:
        slot_us = _slot_after(check, after_us)
        end_us = slot_us + check.grace_us
        if back_us := timeline.end_of_outage(slot_us, slot_us):
            after_us = back_us
        elif back_us := timeline.end_of_outage(end_us, end_us):
            after_us = back_us - check.grace_us
        else:
            return slot_us


def _slot_after(check: Check, time_us: int) -> int:
    if check.period_us:
        return time_us + check.period_us
    slot = cron.next_after(check.cron or "", check.time_zone or "UTC", time_us // SECOND_US)
    return int(slot) * SECOND_US


def _go_down(
    check: Check, time_us: int, reason: notices.DownReason.ValueType, journal: Journal
) -> None:
    check.down_us, check.due_us, check.start_us = time_us, None, None
    notice = notices.CheckDown(
        severity=notices.SEVERITY_ACTION_NEEDED,
        owner_id=check.owner_id,
        check_id=check.id,
        check_name=check.name,
        reason=reason,
        last_ping_time=maybe_timestamp(check.ping_us),
    )
    journal.open(check, notice, "down", urgent=True)
    journal.note(check, False, time_us)


def _come_up(check: Check, down_us: int, journal: Journal) -> None:
    # A run that began while it was down, and is not the one that just ended, is not held to time.
    check.down_us = check.start_us = None
    notice = notices.CheckUp(
        severity=notices.SEVERITY_INFO,
        owner_id=check.owner_id,
        check_id=check.id,
        check_name=check.name,
        down_seconds=(journal.now_us - down_us) // SECOND_US,
    )
    journal.close(check, notice)
    journal.note(check, True, journal.now_us)
