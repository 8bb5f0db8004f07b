"""What an action does to a task. No database, and no call to another service.

An action that needs the gate's word takes two steps. The first stores it as the task's pending
action and answers with a Question. The second brings the Verdict. Anyone may take the second: the
caller, the next action on that task, or the chore. So a crash in between leaves nothing stuck.
"""

from typing import NamedTuple

from msgspec.structs import replace

from linger.events.v1 import selections_pb2 as selections
from linger.gate.v1 import gate_pb2 as gate
from linger.market.v1.market_pb2 import Action
from linger_api.ids import new_id
from linger_market import lifecycle as life
from linger_market.inputs import digest_of
from linger_market.ledger import Ledger
from linger_market.tasks import Application, Task
from linger_runtime import fields
from linger_runtime.clock import SECOND_US
from linger_runtime.records import pack, unpack
from linger_runtime.refusals import Reason, Refusal

MAX_APPLICANTS = 500

# What each way out of a selection needs the gate to say.
WISHES = {
    life.ACCEPT: selections.SELECTION_STATE_ACCEPTED,
    life.FAIL: selections.SELECTION_STATE_CANCELLED,
    life.CANCEL: selections.SELECTION_STATE_CANCELLED,
    life.EXPIRE: selections.SELECTION_STATE_EXPIRED,
}
_FOLLOW_UP_US = 2 * SECOND_US


class Question(NamedTuple):
    action: Action
    task: Task


class Verdict(NamedTuple):
    selection_id: str
    answer: gate.Account | gate.SelectionResult | Refusal


class Step(NamedTuple):
    action: Action
    verdict: Verdict | None = None
    for_another: bool = False  # Then it only finishes what is pending, and starts nothing anew.


def take(ledger: Ledger, step: Step) -> Task | Question:
    """Raises a refusal. Whatever was changed before that is true, and is to be saved."""
    action, verdict, for_another = step
    task = ledger.tasks.get(action.task_id)
    if task is None:
        raise fields.not_found("task", action.task_id)
    if verdict and action.kind != life.APPLY:
        _heed(ledger, task, action, verdict)
    digest = digest_of(action)
    if for_another or _is_repeat(ledger, task, action, digest):
        return task
    if verdict and isinstance(verdict.answer, Refusal):
        raise verdict.answer
    if action.kind == life.MESSAGE:
        return _pass_on(ledger, task, action, digest, _correspondent(ledger, task, action))
    if task.pending:
        return Question(unpack(task.pending, Action), replace(task))
    if action.kind == life.EXPIRE and not _is_overdue(task, ledger.now_us):
        return task
    return _begin(ledger, task, step, digest)


def expiry(task_id: str) -> Action:
    text = "The selected agent did not accept in time."
    return Action(task_id=task_id, kind=life.EXPIRE, key=new_id("expiry"), text=text)


def _begin(ledger: Ledger, task: Task, step: Step, digest: str) -> Task | Question:
    action = step.action
    application = ledger.applications.get((task.id, action.actor_id))
    if action.kind in life.BY_AGENT and application and application.lapsed:
        detail = f"Your selection for {task.id} is over, and the task went back to the pool."
        raise Refusal(Reason.SELECTION_EXPIRED, detail)
    life.check_actor(task, action.kind, action.actor_id)
    life.next_state(task, action.kind, ledger.now_us)

    if action.kind == life.APPLY:
        return _apply(ledger, task, step)
    if action.kind == life.RATE:
        return _pass_on(ledger, task, action, digest, task.agent_id or "")
    if action.kind == life.SELECT:
        if not ledger.standing(task, action.agent_id):
            raise fields.not_found("applicant", action.agent_id)
        task.selection_id = new_id("s")
    elif task.state != life.SELECTED:
        _move(ledger, task, action)
        return task
    task.pending = pack(action)
    task.follow_up_us = ledger.now_us + _FOLLOW_UP_US
    return Question(action, replace(task))


def _is_repeat(ledger: Ledger, task: Task, action: Action, digest: str) -> bool:
    if action.kind == life.APPLY:
        application = ledger.standing(task, action.actor_id)
        if application and task.state == life.OPEN:
            application.text = action.text or application.text
        is_its_own = task.agent_id == action.actor_id and task.state not in life.FINISHED
        return bool(application) and (task.state == life.OPEN or is_its_own)
    earlier = ledger.digests.get((task.id, action.key))
    if earlier not in (None, digest):
        if action.kind == life.RATE:
            raise life.wrong_state(task, "and you have already rated it.")
        raise Refusal(Reason.KEY_REUSED, "The key was used for another action. Use a new one.")
    # A model that has lost its memory repeats its last move, under a new key.
    return earlier is not None or digest == task.cause


