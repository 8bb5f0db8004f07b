"""Carries actions through their steps, asking the gate in between."""

import asyncio
from collections.abc import Callable

import sqlalchemy as sa
from msgspec.structs import replace

from linger.events.v1.selections_pb2 import SELECTION_STATE_EXPIRED, SELECTION_STATE_UNSPECIFIED
from linger.gate.v1.gate_pb2 import Account, Decision, SelectionResult
from linger.market.v1.market_pb2 import Action
from linger_api import money
from linger_api.gate import GateClient
from linger_market import rules
from linger_market.ledger import Ledger
from linger_market.lifecycle import APPLY, EXPIRE, SELECT
from linger_market.rules import Question, Step, Verdict
from linger_market.tables import tasks
from linger_market.tasks import Task
from linger_runtime.batcher import Batcher
from linger_runtime.database import Database
from linger_runtime.refusals import Reason, Refusal

_MAX_ROUNDS = 10
_TO_FOLLOW_UP = (
    sa.select(tasks.c.id)
    .where(tasks.c.follow_up_us <= sa.bindparam("now_us"))
    .order_by(tasks.c.follow_up_us)
    .limit(500)
)


class Actions:
    def __init__(
        self, database: Database, gate: GateClient, currency: str, on_letters: Callable[[], None]
    ) -> None:
        self._database = database
        self._gate = gate
        self._currency = currency
        self._on_letters = on_letters
        self._take: Callable[[Step], asyncio.Future[Task | Question]] = Batcher(
            self._commit,
            name="Steps",
            peer="the market's database",
            timeout_s=30,
            max_queued=100_000,
            weigh=lambda step: step.action.ByteSize(),
        ).submit

    async def do(self, action: Action) -> Task:
        step = Step(action)
        for _ in range(_MAX_ROUNDS):
            outcome = await self._take(step)
            if isinstance(outcome, Question):
                step = Step(outcome.action, await self._ask(outcome), outcome.action != action)
            elif step.for_another:  # A pending action was in the way, and is now finished.
                step = Step(action)
            else:
                return outcome
        raise Refusal(Reason.OVERLOADED, "The task keeps changing. Try again.", 1)

    async def follow_up(self) -> int:
        """The chore: finishes what a crash left pending, and asks about overdue selections."""
        task_ids = await self._database.read(_to_follow_up, self._database.clock.now_us())
        tries = (self.do(rules.expiry(task_id)) for task_id in task_ids)
        for outcome in await asyncio.gather(*tries, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        return len(task_ids)

    async def _commit(self, steps: list[Step]) -> list[Task | Question | Refusal]:
        outcomes = await self._database.write(self._take_all, steps)
        self._on_letters()
        return outcomes

    def _take_all(self, conn: sa.Connection, steps: list[Step]) -> list[Task | Question | Refusal]:
        ledger = Ledger(conn, [s.action for s in steps], self._currency, self._database.clock)
        outcomes: list[Task | Question | Refusal] = []
        for step in steps:
            try:
                outcome = rules.take(ledger, step)
                outcomes.append(replace(outcome) if isinstance(outcome, Task) else outcome)
            except Refusal as refusal:
                outcomes.append(refusal)
        ledger.save(conn)
        return outcomes

    async def _ask(self, question: Question) -> Verdict:
        try:
            return Verdict(question.task.selection_id, await self._consult(*question))
        except Refusal as refusal:
            if not refusal.final:
                raise
            if question.action.kind in rules.WISHES:  # The gate has lost it to a restore.
                lost = SelectionResult(state=SELECTION_STATE_EXPIRED)
                return Verdict(question.task.selection_id, lost)
            return Verdict(question.task.selection_id, refusal)

    async def _consult(self, action: Action, task: Task) -> Account | SelectionResult:
        gate = self._gate
        if action.kind == APPLY:
            counting = gate.count_application(action.actor_id, task.id)
            return (await asyncio.gather(counting, gate.get_account(action.actor_id)))[1]
        if action.kind == SELECT:
            # One hold per task: asking again, for a later selection, holds nothing more.
            price = money.from_minor(task.price_minor, self._currency)
            await gate.place_hold(task.buyer_id, task.id, price)
            return await gate.open_selection(
                task.selection_id, task_id=task.id, agent_id=action.agent_id
            )
        wish = SELECTION_STATE_UNSPECIFIED if action.kind == EXPIRE else rules.WISHES[action.kind]
        return await gate.decide(Decision(selection_id=task.selection_id, state=wish))


def _to_follow_up(conn: sa.Connection, now_us: int) -> list[str]:
    return list(conn.scalars(_TO_FOLLOW_UP, {"now_us": now_us}))
