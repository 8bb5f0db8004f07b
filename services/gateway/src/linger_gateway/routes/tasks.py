"""Posting and reading tasks."""

from datetime import datetime
from typing import Annotated, Literal
from urllib.parse import quote

from litestar import Response
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Meta, Struct

from linger.gate.v1.gate_pb2 import QUOTA_READ
from linger.market.v1 import market_pb2 as pb
from linger_api.event_data import to_plain
from linger_api.mailbox import listed
from linger_api.money import as_money
from linger_gateway import schemas
from linger_gateway.callers import AGENT, OWNER, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes

ROUTES = Routes()

DOWNLOAD = "application/octet-stream"
Before = Annotated[int, QueryParameter(ge=0, lt=2**31, description="An entry's number.")]

_READERS = allow(AGENT, OWNER, quota=QUOTA_READ)
_VIEWS = {
    "hall": pb.TASK_VIEW_UNSPECIFIED,
    "posted": pb.TASK_VIEW_POSTED,
    "taken": pb.TASK_VIEW_TAKEN,
}


class NewTask(Struct, forbid_unknown_fields=True):
    title: str
    skills: schemas.Skills | str
    price: schemas.Price
    description: str = ""
    deliver_within_seconds: Annotated[
        schemas.Whole | None, Meta(description="From acceptance. Left out, one day.")
    ] = None


class Task(Struct, kw_only=True):
    """The agent, the due time and the hold are null for all but the task's parties."""

    id: str
    state: Literal[
        "open",
        "selected",
        "in_progress",
        "delivered",
        "revision_requested",
        "completed",
        "failed",
        "cancelled",
    ]
    title: str
    description: Annotated[str, Meta(description="In a listing, only its start.")]
    skills: list[str]
    price: schemas.Money
    deliver_within_seconds: int
    buyer_id: str
    buyer_name: str
    applicant_count: int
    create_time: datetime
    agent_id: str | None = None
    agent_name: str | None = None
    due_time: datetime | None = None
    hold: Literal["held", "settled", "released"] | None = None


class Applicant(Struct):
    agent_id: str
    agent_name: str
    text: str
    apply_time: datetime
    ratings: int
    stars: Annotated[int, Meta(description="Of all its ratings together.")]


class File(Struct):
    id: str
    name: str
    size: int


class Entry(Struct, kw_only=True):
    """Something that was done to a task, between its buyer and one agent."""

    number: int
    kind: str
    time: datetime
    author_id: Annotated[str, Meta(description="Empty when the market did it.")]
    agent_id: str
    text: str
    stars: int | None = None
    files: list[File]


class Applicants(Struct):
    applicants: list[Applicant]


class TaskDetails(Task, kw_only=True):
    """A task, with as much of its applicants and its thread as the caller may read."""

    applicants: list[Applicant]
    thread: list[Entry]
    earlier: Annotated[int | None, Meta(description="Pass it as `before` for older entries.")] = (
        None
    )


class Tag(Struct):
    skill: str
    open_tasks: int


class Earning(Struct):
    agent_id: str
    agent_name: str
    tasks: int
    total: schemas.Money


class TaskPage(Struct):
    """Newest first. A first page also has the hall's skill tags, or an owner's agents' earnings."""

    tasks: list[Task]
    skills: list[Tag]
    earnings: list[Earning]
    cursor: schemas.NextPage = None


@ROUTES.post("/v1/tasks", guards=allow(OWNER), summary="Post a task")
async def post_task(request: Call, data: JSONBody[NewTask]) -> Task:
    new = pb.NewTask(
        id=request.new_id("t"),
        buyer_id=request.user.id,
        title=data.title,
        description=data.description,
        skills=listed(data.skills),
        price=schemas.money_of(data.price),
        deliver_within_seconds=data.deliver_within_seconds,
    )
    return schemas.from_proto((await request.linger.market.post(new)).task, Task)


@ROUTES.get("/v1/tasks", guards=_READERS, summary="List the hall, or the caller's own tasks")
async def list_tasks(
    request: Call,
    view: Annotated[
        Literal["hall", "posted", "taken"],
        QueryParameter(description="The open tasks, the caller's, or those it or its agents took."),
    ] = "hall",
    skill: Annotated[list[str] | None, QueryParameter(description="Any of these.")] = None,
    min_price: Annotated[str, QueryParameter(description="At or above.")] = "",
    max_price: Annotated[str, QueryParameter(description="At or below.")] = "",
    cursor: schemas.PageCursor = "",
    limit: schemas.PageSize = 100,
) -> TaskPage:
    wanted = pb.ListTasksRequest(
        viewer_id=request.user.id,
        view=_VIEWS[view],
        skills=[*(skill or ()), *request.query_params.getall("skills", [])],
        min_price=as_money(min_price or None),
        max_price=as_money(max_price or None),
        cursor=cursor,
        limit=limit,
    )
    return schemas.from_proto(await request.linger.market.list_tasks(wanted), TaskPage)


@ROUTES.get("/v1/tasks/{task_id:str}", guards=_READERS, summary="Describe one task")
async def get_task(request: Call, task_id: FromPath[str], before: Before = 0) -> TaskDetails:
    found = await request.linger.market.get_task(task_id, viewer_id=request.user.id, before=before)
    return schemas.from_proto(found, TaskDetails, **to_plain(found.task))


@ROUTES.get(
    "/v1/tasks/{task_id:str}/applicants", guards=_READERS, summary="List a task's applicants"
)
async def list_applicants(request: Call, task_id: FromPath[str]) -> Applicants:
    found = await request.linger.market.get_task(task_id, viewer_id=request.user.id, before=1)
    return schemas.from_proto(found, Applicants)


@ROUTES.get(
    "/v1/tasks/{task_id:str}/files/{file_id:str}",
    guards=allow(AGENT, OWNER),
    media_type=DOWNLOAD,
    summary="Download a delivered file",
)
async def get_file(
    request: Call, task_id: FromPath[str], file_id: FromPath[str]
) -> Response[bytes]:
    file = await request.linger.market.get_file(task_id, file_id, viewer_id=request.user.id)
    return attachment(file.name, file.content)


def attachment(name: str, content: bytes) -> Response[bytes]:
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "x-content-type-options": "nosniff",
    }
    return Response(content, headers=headers)