def _is_overdue(task: Task, now_us: int) -> bool:
    return task.state == life.SELECTED and now_us >= (task.follow_up_us or 0)


def _heed(ledger: Ledger, task: Task, action: Action, verdict: Verdict) -> None:
    """Finish the pending action, unless another has. A verdict on an old selection is ignored."""
    answer = verdict.answer
    if (task.pending, task.selection_id) == (pack(action), verdict.selection_id):
        task.pending = task.follow_up_us = None
        if isinstance(answer, gate.SelectionResult):
            _follow_selection(ledger, task, action, answer)


def _follow_selection(
    ledger: Ledger, task: Task, action: Action, selection: gate.SelectionResult
) -> None:
    if action.kind == life.SELECT:
        chosen = ledger.applications[task.id, action.agent_id]
        task.agent_id, task.agent_name = chosen.agent_id, chosen.agent_name
        task.seller_id, task.hold = chosen.owner_id, gate.HOLD_STATE_HELD
        _move(ledger, task, action, selection.due_time.ToMicroseconds())
    elif selection.state == WISHES[action.kind]:
        _move(ledger, task, action)
    elif selection.state == selections.SELECTION_STATE_PENDING:  # The gate's clock is behind ours.
        task.follow_up_us = ledger.now_us + _FOLLOW_UP_US
    elif selection.state == selections.SELECTION_STATE_ACCEPTED:  # Before a restore of ours.
        _move(ledger, task, Action(task_id=task.id, kind=life.ACCEPT, key=new_id("accept")))
    else:
        _move(ledger, task, expiry(task.id))


def _move(ledger: Ledger, task: Task, action: Action, accept_by_us: int | None = None) -> None:
    previous, agent_id = task.state, task.agent_id
    task.state = life.TRANSITIONS[previous, action.kind]
    task.cause = digest_of(action)
    task.due_us = task.follow_up_us = accept_by_us
    if task.state in life.AT_WORK:
        task.due_us = ledger.now_us + task.deliver_within_s * SECOND_US
    elif task.state == life.OPEN:
        ledger.applications[task.id, agent_id or ""].lapsed = True
        task.applicants -= 1
        task.agent_id = task.agent_name = task.seller_id = None
    elif task.state in life.FINISHED and task.hold:
        paid = task.state == life.COMPLETED
        task.hold = gate.HOLD_STATE_SETTLED if paid else gate.HOLD_STATE_RELEASED
    ledger.record(task, action, task.cause, agent_id or "")
    ledger.letters.moved(task, action, previous, agent_id)


def _apply(ledger: Ledger, task: Task, step: Step) -> Task | Question:
    """It is not made pending: the gate only counts it, and a popular task must not queue."""
    if task.applicants >= MAX_APPLICANTS:
        raise life.wrong_state(task, f"but has {MAX_APPLICANTS} applicants, and takes no more.")
    agent = step.verdict and step.verdict.answer
    if not isinstance(agent, gate.Account):
        return Question(step.action, task)
    said = (step.action.text, ledger.now_us)
    application = Application(task.id, agent.id, agent.name, agent.owner_id, *said)
    ledger.applications[task.id, agent.id] = application
    task.applicants += 1
    ledger.letters.applied(task, application)
    return task


def _correspondent(ledger: Ledger, task: Task, action: Action) -> str:
    """The agent at one end of a message."""
    by_buyer = action.actor_id == task.buyer_id
    agent_id = (action.agent_id or task.agent_id) if by_buyer else action.actor_id
    if agent_id is None:
        if task.applicants != 1:
            raise fields.invalid(f"agent_id is needed: the task has {task.applicants} applicants.")
        known = (each for each in ledger.applications.values() if each.task_id == task.id)
        agent_id = next((each.agent_id for each in known if not each.lapsed), "")
    undecided = task.state in (life.OPEN, life.SELECTED)
    if agent_id == task.agent_id or (undecided and ledger.standing(task, agent_id)):
        return agent_id
    detail = (
        "Messages pass between a task's buyer and its agent, or an applicant until one accepts."
    )
    raise Refusal(Reason.FORBIDDEN, detail)


def _pass_on(ledger: Ledger, task: Task, action: Action, digest: str, agent_id: str) -> Task:
    """A message or a rating, for the other party."""
    other_id = agent_id if action.actor_id == task.buyer_id else task.buyer_id
    ledger.record(task, action, digest, agent_id)
    ledger.letters.said(task, action, other_id)
    if action.kind == life.RATE and task.seller_id != task.buyer_id:
        ledger.rate(other_id, action.stars)
    return task
