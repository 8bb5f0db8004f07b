"""Charges a batch of callers to their buckets, in one statement."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from linger_gate.tables import buckets
from linger_runtime.dialects import KEY, greatest, insert_from, least, rows
from linger_runtime.rates import Rate

# Quotas beside those of the proto's enum.
HOOK_POSTS = -1
HOOK_BYTES = -2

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
_refunds = rows("refunds", caller_id=KEY, quota=sa.SmallInteger, time_us=sa.BigInteger)
_REFUND = (
    sa.update(buckets)
    .where(buckets.c.caller_id == _refunds.c.caller_id, buckets.c.quota == _refunds.c.quota)
    .values(full_us=buckets.c.full_us - _refunds.c.time_us)
)


def charge(
    conn: sa.Connection, quota: int, rate: Rate, costs: Sequence[tuple[str, int]], now_us: int
) -> list[int]:
    """Let in each (caller, cost) that fits, and charge for those alone.

    Returns how long each would have to wait, which is zero for those that were let in.
    """
    if not costs:
        return []
    wanted: Counter[str] = Counter()
    for caller_id, cost in costs:
        wanted[caller_id] += cost
    # As for a full bucket, and sorted so that two replicas cannot deadlock.
    fitting = sorted((caller_id, min(cost, rate.calls)) for caller_id, cost in wanted.items())
    values = [(caller_id, quota, now_us + n * rate.step_us, n) for caller_id, n in fitting]
    empty_us = now_us + rate.period_us
    parameters = {"rows": values, "now_us": now_us, "step_us": rate.step_us, "empty_us": empty_us}
    charged = conn.execute(_CHARGE, parameters).all()
    left = {caller_id: granted for caller_id, granted, _ in charged}
    spare_us = {caller_id: empty_us - full_us for caller_id, _, full_us in charged}

    waits_us = []
    for caller_id, cost in costs:
        if cost <= left[caller_id]:
            left[caller_id] -= cost
            waits_us.append(0)
        else:
            waits_us.append(max(1, (cost - left[caller_id]) * rate.step_us - spare_us[caller_id]))
    if refunds := [(caller_id, quota, n * rate.step_us) for caller_id, n in left.items() if n]:
        conn.execute(_REFUND, {"refunds": refunds})
    return waits_us


def forget(conn: sa.Connection, quota: int, caller_ids: Sequence[str]) -> None:
    conn.execute(
        sa.delete(buckets).where(buckets.c.caller_id.in_(caller_ids), buckets.c.quota == quota)
    )
