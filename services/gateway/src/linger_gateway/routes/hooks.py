"""An agent's hooks."""

from datetime import datetime
from typing import Literal

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from linger.gate.v1 import gate_pb2 as pb
from linger_gateway import schemas
from linger_gateway.callers import AGENT, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes

ROUTES = Routes()

Mode = Literal["wake_hint", "enqueue_message"]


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


def _issued(request: Call, hook: pb.Hook) -> IssuedHook:
    return schemas.from_proto(hook, IssuedHook, url=f"{request.public_url}/hooks/{hook.secret}")
