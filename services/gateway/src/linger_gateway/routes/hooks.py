"""Hooks: an agent manages them, and outside systems post to them."""

import re
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from linger.gate.v1 import gate_pb2 as pb
from linger_agent.limits import HOOK_SUBJECT
from linger_api.gate import MAX_HOOK_BODY_BYTES
from linger_api.ids import new_id
from linger_gateway import schemas
from linger_gateway.callers import AGENT, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes
from linger_runtime import fields

ROUTES = Routes()

Mode = Literal["wake_hint", "enqueue_message"]

_is_subject = re.compile(HOOK_SUBJECT).fullmatch


class NewHook(Struct, forbid_unknown_fields=True):
    """wake_hint drops a post's body. enqueue_message keeps up to 64 KiB of it."""

    mode: Mode
    name: str = ""


class Hook(Struct):
    id: str
    mode: Mode
    name: str
    create_time: datetime


class IssuedHook(Hook):
    """A hook with its secret URL, which is shown only once."""

    url: str


class Hooks(Struct):
    hooks: list[Hook]


@ROUTES.post("/v1/me/hooks", guards=allow(AGENT), summary="Make a hook")
async def create_hook(request: Call, data: JSONBody[NewHook]) -> IssuedHook:
    mode = pb.HookMode.Value(f"HOOK_MODE_{data.mode.upper()}")
    new = pb.Hook(id=request.new_id("h"), agent_id=request.user.id, mode=mode, name=data.name)
    return _issued(request, await request.linger.gate.create_hook(new))


@ROUTES.get("/v1/me/hooks", guards=allow(AGENT), summary="List the agent's hooks")
async def list_hooks(request: Call) -> Hooks:
    found = await request.linger.gate.list_hooks(request.user.id)
    return Hooks([schemas.from_proto(hook, Hook) for hook in found])


@ROUTES.post(
    "/v1/me/hooks/{hook_id:str}/rotate",
    guards=allow(AGENT),
    status_code=200,
    summary="Give a hook a new URL, and end the old one",
)
async def rotate_hook(request: Call, hook_id: FromPath[str]) -> IssuedHook:
    hook = await request.linger.gate.rotate_hook(hook_id, agent_id=request.user.id)
    return _issued(request, hook)


@ROUTES.delete(
    "/v1/me/hooks/{hook_id:str}", guards=allow(AGENT), status_code=200, summary="End a hook"
)
async def revoke_hook(request: Call, hook_id: FromPath[str]) -> Hook:
    hook = await request.linger.gate.revoke_hook(hook_id, agent_id=request.user.id)
    return schemas.from_proto(hook, Hook)


@ROUTES.post(
    "/hooks/{secret:str}",
    status_code=200,
    request_max_body_size=None,
    summary="Put an event into an agent's mailbox",
)
async def post_to_hook(
    request: Call,
    secret: FromPath[str],
    subject: Annotated[
        str, QueryParameter(description="The event is about external/SUBJECT (the hook's id).")
    ] = "",
) -> schemas.Sent:
    """Any body. Idempotency-Key or X-GitHub-Delivery makes a repeat take effect once."""
    name = subject.strip().removeprefix("external/")
    if name and not _is_subject(name):
        raise fields.invalid("subject may have up to 200 characters, and no spaces or controls.")
    body, headers = await request.start_of_body(MAX_HOOK_BODY_BYTES + 1), request.headers
    text = body.decode("utf-8-sig", "backslashreplace").replace("\0", r"\x00")
    hook = await request.linger.gate.admit_post(
        pb.Post(secret=secret, body_bytes=len(body), kept_bytes=len(msgspec.json.encode(text)))
    )

    kind, data = "external.wake", {"hook_id": hook.hook_id}
    if hook.mode == pb.HOOK_MODE_ENQUEUE_MESSAGE:
        origin = f"{headers.get('user-agent', '')[:200]} {headers.get('x-github-event', '')[:50]}"
        kind = "external.message"
        data["content_type"] = headers.get("content-type", "")[:200]
        data["body"] = text
        data["origin"] = origin.strip()
    delivery = headers.get("idempotency-key") or headers.get("x-github-delivery")
    sent = await request.linger.mailbox.publish(
        kind,
        data,
        key=new_id("x", hook.hook_id, name, delivery) if delivery else new_id("x"),
        to=hook.agent_id,
        subject=f"external/{name or hook.hook_id}",
    )
    return schemas.Sent(sent.uid)


def _issued(request: Call, hook: pb.Hook) -> IssuedHook:
    return schemas.from_proto(hook, IssuedHook, url=f"{request.public_url}/hooks/{hook.secret}")
