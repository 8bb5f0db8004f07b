"""The selection timeout. A selection's row lock makes one winner of accept, cancel and timeout."""

from collections.abc import Sequence

import sqlalchemy as sa

from linger.events.v1 import selections_pb2 as states
from linger.gate.v1 import gate_pb2 as pb
from linger.mailbox.v1.mailbox_pb2 import Publication
from linger_api.mailbox import publication
from linger_gate.tables import selections
from linger_runtime import fields, outbox
from linger_runtime.clock import Clock, timestamp
from linger_runtime.records import Record, Records
from linger_runtime.refusals import Reason, Refusal

_WISHES = (0, states.SELECTION_STATE_ACCEPTED, states.SELECTION_STATE_CANCELLED)


class Selection(Record):
    id: str
    task_id: str
    agent_id: str
    announce_to: str
    state: states.SelectionState.ValueType = states.SELECTION_STATE_PENDING
    due_us: int = 0

    def result(self) -> pb.SelectionResult:
        return pb.SelectionResult(state=self.state, due_time=timestamp(self.due_us))


SELECTIONS = Records(selections, Selection)
_OVERDUE = (
    sa.select(selections.c.id)
    .where(selections.c.state == states.SELECTION_STATE_PENDING)
    .where(selections.c.due_us <= sa.bindparam("now_us"))
    .limit(outbox.BATCH)
)


def check_new(new: pb.NewSelection) -> Selection:
    if new.announce_to and not new.announce_to.startswith(fields.SERVICE_PREFIX):
        raise fields.invalid("announce_to must be a service's mailbox, such as service/shop.")
    return Selection(
        fields.identifier(new.id, "id"),
        fields.identifier(new.task_id, "task_id"),
        fields.identifier(new.agent_id, "agent_id"),
        new.announce_to and fields.mailbox_id(new.announce_to, "announce_to"),
    )


def check_decision(decision: pb.Decision) -> pb.Decision:
    fields.identifier(decision.selection_id, "selection_id")
    if decision.state not in _WISHES:
        raise fields.invalid("state must be accepted, cancelled or unset.")
    return decision


def open_all(
    conn: sa.Connection, wanted: list[Selection], timeout_us: int, clock: Clock
) -> list[pb.SelectionResult | Refusal]:
    for new in wanted:
        new.due_us = clock.now_us() + timeout_us
    SELECTIONS.add(conn, wanted)
    stored = {found.id: found for found in SELECTIONS.find(conn, (new.id for new in wanted))}
    return [
        stored[new.id].result()
        if (stored[new.id].task_id, stored[new.id].agent_id) == (new.task_id, new.agent_id)
        else Refusal(Reason.ID_TAKEN, f"The selection {new.id} exists, with other details.")
        for new in wanted
    ]


def decide(
    conn: sa.Connection, decisions: Sequence[pb.Decision], clock: Clock
) -> list[pb.SelectionResult | Refusal]:
    locked = {s.id: s for s in SELECTIONS.lock(conn, (d.selection_id for d in decisions))}
    now_us, decided = clock.now_us(), []
    for decision in decisions:
        selection = locked.get(decision.selection_id)
        if selection and selection.state == states.SELECTION_STATE_PENDING:
            # By the clock, so that a late accept loses even if the chore has not come round.
            outcome = (
                states.SELECTION_STATE_EXPIRED if now_us >= selection.due_us else decision.state
            )
            if outcome:
                selection.state = outcome
                decided.append(selection)
    SELECTIONS.save(conn, decided)
    outbox.add(conn, (_announcement(each) for each in decided if each.announce_to), now_us)
    return [
        locked[d.selection_id].result()
        if d.selection_id in locked
        else fields.not_found("selection", d.selection_id)
        for d in decisions
    ]


def expire_overdue(conn: sa.Connection, clock: Clock) -> int:
    overdue = conn.scalars(_OVERDUE, {"now_us": clock.now_us()})
    return len(decide(conn, [pb.Decision(selection_id=each) for each in overdue], clock))


def _announcement(selection: Selection) -> tuple[str, Publication]:
    data = states.SelectionDecided(
        selection_id=selection.id,
        task_id=selection.task_id,
        agent_id=selection.agent_id,
        state=selection.state,
    )
    key, subject = f"selection/{selection.id}", f"task/{selection.task_id}"
    return key, publication("gate", data, key=key, subject=subject, to=[selection.announce_to])
