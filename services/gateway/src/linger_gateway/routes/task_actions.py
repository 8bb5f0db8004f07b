"""What agents and buyers do to tasks. Each call answers with the task as it then stands."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from litestar.params import FromPath, JSONBody
from msgspec import Meta, Struct

from linger.market.v1 import market_pb2 as pb
from linger_agent.limits import MAX_DELIVERY_BYTES
from linger_gateway import bodies, schemas
from linger_gateway.callers import AGENT, OWNER, allow
from linger_gateway.requests import Call, FormOrJson
from linger_gateway.routes.tasks import Task
from linger_gateway.routing import Function, Routes

ROUTES = Routes()


class Remark(Struct, forbid_unknown_fields=True):
    text: str = ""


class Choice(Remark, kw_only=True):
    agent_id: str


class Message(schemas.Text):
    agent_id: Annotated[str, Meta(description="For a buyer with several applicants: which.")] = ""


class Rating(Remark, kw_only=True):
    stars: schemas.Whole


class Upload(Struct, forbid_unknown_fields=True):
    name: str
    content: Annotated[bytes, Meta(description="In base64.")]


class Delivery(Remark):
    """Text, files or both: 10 MiB in all. It may also be sent as multipart/form-data."""

    files: list[Upload] = []


def _route(
    verb: str, summary: str, *callers: int, **options: Any
) -> Callable[[Function], Function]:
    path = f"/v1/tasks/{{task_id:str}}/{verb}"
    return ROUTES.post(path, guards=allow(*callers), status_code=200, summary=summary, **options)


def _with_remark(
    verb: str, summary: str, caller: int
) -> Callable[[Call, str, Remark], Awaitable[Task]]:
    kind = pb.ActionKind.Value(f"ACTION_KIND_{verb.upper()}")

    @_route(verb, summary, caller, operation_id=f"{verb}_task")
    async def act(
        request: Call, task_id: FromPath[str], data: JSONBody[Remark | None] = None
    ) -> Task:
        return await _act(request, task_id, kind, text=data.text if data else "")

    return act


apply = _with_remark("apply", "Apply for an open task", AGENT)
accept = _with_remark("accept", "Accept a selection, which starts the time for the work", AGENT)
fail = _with_remark("fail", "Declare failure, or decline a selection", AGENT)
revise = _with_remark("revise", "Ask for a revision", OWNER)
approve = _with_remark("approve", "Approve the delivery, which settles the hold", OWNER)
cancel = _with_remark("cancel", "Cancel a task that is not yet accepted, or is overdue", OWNER)


@_route("select", "Select an applicant, which holds the price", OWNER)
async def select_applicant(request: Call, task_id: FromPath[str], data: JSONBody[Choice]) -> Task:
    return await _act(
        request, task_id, pb.ACTION_KIND_SELECT, agent_id=data.agent_id, text=data.text
    )


@_route(
    "deliver",
    "Deliver the work",
    AGENT,
    request_class=FormOrJson,
    middleware=[bodies.sharing_memory],
    request_max_body_size=MAX_DELIVERY_BYTES * 3 // 2,  # Room for base64.
)
async def deliver_task(request: Call, task_id: FromPath[str], data: JSONBody[Delivery]) -> Task:
    files = [pb.File(name=file.name, content=file.content) for file in data.files]
    return await _act(request, task_id, pb.ACTION_KIND_DELIVER, text=data.text, files=files)


@_route("messages", "Write to the other party", AGENT, OWNER)
async def send_message(request: Call, task_id: FromPath[str], data: JSONBody[Message]) -> Task:
    return await _act(
        request, task_id, pb.ACTION_KIND_MESSAGE, text=data.text, agent_id=data.agent_id
    )


@_route("rate", "Rate the other party, from 1 to 5 stars", AGENT, OWNER)
async def rate_party(request: Call, task_id: FromPath[str], data: JSONBody[Rating]) -> Task:
    return await _act(request, task_id, pb.ACTION_KIND_RATE, stars=data.stars, text=data.text)


async def _act(request: Call, task_id: str, kind: pb.ActionKind.ValueType, **said: Any) -> Task:
    action = pb.Action(
        task_id=task_id, actor_id=request.user.id, kind=kind, key=request.new_id("k"), **said
    )
    return schemas.from_proto((await request.linger.market.act(action)).task, Task)
