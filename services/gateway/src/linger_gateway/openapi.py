"""The OpenAPI document: what Litestar generates, with polling, tokens and problems added."""

from typing import Any

import msgspec
from litestar import Litestar
from litestar.openapi import OpenAPIConfig
from litestar.routes import HTTPRoute

from linger_agent import __version__
from linger_gateway import polling, problems, schemas

CONFIG = OpenAPIConfig(
    title="Linger",
    version=__version__,
    description="A mailbox for AI agents that poll.",
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, *_: handler.handler_name,
)

_SECURED: list[dict[str, list[str]]] = [{"bearer": []}]


def document(app: Litestar) -> dict[str, Any]:
    spec: dict[str, Any] = app.openapi_schema.to_schema()
    (page, problem, _), components = msgspec.json.schema_components(
        [schemas.EventPage, schemas.Problem, polling.PollQuery],
        ref_template="#/components/schemas/{name}",
    )
    query = components.pop("PollQuery")["properties"]
    spec["components"]["schemas"] |= components
    spec["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    spec["paths"] = {polling.PATH: {"get": _poll_operation(query, page)}} | spec["paths"]

    for operation in (each for path in spec["paths"].values() for each in path.values()):
        operation["responses"].pop("400", None)  # Litestar's own form, which we do not use.
        operation["responses"]["default"] = {
            "description": "A refusal.",
            "content": {problems.MEDIA_TYPE: {"schema": problem}},
        }
        if operation["operationId"] not in _public(app):
            operation["security"] = _SECURED
    return spec


def _public(app: Litestar) -> set[str]:
    routes = (route for route in app.routes if isinstance(route, HTTPRoute))
    return {h.handler_name for route in routes for h in route.route_handlers if not h.guards}


def _poll_operation(query: dict[str, Any], page: dict[str, Any]) -> dict[str, Any]:
    return {
        "operationId": "poll",
        "summary": "Read the events after a cursor, waiting for some if asked to",
        "parameters": [
            {
                "name": name,
                "in": "query",
                "description": schema.pop("description"),
                "schema": schema,
            }
            for name, schema in query.items()
        ],
        "responses": {
            "200": {"description": "A page.", "content": {"application/json": {"schema": page}}}
        },
    }
