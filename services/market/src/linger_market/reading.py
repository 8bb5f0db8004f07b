"""One task, with as much of its applicants, thread and files as a viewer may read."""

from itertools import accumulate

import sqlalchemy as sa

from linger.market.v1 import market_pb2 as pb
from linger_market.tables import applications, entries, files, reputations
from linger_market.tasks import ENTRIES, TASKS, Task
from linger_runtime import fields
from linger_runtime.clock import timestamp

_PAGE = 200
_PAGE_BYTES = 16 * 2**20


def get_task(conn: sa.Connection, request: pb.GetTaskRequest, currency: str) -> pb.GetTaskResponse:
    task, viewer_id = _find(conn, request), request.viewer_id
    # Whose dealings with the buyer the viewer may read. None means everyone's.
    agent_id = task.agent_id if viewer_id == task.seller_id else viewer_id
    if viewer_id == task.buyer_id:
        agent_id = None
    answer = pb.GetTaskResponse(
        task=task.to_proto(viewer_id, currency), applicants=_applicants(conn, task, agent_id)
    )
    _add_thread(conn, answer, agent_id, request.before or task.entries + 1)
    return answer


def get_file(conn: sa.Connection, request: pb.GetFileRequest) -> pb.File:
    # Only an agent that has accepted can deliver, and from then on the parties never change.
    task, file_id = _find(conn, request), fields.identifier(request.file_id, "file_id")
    query = sa.select(files).where(files.c.task_id == task.id, files.c.id == file_id)
    row = conn.execute(query).first() if task.has_party(request.viewer_id) else None
    if row is None:
        raise fields.not_found("file", file_id)
    return pb.File(id=row.id, name=row.name, size=row.size, content=row.content)


def _find(conn: sa.Connection, request: pb.GetTaskRequest | pb.GetFileRequest) -> Task:
    fields.identifier(request.viewer_id, "viewer_id")
    for task in TASKS.find(conn, [fields.identifier(request.task_id, "task_id")]):
        return task
    raise fields.not_found("task", request.task_id)


def _applicants(conn: sa.Connection, task: Task, agent_id: str | None) -> list[pb.Applicant]:
    c = applications.c
    query = (
        sa.select(applications, *reputations.c["ratings", "stars"])
        .outerjoin(reputations, reputations.c.account_id == c.agent_id)
        .where(
            c.task_id == task.id,
            ~c.lapsed,
            sa.true() if agent_id is None else c.agent_id == agent_id,
        )
        .order_by(c.time_us)
    )
    return [
        pb.Applicant(
            agent_id=row.agent_id,
            agent_name=row.agent_name,
            text=row.text,
            apply_time=timestamp(row.time_us),
            ratings=row.ratings,
            stars=row.stars,
        )
        for row in conn.execute(query)
    ]


def _add_thread(
    conn: sa.Connection, answer: pb.GetTaskResponse, agent_id: str | None, before: int
) -> None:
    c, task_id = entries.c, answer.task.id
    visible = (c.task_id == task_id) & (sa.true() if agent_id is None else c.agent_id == agent_id)
    latest = sa.select(c.number, c.size).where(visible, c.number < before).order_by(c.number.desc())
    sizes = conn.execute(latest.limit(_PAGE + 1)).all()
    totals = accumulate(size for _, size in sizes[:_PAGE])
    if not (fitting := sum(total <= _PAGE_BYTES for total in totals)):
        return
    first = sizes[fitting - 1].number
    if fitting < len(sizes):
        answer.earlier = first

    shown = {}
    page = sa.select(entries).where(visible, c.number.between(first, before - 1)).order_by(c.number)
    for entry in ENTRIES.select(conn, page):
        shown[entry.number] = answer.thread.add(
            number=entry.number,
            kind=entry.kind,
            time=timestamp(entry.time_us),
            author_id=entry.author_id,
            agent_id=entry.agent_id,
            text=entry.text,
            stars=entry.stars,
        )
    listed = sa.select(*files.c["entry", "id", "name", "size"]).where(files.c.task_id == task_id)
    for number, file_id, name, size in conn.execute(listed.order_by(files.c.name)):
        if number in shown:
            shown[number].files.add(id=file_id, name=name, size=size)
