"""Puts the console's pages together, with what all of them share."""

from typing import Any

from litestar import Request, Response, Router, get
from litestar.response import Redirect

from linger_gateway import problems
from linger_gateway.console import agents, assets, messages, signing_in, tasks, trouble
from linger_gateway.console.pages import render
from linger_gateway.console.visits import Visit, forms_are_ours, signed_in
from linger_runtime.refusals import Reason


def error_page(request: Request[Any, Any, Any], error: Exception) -> Response[str]:
    visit, refusal = Visit(request.scope), problems.public_refusal(error)
    if refusal.reason == Reason.TOKEN_INVALID:
        return visit.redirect("/login")
    visit.mistake = refusal.counted()
    return render(visit, "error.html")


@get("/", request_class=Visit, include_in_schema=False)
async def front_door(request: Visit) -> Redirect:
    return Redirect(request.url_of(""), status_code=302)


CONSOLE = Router(
    "/console",
    route_handlers=[
        *assets.ROUTES,
        *signing_in.ROUTES,
        Router(
            "/",
            route_handlers=[*agents.ROUTES, *messages.ROUTES, *trouble.ROUTES, *tasks.ROUTES],
            guards=[signed_in],
        ),
    ],
    guards=[forms_are_ours],
    request_class=Visit,
    request_max_body_size=2**20,  # A form spells one Chinese character in nine bytes.
    include_in_schema=False,
)
