"""The rate limit: a bucket per caller that holds `count` calls and refills over `period`."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple, Self

import sqlalchemy as sa

from linger_agent.durations import describe, parse_seconds
from linger_gate.tables import buckets
from linger_runtime.clock import SECOND_US
from linger_runtime.dialects import greatest, insert_from, least
from linger_runtime.refusals import Reason, Refusal


class Rate(NamedTuple):
    calls: int
    step_us: int  # How long one call takes to come back.

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "60/1m" or "60/m"."""
        match = re.fullmatch(r"\s*([0-9]{1,12})\s*/\s*([0-9.]*)(.+)", text)
        if match is None or int(match[1]) == 0:
            raise ValueError(f"{text!r} is not a rate such as 60/1m")
        period_us = parse_seconds((match[2] or "1") + match[3]) * SECOND_US
        if not 0 < period_us < 2**53:
            raise ValueError(f"{text!r} has a period that is zero or too long")
        return cls(int(match[1]), max(1, int(period_us) // int(match[1])))

    @property
    def period_us(self) -> int:
        return self.calls * self.step_us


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


def refusal(rate: Rate, grant: Grant) -> Refusal:
    wait_s = max(1, math.ceil(grant.wait_us / SECOND_US))
    limit = f"{rate.calls} in {describe(rate.period_us / SECOND_US)}"
    detail = f"Too many calls: the limit is {limit}. Try again in {describe(wait_s)}."
    return Refusal(Reason.RATE_LIMITED, detail, wait_s)
