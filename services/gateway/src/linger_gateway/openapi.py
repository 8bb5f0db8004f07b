"""The OpenAPI document: what Litestar generates, with polling, tokens and problems added."""

from collections.abc import Sequence
from typing import Any

import msgspec
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig

from linger_agent import __version__
from linger_api import described
from linger_api.event_data import EVENT_TYPES
from linger_gateway import polling, posting, problems, schemas
from linger_runtime.refusals import STATUSES, Reason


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

_POLL = "Read the events after a cursor, waiting for some if asked to"
_POST = "Put an event into an agent's mailbox"
_TEXT = {"text/plain": {"schema": {"type": "string"}}}
_BYTES = {"type": "string", "format": "binary"}

_EXAMPLES: dict[str, dict[str, Any]] = {
    "Choice": {"agent_id": "a_k3v7q2m5x4b6d2fh"},
    "Declaration": {"enabled": True, "interval_seconds": 900},
    "Delivery": {"text": "Here it is.", "files": [{"name": "logo.svg", "content": "PHN2Zy8+"}]},
    "Message": {"text": "Which colours?"},
    "NewAgent": {"name": "designer", "skills": ["logo", "poster"]},
    "NewCheck": {"name": "backup", "cron": "0 3 * * *", "time_zone": "Asia/Shanghai"},
    "NewHook": {"mode": "wake_hint", "name": "ci"},
    "NewTask": {"title": "A logo", "skills": ["logo"], "price": "80.00"},
    "ProfileChange": {"skills": ["logo"], "min_price": "60"},
    "Rating": {"stars": 5, "text": "A clear brief."},
    "Remark": {"text": "I can have it done tonight."},
    "Text": {"text": "No logos this week."},
    "Work": {"seconds": 7200},
    "Workload": {"backlog": 2, "recent_calls": 10, "recent_failures": 1},
    "EventPage": {"events": [], "cursor": "42", "has_more": False, "gap": None},
    "Problem": {
        "type": "about:blank",
        "title": "Too Many Requests",
        "status": 429,
        "reason": "RATE_LIMITED",
        "detail": "Too many calls: the limit is 60 in 60 seconds. Try again in 1 second.",
        "retry_after_seconds": 1,
    },
}


def document(app: Litestar, public_url: str) -> dict[str, Any]:
    spec: dict[str, Any] = app.openapi_schema.to_schema()
    (page, sent, problem, *_), components = msgspec.json.schema_components(
        [schemas.EventPage, schemas.Sent, schemas.Problem, polling.PollQuery, posting.PostQuery],
        ref_template="#/components/schemas/{name}",
    )
    poll = _bare_operation("poll", _POLL, components.pop("PollQuery"), page)
    post = _bare_operation("post_to_hook", _POST, components.pop("PostQuery"), sent)
    secret = {"name": "secret", "in": "path", "required": True, "schema": {"type": "string"}}
    post["parameters"] += [secret, _IDEMPOTENCY_KEY]
    post["requestBody"] = {"content": {"application/octet-stream": {"schema": _BYTES}}}
    spec["components"]["schemas"] |= components
    spec["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    _describe_schemas(spec["components"]["schemas"])
    spec["servers"] = [{"url": public_url}]
    spec["paths"] = {polling.PATH: {"get": poll}, posting.PATH: {"post": post}} | spec["paths"]

    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            operation["responses"].pop("400", None)  # Litestar's own form, which we do not use.
            operation["responses"]["default"] = {
                "description": "A refusal.",
                "content": {problems.MEDIA_TYPE: {"schema": problem}},
            }
            if path.startswith("/ping/"):
                operation["responses"]["default"]["content"] = _TEXT
            _describe_body(path, operation)
            if path.startswith("/v1/"):
                operation["security"] = [{"bearer": []}]
                if method == "post":
                    operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
    return spec


def _describe_schemas(known: dict[str, Any]) -> None:
    for name, example in _EXAMPLES.items():
        known[name]["examples"] = [example]
    rows = (f"| {r} | {STATUSES[r][1]} | {described.meaning_of(r)} |" for r in Reason)
    known["Reason"]["description"] = "\n".join(
        ["| Reason | Status | Meaning |", "|---|---|---|", *rows]
    )
    names = {kind: f"{each.message.DESCRIPTOR.name}Data" for kind, each in EVENT_TYPES.items()}
    for kind, name in names.items():
        known[name] = described.schema_of(EVENT_TYPES[kind].message.DESCRIPTOR)
    # Not a closed choice, since a client has to take types that it does not know.
    known["Event"]["properties"]["data"] = {
        "description": "x-schemas has the schema for each type. A custom.* type has any JSON.",
        "x-schemas": {kind: {"$ref": f"#/components/schemas/{n}"} for kind, n in names.items()},
    }


def _describe_body(path: str, operation: dict[str, Any]) -> None:
    """Where Litestar cannot tell."""
    if path.endswith(("{file_id}", ".pyz")):
        operation["responses"]["200"]["content"] = {"application/octet-stream": {"schema": _BYTES}}
    content = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    if choices := content.get("schema", {}).get("oneOf"):  # A body, or none.
        content["schema"], operation["requestBody"]["required"] = choices[0], False


def _bare_operation(name: str, summary: str, query: Any, answer: object) -> dict[str, Any]:
    return {
        "operationId": name,
        "summary": summary,
        "parameters": [
            {"name": key, "in": "query", "description": each.pop("description"), "schema": each}
            for key, each in query["properties"].items()
        ],
        "responses": {
            "200": {"description": "Done.", "content": {"application/json": {"schema": answer}}}
        },
    }
