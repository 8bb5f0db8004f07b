"""Backlogs, dead letters and checks."""

from linger_api.pages import all_pages
from linger_gateway.console.agents import all_agents
from linger_gateway.console.pages import Page, show
from linger_gateway.console.visits import Visit
from linger_gateway.routes import checks
from linger_gateway.routing import Routes

ROUTES = Routes()


@ROUTES.get("/trouble")
async def trouble_page(request: Visit) -> Page:
    agents = all_agents(request)
    return await show(request, "trouble.html", "/trouble", agents=agents, checks=_checks(request))


async def _checks(visit: Visit) -> list[checks.Check]:
    found = await all_pages(lambda cursor: checks.list_checks(visit, cursor, 1000), "checks")
    return sorted(found, key=lambda check: (check.status != "down", check.name.casefold()))
