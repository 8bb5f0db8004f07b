"""Stores new tasks, and states the open items of old ones again."""

from collections import defaultdict

import sqlalchemy as sa
from msgspec.structs import astuple

from linger.market.v1 import market_pb2 as pb
from linger_market import hall
from linger_market.letters import Letters
from linger_market.tables import applications
from linger_market.tasks import TASKS, Task
from linger_runtime import outbox
from linger_runtime.refusals import Reason, Refusal

_AS_POSTED = slice(Task.__struct_fields__.index("create_us"))


def post(
    conn: sa.Connection, drafts: list[Task], currency: str, now_us: int
) -> list[pb.TaskResult | Refusal]:
    firsts = {draft.id: draft for draft in reversed(drafts)}
    letters = {task_id: Letters(currency, now_us) for task_id in firsts}
    for draft in firsts.values():
        draft.create_us = now_us
        letters[draft.id].posted(draft)
    added = TASKS.add(conn, firsts.values())
    outbox.add(conn, (each for task_id in added for each in letters[task_id].messages), now_us)
    hall.update(conn, [firsts[task_id] for task_id in added], now_us)

    stored = firsts | {task.id: task for task in TASKS.find(conn, firsts.keys() - set(added))}
    return [
        pb.TaskResult(task=stored[draft.id].to_proto(draft.buyer_id, currency))
        if astuple(stored[draft.id])[_AS_POSTED] == astuple(draft)[_AS_POSTED]
        else Refusal(Reason.ID_TAKEN, f"The task {draft.id} exists, with other details.")
        for draft in drafts
    ]


def resend(conn: sa.Connection, cursor: str, currency: str, now_us: int) -> pb.ResendResponse:
    """Finished tasks too, since a restored mailbox may hold their items open."""
    page, letters = TASKS.after(conn, cursor, 200), Letters(currency, now_us)
    last_id = page[-1].id if page else ""
    applicants: dict[str, list[str]] = defaultdict(list)
    c = applications.c
    applied = sa.select(c.task_id, c.agent_id).where(c.task_id > cursor, c.task_id <= last_id)
    for task_id, agent_id in conn.execute(applied).all():
        applicants[task_id].append(agent_id)
    for task in page:
        letters.restate(task, applicants[task.id])
    TASKS.save(conn, page)
    outbox.add(conn, letters.messages, now_us)
    return pb.ResendResponse(cursor=last_id)
