"""The daily cap: holds are placed within it, and then settled or released, each once."""

from typing import NamedTuple

import sqlalchemy as sa

from linger.events.v1.notices_pb2 import SEVERITY_ACTION_NEEDED, SpendRefused
from linger.gate.v1 import gate_pb2 as pb
from linger.mailbox.v1.mailbox_pb2 import Publication
from linger_api import money
from linger_api.ids import new_id
from linger_api.mailbox import publication
from linger_gate import accounts, budgets, tables
from linger_gate.budgets import BUDGETS, Budget, Policy
from linger_runtime import fields, outbox
from linger_runtime.clock import Clock
from linger_runtime.records import Record, Records
from linger_runtime.refusals import Reason, Refusal


class Hold(Record):
    owner_id: str
    task_id: str
    state: pb.HoldState.ValueType = pb.HOLD_STATE_UNSPECIFIED
    amount_minor: int = 0
    day: int = 0
    update_us: int = 0


class Wish(NamedTuple):
    key: tuple[str, str]
    state: pb.HoldState.ValueType
    amount_minor: int = 0


HOLDS = Records(tables.holds, Hold)


def check_new(hold: pb.NewHold, currency: str) -> Wish:
    return Wish(_key(hold), pb.HOLD_STATE_HELD, money.to_minor(hold.amount, currency, "amount"))


def check_end(end: pb.HoldEnd) -> Wish:
    if end.state not in (pb.HOLD_STATE_SETTLED, pb.HOLD_STATE_RELEASED):
        raise fields.invalid("state must be settled or released.")
    return Wish(_key(end), end.state)


def change(
    conn: sa.Connection, wishes: list[Wish], policy: Policy, clock: Clock
) -> list[pb.HoldResult | Refusal]:
    owners = accounts.lock(conn, {wish.key[0] for wish in wishes}, pb.ACCOUNT_KIND_OWNER)
    ledger = _Ledger(conn, owners, wishes, policy, clock.now_us())  # The time after the locks.
    results = [ledger.grant(wish) for wish in wishes]
    ledger.save(conn)
    return results


class _Ledger:
    def __init__(
        self,
        conn: sa.Connection,
        owners: dict[str, accounts.Account],
        wishes: list[Wish],
        policy: Policy,
        now_us: int,
    ) -> None:
        self._policy = policy
        self._now_us = now_us
        self._budgets = budgets.current(conn, owners.values(), policy, now_us)
        self._holds = {
            (h.owner_id, h.task_id): h for h in HOLDS.find(conn, (w.key for w in wishes))
        }
        self._notices: list[tuple[str, Publication]] = []

    def grant(self, wish: Wish) -> pb.HoldResult | Refusal:
        if wish.key[0] not in self._budgets:
            return fields.not_found("owner", wish.key[0])
        hold = self._holds.get(wish.key) or Hold(*wish.key)
        step = self._place if wish.state == pb.HOLD_STATE_HELD else self._close
        return step(hold, wish) or pb.HoldResult(state=hold.state)

    def save(self, conn: sa.Connection) -> None:
        BUDGETS.save(conn, self._budgets.values())
        HOLDS.save(conn, self._holds.values())
        outbox.add(conn, self._notices, self._now_us)

    def _place(self, hold: Hold, wish: Wish) -> Refusal | None:
        if hold.state == pb.HOLD_STATE_RELEASED:
            detail = f"The hold for {hold.task_id} was released. A task is held only once."
            return Refusal(Reason.WRONG_STATE, detail)
        if hold.state:
            if hold.amount_minor == wish.amount_minor:
                return None
            return Refusal(
                Reason.ID_TAKEN, f"The task {hold.task_id} has a hold of another amount."
            )
        budget = self._budgets[hold.owner_id]
        told, hold.day = hold.day == budget.day, budget.day
        self._keep(hold)
        if budget.used_minor + wish.amount_minor > budget.cap(self._policy):
            return self._refuse(wish, budget, told=told)
        budget.used_minor += wish.amount_minor
        hold.state, hold.amount_minor = wish.state, wish.amount_minor
        return None

    def _close(self, hold: Hold, wish: Wish) -> Refusal | None:
        if hold.state == wish.state:
            return None
        if not hold.state and wish.state == pb.HOLD_STATE_SETTLED:
            return fields.not_found("hold for the task", hold.task_id)
        if hold.state and hold.state != pb.HOLD_STATE_HELD:
            ended = "settled" if hold.state == pb.HOLD_STATE_SETTLED else "released"
            return Refusal(Reason.WRONG_STATE, f"The hold for {hold.task_id} is already {ended}.")
        hold.state = wish.state
        self._keep(hold)
        return None

    def _keep(self, hold: Hold) -> None:
        hold.update_us = self._now_us
        self._holds[hold.owner_id, hold.task_id] = hold

    def _refuse(self, wish: Wish, budget: Budget, *, told: bool) -> Refusal:
        (owner_id, task_id), day = wish.key, budget.to_proto(self._policy)
        requested = money.from_minor(wish.amount_minor, self._policy.currency)
        if not told:
            notice = SpendRefused(
                severity=SEVERITY_ACTION_NEEDED,
                owner_id=owner_id,
                task_id=task_id,
                requested=requested,
                used=day.used,
                cap=day.cap,
                reset_time=day.reset_time,
            )
            key = new_id("refused")
            letter = publication("gate", notice, key=key, subject=f"task/{task_id}", to=[owner_id])
            self._notices.append((key, letter))
        cap, used, reset_time = day.cap.amount, day.used.amount, day.reset_time.ToJsonString()
        detail = (
            f"Holding {requested.amount} would pass the daily cap of {cap} {day.cap.currency}, of "
            f"which {used} is used. It resets at {reset_time}. Only the operator can raise it."
        )
        return Refusal(Reason.DAILY_CAP_EXCEEDED, detail, cap=cap, used=used, reset_time=reset_time)


def _key(hold: pb.NewHold | pb.HoldEnd) -> tuple[str, str]:
    return fields.identifier(hold.owner_id, "owner_id"), fields.identifier(hold.task_id, "task_id")
