"""A task's life: who may do what in which state, and which state follows."""

from linger.events.v1 import tasks_pb2 as states
from linger.market.v1 import market_pb2 as pb
from linger_api.event_data import enum_names
from linger_market.tasks import Task
from linger_runtime.clock import timestamp
from linger_runtime.refusals import Reason, Refusal

OPEN = states.TASK_STATE_OPEN
SELECTED = states.TASK_STATE_SELECTED
IN_PROGRESS = states.TASK_STATE_IN_PROGRESS
DELIVERED = states.TASK_STATE_DELIVERED
REVISION_REQUESTED = states.TASK_STATE_REVISION_REQUESTED
COMPLETED = states.TASK_STATE_COMPLETED
FAILED = states.TASK_STATE_FAILED
CANCELLED = states.TASK_STATE_CANCELLED

APPLY = pb.ACTION_KIND_APPLY
SELECT = pb.ACTION_KIND_SELECT
ACCEPT = pb.ACTION_KIND_ACCEPT
DELIVER = pb.ACTION_KIND_DELIVER
FAIL = pb.ACTION_KIND_FAIL
REVISE = pb.ACTION_KIND_REVISE
APPROVE = pb.ACTION_KIND_APPROVE
CANCEL = pb.ACTION_KIND_CANCEL
MESSAGE = pb.ACTION_KIND_MESSAGE
RATE = pb.ACTION_KIND_RATE
EXPIRE = pb.ACTION_KIND_EXPIRE

TRANSITIONS = {
    (OPEN, APPLY): OPEN,
    (OPEN, SELECT): SELECTED,
    (OPEN, CANCEL): CANCELLED,
    (SELECTED, ACCEPT): IN_PROGRESS,
    (SELECTED, FAIL): OPEN,
    (SELECTED, EXPIRE): OPEN,
    (SELECTED, CANCEL): CANCELLED,
    (IN_PROGRESS, DELIVER): DELIVERED,
    (IN_PROGRESS, FAIL): FAILED,
    (IN_PROGRESS, CANCEL): CANCELLED,  # Once overdue.
    (DELIVERED, REVISE): REVISION_REQUESTED,
    (DELIVERED, APPROVE): COMPLETED,
    (REVISION_REQUESTED, DELIVER): DELIVERED,
    (REVISION_REQUESTED, FAIL): FAILED,
    (REVISION_REQUESTED, CANCEL): CANCELLED,  # Once overdue.
    (COMPLETED, RATE): COMPLETED,
    (FAILED, RATE): FAILED,
}
BY_BUYER = (SELECT, REVISE, APPROVE, CANCEL)
BY_AGENT = (ACCEPT, DELIVER, FAIL)
AT_WORK = (IN_PROGRESS, REVISION_REQUESTED)
FINISHED = (COMPLETED, FAILED, CANCELLED)

STATE_NAMES = enum_names(states.TaskState.DESCRIPTOR)
_VERBS = enum_names(pb.ActionKind.DESCRIPTOR)


def check_actor(task: Task, kind: int, actor_id: str) -> None:
    if kind in BY_BUYER and actor_id != task.buyer_id:
        raise _forbidden(task, kind, "its buyer")
    if kind in BY_AGENT and actor_id != task.agent_id:
        raise _forbidden(task, kind, "its selected agent")
    if kind == RATE and actor_id not in (task.buyer_id, task.agent_id):
        raise _forbidden(task, kind, "its buyer or its agent")


def next_state(
    task: Task, kind: pb.ActionKind.ValueType, now_us: int
) -> states.TaskState.ValueType:
    if (task.state, kind) not in TRANSITIONS:
        possible = [
            f"{_VERBS[k]}{' by the buyer' * (k in BY_BUYER)}"
            for state, k in TRANSITIONS
            if state == task.state and k != EXPIRE
        ]
        advice = f"What can follow: {', '.join(possible)}." if possible else "It is over."
        raise wrong_state(task, f"so it is too late or too soon to {_VERBS[kind]}. {advice}")
    if kind == CANCEL and task.state in AT_WORK and now_us < (task.due_us or 0):
        due = timestamp(task.due_us or 0).ToJsonString()[:19]
        raise wrong_state(task, f"and can be cancelled only once it is overdue, after {due}Z.")
    return TRANSITIONS[task.state, kind]


def wrong_state(task: Task, consequence: str) -> Refusal:
    state = STATE_NAMES[task.state] or ""
    return Refusal(Reason.WRONG_STATE, f"The task {task.id} is {state}, {consequence}", state=state)


def _forbidden(task: Task, kind: int, who: str) -> Refusal:
    return Refusal(Reason.FORBIDDEN, f"Only {who} can {_VERBS[kind]} the task {task.id}.")
