"""Puts the routes together as one ASGI application."""

from functools import cache
from typing import Any

from litestar import Litestar, Response, get
from litestar.datastructures import CacheControlHeader, State
from litestar.types import ASGIApp, Receive, Scope, Send

from linger_api import Client
from linger_gateway import openapi, polling, problems
from linger_gateway.callers import Door
from linger_gateway.console.router import CONSOLE, front_door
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
    pings,
    task_actions,
    tasks,
)
from linger_gateway.settings import GatewaySettings

ROUTES = [
    route
    for module in (me, autopilot, agents, tasks, task_actions, hooks, checks, pings, health)
    for route in module.ROUTES
]


def create_app(
    client: Client, parking: Parking, heartbeats: Heartbeats, settings: GatewaySettings
) -> ASGIApp:
    door = Door(client.gate, heartbeats)
    typed = Litestar(
        [*ROUTES, get_openapi, CONSOLE, front_door],
        state=State(
            {
                "client": client,
                "door": door,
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

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].rstrip("/") == polling.PATH:
            await poll(scope, send)  # type: ignore[arg-type]  # WebSockets are switched off.
        else:
            await typed(scope, receive, send)

    return app


@get("/openapi.json")
async def get_openapi() -> dict[str, Any]:
    return _document()


@cache
def _document() -> dict[str, Any]:
    # From an application of its own, so that Litestar's pages, which load scripts from other
    # hosts, are never served.
    app = Litestar(ROUTES, request_class=Call, openapi_config=openapi.CONFIG, logging_config=None)
    return openapi.document(app)


def _problem(_: object, error: Exception) -> Response[bytes]:
    status, headers, body = problems.answer(error)
    return Response(body, status_code=status, headers=headers, media_type=problems.MEDIA_TYPE)
