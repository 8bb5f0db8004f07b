"""Witnessed time: which stretches of the past were our own downtime."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import sqlalchemy as sa

from linger_runtime.clock import DAY_US, SECOND_US
from linger_runtime.dialects import insert_from
from linger_witness.tables import outages, witnessed

# Longer than gateways take between reports, so that one that keeps shedding keeps time stopped.
_SHEDDING_US = 2 * SECOND_US
# Longer than the longest period and grace of a check together.
_KEEP_US = 800 * DAY_US

_START = insert_from(witnessed).on_conflict_do_nothing()
_LOCK = sa.select(*witnessed.c["through_us", "shedding_us"]).with_for_update()
_THROUGH = sa.select(witnessed.c.through_us)
_OUTAGES = (
    sa.select(*outages.c["start_us", "end_us"])
    .where(outages.c.end_us > sa.bindparam("since_us"))
    .order_by(outages.c.end_us)
)


class Timeline:
    """Nothing is known of the time after `through_us`, so no deadline in it has passed."""

    def __init__(self, through_us: int, downtimes: Sequence[tuple[int, int]]) -> None:
        """`downtimes` are (start, end) pairs, in order and apart."""
        self.through_us = through_us
        self._starts = [start for start, _ in downtimes]
        self._ends = [end for _, end in downtimes]
        self._totals = [0, *accumulate(end - start for start, end in downtimes)]

    def downtime_since(self, time_us: int) -> int:
        first = bisect_right(self._ends, time_us)
        if first == len(self._ends):
            return 0
        return self._totals[-1] - self._totals[first] - max(0, time_us - self._starts[first])

    def end_of_outage(self, from_us: int, to_us: int) -> int | None:
        """Of the first outage that touches this stretch, if any does."""
        first = bisect_left(self._ends, from_us)
        touches = first < len(self._ends) and self._starts[first] <= to_us
        return self._ends[first] if touches else None


class Testimony(NamedTuple):
    """What one gateway says."""

    serving: bool
    serving_since_us: int | None
    shedding: bool


def start(conn: sa.Connection, now_us: int) -> None:
    conn.execute(_START, {"rows": [(1, now_us, 0)]})


def through(conn: sa.Connection) -> int:
    return int(conn.execute(_THROUGH).scalar_one())


def lock(conn: sa.Connection) -> tuple[int, int]:
    through_us, shedding_us = conn.execute(_LOCK).one()
    return through_us, shedding_us


def load(conn: sa.Connection, through_us: int, since_us: int) -> Timeline:
    found = conn.execute(_OUTAGES, {"since_us": since_us})
    return Timeline(through_us, [(start_us, end_us) for start_us, end_us in found])


def account(conn: sa.Connection, testimony: Testimony, now_us: int, gap_us: int) -> None:
    """Move `through_us` to now. What no gateway vouches for on the way becomes an outage."""
    if not (testimony.serving or testimony.shedding):
        return  # Another gateway may yet vouch for this time.
    through_us, shedding_us = lock(conn)
    if testimony.shedding:
        shedding_us = now_us + _SHEDDING_US
    since_us = testimony.serving_since_us
    # After a long pause, either side may have been frozen without knowing it.
    if since_us is None or now_us - since_us > gap_us:
        since_us = now_us
    down_until_us = min(max(since_us, shedding_us), now_us)
    if down_until_us > through_us:
        _add_outage(conn, through_us, down_until_us)
    values = {"through_us": max(through_us, now_us), "shedding_us": shedding_us}
    conn.execute(sa.update(witnessed), values)


def note_shedding(conn: sa.Connection, now_us: int) -> None:
    account(conn, Testimony(False, None, True), now_us, 0)


def _add_outage(conn: sa.Connection, start_us: int, end_us: int) -> None:
    going_on = sa.update(outages).where(outages.c.end_us == start_us).values(end_us=end_us)
    if not conn.execute(going_on).rowcount:
        conn.execute(sa.insert(outages).values(start_us=start_us, end_us=end_us))
        conn.execute(sa.delete(outages).where(outages.c.end_us < end_us - _KEEP_US))
