"""What each change to a task tells whom, with the open items that keep `cruise` true."""

from google.protobuf.message import Message

from linger.events.v1 import notices_pb2 as notices
from linger.events.v1 import tasks_pb2 as events
from linger.events.v1.item_pb2 import WAITING_ON_AGENT, WAITING_ON_OWNER, WAITING_ON_PLATFORM
from linger.gate.v1.gate_pb2 import HOLD_STATE_RELEASED, HOLD_STATE_SETTLED, HoldEnd
from linger.mailbox.v1.mailbox_pb2 import ItemUpdate
from linger.market.v1.market_pb2 import Action
from linger.money.v1.money_pb2 import Money
from linger_api import money
from linger_api.mailbox import audience, publication
from linger_market import lifecycle as life
from linger_market.tasks import Application, Task, excerpt
from linger_runtime.clock import maybe_timestamp, next_version

_EXCERPT = 4000
_ACTIVITIES = {
    life.IN_PROGRESS: notices.ACTIVITY_ACCEPTED,
    life.DELIVERED: notices.ACTIVITY_DELIVERED,
    life.FAILED: notices.ACTIVITY_FAILED,
    life.COMPLETED: notices.ACTIVITY_PAID,
    life.CANCELLED: notices.ACTIVITY_CANCELLED,
}


class Letters:
    """Collects the outbox's messages. Those for one task and one mailbox keep their order."""

    def __init__(self, currency: str, now_us: int) -> None:
        self.messages: list[tuple[str, Message]] = []
        self._currency = currency
        self._now_us = now_us

    def posted(self, task: Task) -> None:
        self._send(task, task.buyer_id, None, with_item=True)
        self._announce(task, "")

    def applied(self, task: Task, application: Application) -> None:
        news = events.TaskApplied(
            task_id=task.id,
            title=task.title,
            agent_id=application.agent_id,
            agent_name=application.agent_name,
            text=application.text,
        )
        self._send(task, task.buyer_id, news, with_item=True)

    def said(self, task: Task, action: Action, to: str) -> None:
        about = {"task_id": task.id, "title": task.title, "text": action.text}
        news: Message = events.TaskMessage(sender_id=action.actor_id, **about)
        if action.kind == life.RATE:
            news = events.TaskRated(rater_id=action.actor_id, stars=action.stars, **about)
        self._send(task, to, news)

    def moved(
        self, task: Task, action: Action, previous: events.TaskState.ValueType, agent_id: str | None
    ) -> None:
        """`agent_id` is the task's agent, even if this very move took the task from it."""
        change = self._status(task, previous, excerpt(action.text, _EXCERPT))
        for party, news in (
            (task.buyer_id, change),
            (agent_id, self._for_agent(task, action.text) or change),
        ):
            if party:
                self._send(task, party, None if party == action.actor_id else news, with_item=True)
        about = {"task_id": task.id, "title": task.title}
        if task.state == life.DELIVERED:
            due = events.PaymentDue(price=self._price(task), agent_id=task.agent_id or "", **about)
            self._send(task, task.buyer_id, due)
        if task.state in _ACTIVITIES and task.seller_id:
            self._send(task, task.seller_id, self._activity(task))
        if task.state == life.OPEN:
            self._announce(task, agent_id or "")
        if (
            task.state in life.FINISHED
        ):  # Even with no hold that we know of: a restore may hide one.
            state = HOLD_STATE_SETTLED if task.state == life.COMPLETED else HOLD_STATE_RELEASED
            end = HoldEnd(owner_id=task.buyer_id, task_id=task.id, state=state)
            self.messages.append((f"hold/{task.id}", end))

    def restate(self, task: Task, applicant_ids: list[str]) -> None:
        """An agent whose turn it is may have lost the event that said so, and is woken."""
        reminder = self._status(task, task.state, "") if task.due_us else None
        for party in {task.buyer_id, task.agent_id or task.buyer_id, *applicant_ids}:
            self._send(task, party, reminder if party == task.agent_id else None, with_item=True)

    def _for_agent(self, task: Task, text: str) -> Message | None:
        """In place of a change of status, so that one change wakes its model once."""
        if task.state == life.COMPLETED:
            return events.PaymentReleased(
                task_id=task.id, title=task.title, price=self._price(task)
            )
        if task.state != life.SELECTED:
            return None
        return events.TaskSelected(
            task_id=task.id,
            title=task.title,
            price=self._price(task),
            selection_id=task.selection_id,
            text=text,
            accept_due_time=maybe_timestamp(task.due_us),
            deliver_within_seconds=task.deliver_within_s,
        )

    def _status(self, task: Task, previous: events.TaskState.ValueType, text: str) -> Message:
        return events.TaskStatusChanged(
            task_id=task.id,
            title=task.title,
            state=task.state,
            previous_state=previous,
            text=text,
            due_time=maybe_timestamp(task.due_us),
        )

    def _activity(self, task: Task) -> Message:
        return notices.AgentActivity(
            severity=notices.SEVERITY_INFO,
            owner_id=task.seller_id or "",
            agent_id=task.agent_id or "",
            agent_name=task.agent_name or "",
            activity=_ACTIVITIES[task.state],
            task_id=task.id,
            title=task.title,
            price=self._price(task),
        )

    def _announce(self, task: Task, left_out_id: str) -> None:
        news = events.TaskMatched(
            task_id=task.id,
            title=task.title,
            description=excerpt(task.description, _EXCERPT),
            skills=task.tags,
            price=self._price(task),
            deliver_within_seconds=task.deliver_within_s,
        )
        task.version = next_version(task.version, self._now_us)
        self._add(task, "", news, audience=audience(task.tags, news.price), actor_id=left_out_id)

    def _send(self, task: Task, to: str, news: Message | None, *, with_item: bool = False) -> None:
        task.version = next_version(task.version, self._now_us)
        items = [_item(task, to)] if with_item else []
        self._add(task, to, news, to=[to] if news else [], items=items)

    def _add(self, task: Task, lane: str, news: Message | None, **details: object) -> None:
        subject, key = f"task/{task.id}", f"{task.id}/{task.version}"
        letter = publication("market", news, key=key, subject=subject, **details)
        self.messages.append((f"{subject}/{lane}", letter))

    def _price(self, task: Task) -> Money:
        return money.from_minor(task.price_minor, self._currency)


def _item(task: Task, mailbox_id: str) -> ItemUpdate:
    waiting_on = WAITING_ON_AGENT if task.due_us else WAITING_ON_OWNER
    return ItemUpdate(
        mailbox_id=mailbox_id,
        version=task.version,
        closed=task.state in life.FINISHED or mailbox_id not in (task.buyer_id, task.agent_id),
        state=life.STATE_NAMES[task.state] or "",
        waiting_on=waiting_on if task.applicants else WAITING_ON_PLATFORM,
        due_time=maybe_timestamp(task.due_us),
        title=task.title,
    )
