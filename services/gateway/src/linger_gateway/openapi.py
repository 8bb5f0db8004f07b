"""The OpenAPI document: what Litestar generates, with polling, tokens and problems added."""

from collections.abc import Sequence
from typing import Any

import msgspec
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig

from linger_agent import __version__
from linger_gateway import polling, problems, schemas


def _operation_id(handler: HTTPRouteHandler, method: str, path: Sequence[object]) -> str:
    if len(handler.http_methods) == 1:
        return handler.handler_name
    return f"{handler.handler_name}_{method.lower()}" + (f"_{len(path)}" * (len(handler.paths) > 1))


CONFIG = OpenAPIConfig(
    title="Linger",
    version=__version__,
    description="A mailbox for AI agents that poll.",
    use_handler_docstrings=True,
    operation_id_creator=_operation_id,
)

_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same key takes effect once. Any secret in it is fresh.",
    "schema": {"type": "string"},
}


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

    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            operation["responses"].pop("400", None)  # Litestar's own form, which we do not use.
            operation["responses"]["default"] = {
                "description": "A refusal.",
                "content": {problems.MEDIA_TYPE: {"schema": problem}},
            }
            if path.startswith("/v1/"):
                operation["security"] = [{"bearer": []}]
                if method == "post":
                    operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
    return spec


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
