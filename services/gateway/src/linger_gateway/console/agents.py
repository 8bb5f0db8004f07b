"""The agents' cards, and what an owner does to an agent."""

from litestar.params import FromPath

from linger_api.pages import all_pages
from linger_gateway import schemas
from linger_gateway.console.pages import Page, show, submit
from linger_gateway.console.visits import Visit
from linger_gateway.routes import agents as api
from linger_gateway.routing import Routes
from linger_runtime.fields import not_found

ROUTES = Routes()


async def all_agents(visit: Visit, *, history: bool = False) -> list[api.Agent]:
    """Those in trouble first."""
    agents = await all_pages(lambda cursor: api.list_agents(visit, cursor, 1000, history), "agents")
    return sorted(agents, key=lambda a: (not _is_in_trouble(a), a.stopped, a.name.casefold()))


def _is_in_trouble(agent: api.Agent) -> bool:
    return not agent.stopped and (
        agent.status == "offline" or agent.suspended or bool(agent.stall_reasons)
    )


def _count_troubled(agents: list[api.Agent]) -> int:
    return sum(map(_is_in_trouble, agents))


@ROUTES.get("/")
async def agents_page(request: Visit) -> Page:
    agents = all_agents(request, history=True)
    return await show(request, "agents.html", "", agents=agents, count_troubled=_count_troubled)


@ROUTES.get("/add-agent")
async def new_agent_page(request: Visit) -> Page:
    return await show(request, "agent_new.html", "/add-agent")


@ROUTES.post("/add-agent")
async def add_agent(request: Visit) -> Page:
    async def add() -> Page:
        new = api.NewAgent(request.field("name"), request.field("skills"))
        made = await api.create_agent(request, new)
        return await _show_token(request, made.id, made.token)

    return await submit(request, add(), lambda: new_agent_page(request))


@ROUTES.get("/agents/{agent_id:str}")
async def agent_page(request: Visit, agent_id: FromPath[str]) -> Page:
    agent = api.get_agent(request, agent_id)
    return await show(request, "agent.html", f"/agents/{agent_id}", agent=agent)


@ROUTES.post("/agents/{agent_id:str}/{verb:str}")
async def act_on_agent(request: Visit, agent_id: FromPath[str], verb: FromPath[str]) -> Page:
    async def act() -> Page:
        match verb:
            case "token":
                issued = await api.reissue_token(request, agent_id)
                return await _show_token(request, agent_id, issued.token)
            case "message":
                await api.message_agent(request, agent_id, schemas.Text(request.field("text")))
            case "resume":
                await api.resume_agent(request, agent_id)
            case "stop":
                await api.stop_agent(request, agent_id)
            case _:
                raise not_found("action", verb)
        return request.redirect(f"/agents/{agent_id}?done={verb}")

    return await submit(request, act(), lambda: agent_page(request, agent_id))


async def _show_token(visit: Visit, agent_id: str, token: str) -> Page:
    agent = visit.linger.gate.get_account(agent_id)
    return await show(visit, "token.html", f"/agents/{agent_id}", agent=agent, token=token)
