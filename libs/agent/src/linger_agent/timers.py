"""Timers. They only make `timer.fired`, and only when a poll looks at them."""

import math
from typing import NamedTuple

from linger_agent import processes, times
from linger_agent.spool import Spool, local_event


class Timer(NamedTuple):
    id: str
    prompt: str
    due_at: float
    every_s: float | None = None
    cron: str | None = None
    zone: str | None = None
    offset_s: int = 0
    expire_at: float | None = None
    max_runs: int | None = None
    pid: int | None = None
    birth: str | None = None
    runs: int = 0
    paused: bool = False

    def advance(self, moment: float) -> tuple[int, float]:
        """How many slots after the one that is due have come by then, and the next after them."""
        if self.every_s:
            passed = max(0, int((moment - self.due_at) // self.every_s))
            return passed, self.due_at + (passed + 1) * self.every_s
        if self.cron and self.zone:
            from linger_agent import cron

            slots = cron.slots_after(self.cron, self.zone, self.due_at - self.offset_s)
            for passed, slot in enumerate(slots):
                if slot + self.offset_s > moment:
                    return passed, slot + self.offset_s
        return 0, math.inf


def select(spool: Spool, condition: str = "1", *values: object) -> list[Timer]:
    query = f"SELECT * FROM timers WHERE {condition}"
    found = (Timer(*row) for row in spool.db.execute(query, values).fetchall())
    return sorted(found, key=lambda timer: timer.due_at)


def save(spool: Spool, timer: Timer) -> None:
    spool.db.execute(f"REPLACE INTO timers VALUES ({', '.join('?' * len(timer))})", timer)


def resume(spool: Spool, timer: Timer, now: float) -> Timer:
    """Slots that passed in the pause are skipped, unless that would leave it none."""
    next_at = timer.advance(now)[1]
    is_skipping = timer.paused and timer.due_at <= now and not _ending(timer, next_at)
    resumed = timer._replace(paused=False, due_at=next_at if is_skipping else timer.due_at)
    save(spool, resumed)
    return resumed


def cancel(spool: Spool, timer_id: str, now: float) -> bool:
    """Its firings that are not settled go too. Returns whether there was anything to cancel."""
    firings = [e for e in spool.about(f"timer/{timer_id}") if e["type"] == "timer.fired"]
    spool.withdraw(firings, now)
    return _end(spool, timer_id, "timer_cancelled", now) or bool(firings)


def clear_up(spool: Spool, now: float) -> None:
    """End those whose process is gone, and those that expired in a pause."""
    over = select(spool, "paused AND expire_at <= ?", now)
    query = "SELECT DISTINCT pid, birth FROM timers WHERE pid IS NOT NULL"
    for pid, birth in spool.db.execute(query).fetchall():
        if processes.birth_of(pid) != birth:
            over += select(spool, "pid = ? AND birth = ?", pid, birth)
    for timer in over:
        _end(spool, timer.id, "timer_ended", now)


def fire_due(spool: Spool, now: float) -> None:
    firings = []
    for due in select(spool, "NOT paused AND due_at <= ?", now):
        missed, next_at = due.advance(min(now, due.expire_at or now))
        timer = due._replace(due_at=next_at, runs=due.runs + 1)
        ending = _ending(timer, next_at)
        data = {
            "timer_id": timer.id,
            "prompt": timer.prompt,
            "due_time": times.stamp(due.due_at),
            "missed": missed,
            "last": bool(ending),
            "ending": ending,
        }
        firings.append(
            local_event("timer.fired", f"timer/{timer.id}", data, f"{timer.id}.{timer.runs}")
        )
        if ending:
            spool.db.execute("DELETE FROM timers WHERE id = ?", [timer.id])
        else:
            save(spool, timer)
    if firings:
        spool.add(firings, now)


def _ending(timer: Timer, next_at: float) -> str:
    if next_at == math.inf:
        return "one_shot"
    if timer.runs == timer.max_runs:
        return "max_runs"
    return "expired" if next_at > (timer.expire_at or math.inf) else ""


def _end(spool: Spool, timer_id: str, reason: str, now: float) -> bool:
    spool.end_waits(f"timer/{timer_id}", reason, now)
    return bool(spool.db.execute("DELETE FROM timers WHERE id = ?", [timer_id]).rowcount)
