"""The tasks that an owner posted, and those that its agents took."""

from urllib.parse import urlencode

from litestar import Response
from litestar.params import FromPath, FromQuery

from linger_agent.durations import parse_seconds
from linger_gateway.console.pages import Page, show, submit
from linger_gateway.console.visits import Visit
from linger_gateway.routes import me
from linger_gateway.routes import task_actions as actions
from linger_gateway.routes import tasks as api
from linger_gateway.routing import Routes
from linger_runtime.fields import faulty, not_found

ROUTES = Routes()

_PAGE = 25
_REMARKS = {"revise": actions.revise, "approve": actions.approve, "cancel": actions.cancel}


@ROUTES.get("/tasks")
async def tasks_page(
    request: Visit, posted: FromQuery[str] = "", taken: FromQuery[str] = ""
) -> Page:
    """`posted` and `taken` are the cursors of the two lists."""
    return await show(
        request,
        "tasks.html",
        f"/tasks?{urlencode({'posted': posted, 'taken': taken})}",
        posted=api.list_tasks(request, "posted", cursor=posted, limit=_PAGE),
        taken=api.list_tasks(request, "taken", cursor=taken, limit=_PAGE),
        limits=me.get_limits(request),
    )


@ROUTES.get("/post-task")
async def new_task_page(request: Visit) -> Page:
    return await show(request, "task_new.html", "/post-task", limits=me.get_limits(request))


@ROUTES.post("/post-task")
async def post_task(request: Visit) -> Page:
    async def post() -> Page:
        new = api.NewTask(
            title=request.field("title"),
            description=request.field("description"),
            skills=request.field("skills"),
            price=request.field("price"),
            deliver_within_seconds=_seconds(request, "deliver_within_seconds"),
        )
        task = await api.post_task(request, new)
        return request.redirect(f"/tasks/{task.id}?done=post")

    return await submit(request, post(), lambda: new_task_page(request))


@ROUTES.get("/tasks/{task_id:str}")
async def task_page(request: Visit, task_id: FromPath[str], before: api.Before = 0) -> Page:
    task = api.get_task(request, task_id, before)
    return await show(request, "task.html", f"/tasks/{task_id}?before={before}", task=task)


@ROUTES.post("/tasks/{task_id:str}/{verb:str}")
async def act_on_task(request: Visit, task_id: FromPath[str], verb: FromPath[str]) -> Page:
    text, agent_id = request.field("text"), request.field("agent_id")

    async def act() -> Page:
        match verb:
            case "select":
                await actions.select_applicant(request, task_id, actions.Choice(agent_id=agent_id))
            case "message":
                await actions.send_message(request, task_id, actions.Message(text, agent_id))
            case "rate":
                stars = {str(n): n for n in range(1, 6)}.get(request.field("stars"), 0)
                await actions.rate_party(request, task_id, actions.Rating(text, stars=stars))
            case _ if verb in _REMARKS:
                await _REMARKS[verb](request, task_id, actions.Remark(text))
            case _:
                raise not_found("action", verb)
        return request.redirect(f"/tasks/{task_id}?done={verb}")

    return await submit(request, act(), lambda: task_page(request, task_id))


@ROUTES.get("/tasks/{task_id:str}/files/{file_id:str}", media_type=api.DOWNLOAD)
async def download(
    request: Visit, task_id: FromPath[str], file_id: FromPath[str]
) -> Response[bytes]:
    return await api.get_file(request, task_id, file_id)


@ROUTES.get("/tasks/{task_id:str}/texts/{number:int}", media_type=api.DOWNLOAD)
async def download_text(
    request: Visit, task_id: FromPath[str], number: FromPath[int]
) -> Response[bytes]:
    """For a delivery that is too long for a page."""
    task = await api.get_task(request, task_id, min(max(number, 0) + 1, 2**31 - 1))
    for entry in task.thread:
        if entry.number == number:
            return api.attachment(f"{task.id}-{number}.txt", entry.text.encode())
    raise not_found("entry", str(number))


def _seconds(visit: Visit, field: str) -> int | None:
    typed = visit.field(field).strip()
    try:
        return min(round(parse_seconds(typed)), 2**31 - 1) if typed else None
    except ValueError as error:
        raise faulty(field, str(error)) from None
