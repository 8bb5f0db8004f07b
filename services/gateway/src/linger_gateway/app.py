"""Puts the routes together as one ASGI application."""

import asyncio
from functools import cache
from typing import Any

from litestar import Litestar, Request, Response, get
from litestar.datastructures import CacheControlHeader, State
from litestar.types import ASGIApp, Receive, Send

from linger_api import Client
from linger_gateway import bare, bodies, openapi, polling, posting, problems
from linger_gateway.callers import Door
from linger_gateway.console.router import CONSOLE, error_page, front_door
from linger_gateway.heartbeats import Heartbeats
from linger_gateway.parking import Parking
from linger_gateway.requests import Call
from linger_gateway.routes import (
    agents,
    autopilot,
    checks,
    health,
    hooks,
    me,
    newcomers,
    pings,
    task_actions,
    tasks,
)
from linger_gateway.settings import GatewaySettings
from linger_gateway.traces import traced
from linger_runtime import tracing

ROUTES = [
    route
    for module in (
        me,
        autopilot,
        agents,
        tasks,
        task_actions,
        hooks,
        checks,
        pings,
        health,
        newcomers,
    )
    for route in module.ROUTES
]


def create_app(
    client: Client,
    parking: Parking,
    heartbeats: Heartbeats,
    settings: GatewaySettings,
    draining: asyncio.Event,
) -> ASGIApp:
    door = Door(client.gate, heartbeats)
    typed = Litestar(
        [*ROUTES, get_openapi, CONSOLE, front_door],
        state=State(
            {
                "client": client,
                "door": door,
                "draining": draining,
                "heartbeats": heartbeats,
                "parking": parking,
                "settings": settings,
            }
        ),
        request_class=Call,
        request_max_body_size=problems.MAX_BODY_BYTES,
        cache_control=CacheControlHeader(no_store=True),
        exception_handlers={Exception: _problem},
        openapi_config=None,
        logging_config=None,
    )
    poll = polling.Polling(client, door, parking, heartbeats).serve

    async def app(scope: Any, receive: Receive, send: Send) -> None:
        if scope["path"].rstrip("/") == polling.PATH:
            scope["path_template"] = polling.PATH
            await bare.answer(send, poll(scope))
        elif scope["path"].startswith(posting.PREFIX):
            scope["path_template"] = posting.PATH
            await bare.answer(send, posting.serve(client, scope, bodies.in_time(receive)))
        else:
            await typed(scope, bodies.in_time(receive), send)

    return traced(app) if tracing.is_wanted() else app


@get("/openapi.json")
async def get_openapi(request: Call) -> dict[str, Any]:
    return openapi_document(request.public_url)


@cache
def openapi_document(public_url: str) -> dict[str, Any]:
    # From an application of its own, so that Litestar's pages, which load scripts from other
    # hosts, are never served.
    app = Litestar(ROUTES, request_class=Call, openapi_config=openapi.CONFIG, logging_config=None)
    return openapi.document(app, public_url)


def _problem(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    if f"{request.scope['path']}/".startswith(f"{CONSOLE.path}/"):
        return error_page(request, error)
    status, headers, body = problems.answer(error, is_probe=request.scope["path"] == "/readyz")
    return Response(body, status_code=status, headers=headers, media_type=problems.MEDIA_TYPE)
