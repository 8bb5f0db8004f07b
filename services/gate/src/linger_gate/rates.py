"""Charges a batch of callers to their buckets, in one statement."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from linger_gate.tables import buckets
from linger_runtime.dialects import greatest, insert_from, least
from linger_runtime.rates import Rate


class Grant(NamedTuple):
    calls: int
    wait_us: int  # Until the caller's next call would pass.


_now, _step, _empty = (
    sa.bindparam(name, type_=sa.BigInteger) for name in ("now_us", "step_us", "empty_us")
)
_insert = insert_from(buckets)
# A bucket is never emptier than empty, even after the rate or the clock has changed.
_full = least(greatest(buckets.c.full_us, _now), _empty)
_granted = least(_insert.excluded.granted, (_empty - _full) // _step)
_CHARGE = _insert.on_conflict_do_update(
    index_elements=buckets.primary_key,
    set_={"granted": _granted, "full_us": _full + _granted * _step},
).returning(*buckets.c["caller_id", "granted", "full_us"])


def charge(
    conn: sa.Connection, quota: int, rate: Rate, wanted: Mapping[str, int], now_us: int
) -> dict[str, Grant]:
    """Let in as many of each caller's calls as fit, and charge for those alone."""
    # As for a full bucket, and sorted so that two replicas cannot deadlock.
    fitting = sorted((caller_id, min(calls, rate.calls)) for caller_id, calls in wanted.items())
    values = [(caller_id, quota, now_us + n * rate.step_us, n) for caller_id, n in fitting]
    empty_us = now_us + rate.period_us
    parameters = {"rows": values, "now_us": now_us, "step_us": rate.step_us, "empty_us": empty_us}
    return {
        caller_id: Grant(granted, full_us + rate.step_us - empty_us)
        for caller_id, granted, full_us in conn.execute(_CHARGE, parameters).all()
    }
