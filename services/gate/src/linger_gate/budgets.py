"""An owner's calendar day, and how much of its cap is used. No job has to run at midnight."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from linger.gate.v1 import gate_pb2 as pb
from linger_api import money
from linger_gate import accounts, tables
from linger_gate.accounts import ACCOUNTS, Account
from linger_runtime import fields
from linger_runtime.clock import SECOND_US, Clock, timestamp
from linger_runtime.records import Record, Records


class Policy(NamedTuple):
    """What holds for an owner that has nothing of its own."""

    cap_minor: int
    time_zone: str
    currency: str


class Budget(Record):
    owner_id: str
    cap_minor: int | None
    time_zone: str
    end_us: int = 0
    used_minor: int = 0
    day: int = 0

    def cap(self, policy: Policy) -> int:
        return policy.cap_minor if self.cap_minor is None else self.cap_minor

    def to_proto(self, policy: Policy) -> pb.Spending:
        return pb.Spending(
            cap=money.from_minor(self.cap(policy), policy.currency),
            used=money.from_minor(self.used_minor, policy.currency),
            reset_time=timestamp(self.end_us),
        )


BUDGETS = Records(tables.budgets, Budget)


def midnight_after(time_us: int, zone: str) -> int:
    local = datetime.fromtimestamp(time_us // SECOND_US, ZoneInfo(zone))
    # Where the clocks skip midnight, this is the moment at which they do.
    midnight = datetime.combine(local.date() + timedelta(days=1), time(), local.tzinfo)
    return int(midnight.timestamp()) * SECOND_US


def bring_up_to_date(budget: Budget, zone: str, now_us: int) -> Budget:
    if zone != budget.time_zone:
        # The day runs on to a midnight of the new zone, so neither it nor the next is cut short.
        budget.time_zone, budget.end_us = zone, midnight_after(budget.end_us - 1, zone)
    if now_us >= budget.end_us:
        budget.end_us, budget.used_minor = midnight_after(now_us, zone), 0
        budget.day += 1
    return budget


def current(
    conn: sa.Connection, owners: Iterable[Account], policy: Policy, now_us: int
) -> dict[str, Budget]:
    """To change one, hold its owner's lock: that row exists even before the first hold."""
    zones = {owner.id: owner.time_zone or policy.time_zone for owner in owners}
    stored = {budget.owner_id: budget for budget in BUDGETS.find(conn, zones)}
    return {
        owner_id: bring_up_to_date(
            stored.get(owner_id) or Budget(owner_id, None, zone), zone, now_us
        )
        for owner_id, zone in zones.items()
    }


def spending(
    conn: sa.Connection, account_id: str, policy: Policy, now_us: int
) -> pb.Spending | None:
    """None for an agent."""
    found = ACCOUNTS.find(conn, [account_id])
    if not found:
        raise fields.not_found("account", account_id)
    if found[0].kind != pb.ACCOUNT_KIND_OWNER:
        return None
    return current(conn, found, policy, now_us)[account_id].to_proto(policy)


def update_owner(
    conn: sa.Connection, change: pb.UpdateOwnerRequest, policy: Policy, clock: Clock
) -> pb.Spending:
    owner_id = fields.identifier(change.owner_id, "owner_id")
    owner = accounts.lock(conn, [owner_id], pb.ACCOUNT_KIND_OWNER).get(owner_id)
    if owner is None:
        raise fields.not_found("owner", owner_id)
    now_us = clock.now_us()
    budget = current(conn, [owner], policy, now_us)[owner_id]
    if change.HasField("daily_cap"):
        cap = change.daily_cap
        budget.cap_minor = money.to_minor(cap, policy.currency, "daily_cap") if cap.amount else None
    if change.HasField("time_zone"):
        zone = change.time_zone
        owner.time_zone = fields.time_zone(zone, "time_zone") if zone else None
        bring_up_to_date(budget, owner.time_zone or policy.time_zone, now_us)
    ACCOUNTS.save(conn, [owner])
    BUDGETS.save(conn, [budget])
    return budget.to_proto(policy)
