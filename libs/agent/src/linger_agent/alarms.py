"""What a poll needs to know of timers and waits. An idle one loads nothing more of them."""

import time

from linger_agent.spool import Spool

_NEXT = """SELECT min(at) FROM (
    SELECT min(due_at) AS at FROM timers WHERE NOT paused
    UNION ALL SELECT min(expire_at) FROM timers WHERE paused
    UNION ALL SELECT min(recheck_at) FROM waits WHERE recheck_at IS NOT NULL
)"""


def next_at(spool: Spool) -> float | None:
    moment: float | None = spool.one(_NEXT)
    return moment


def ring(spool: Spool) -> None:
    """Make the events that are due. It is one transaction, so overlapping polls make each once."""
    moment = next_at(spool)
    is_due = moment is not None and moment <= time.time()
    if is_due or spool.one("SELECT 1 FROM timers WHERE pid IS NOT NULL LIMIT 1"):
        from linger_agent import timers, waits

        with spool.transaction():
            now = time.time()
            timers.clear_up(spool, now)
            timers.fire_due(spool, now)
            waits.recheck_due(spool, now)
