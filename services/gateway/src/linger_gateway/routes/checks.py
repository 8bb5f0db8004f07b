"""Checks: scheduled jobs that are watched through a ping URL."""

from datetime import datetime
from typing import Annotated, Any, Literal

from litestar.params import FromPath, JSONBody
from msgspec import Meta, Struct

from linger.witness.v1 import witness_pb2 as pb
from linger_api.event_data import to_plain
from linger_gateway import schemas
from linger_gateway.callers import AGENT, OWNER, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes

ROUTES = Routes()

_ANYONE = allow(AGENT, OWNER)


class NewCheck(Struct, forbid_unknown_fields=True):
    """Give either period_seconds or cron."""

    name: str
    period_seconds: schemas.Whole | None = None
    cron: Annotated[str | None, Meta(description="Five fields, or a name such as @daily.")] = None
    time_zone: Annotated[str | None, Meta(description="Left out, it is the owner's.")] = None
    grace_seconds: Annotated[
        schemas.Whole | None, Meta(description="Left out, an hour, or the period if shorter.")
    ] = None


class Check(Struct, kw_only=True):
    id: str
    name: str
    creator_id: str
    ping_url: str
    status: Literal["new", "up", "down", "paused"]
    period_seconds: int | None = None
    cron: str | None = None
    time_zone: str | None = None
    grace_seconds: int
    last_ping_time: datetime | None = None
    deadline_time: datetime | None = None


class Ping(Struct, kw_only=True):
    kind: Literal["success", "failure", "start", "log"]
    time: datetime
    exit_status: int | None = None
    run_id: str
    body: Annotated[str, Meta(description="Bytes that are not UTF-8 are shown as \\xNN.")]


class CheckDetails(Check, kw_only=True):
    """A check, with its history, oldest first, and its last 20 pings, newest first."""

    history: list[schemas.Period]
    pings: list[Ping]


class CheckPage(Struct):
    checks: list[Check]
    cursor: schemas.NextPage


@ROUTES.post("/v1/checks", guards=_ANYONE, summary="Watch a scheduled job")
async def create_check(request: Call, data: JSONBody[NewCheck]) -> Check:
    schedule = pb.Schedule(
        period_seconds=data.period_seconds,
        cron=data.cron,
        time_zone=data.time_zone,
        grace_seconds=data.grace_seconds,
    )
    check = await request.linger.witness.create_check(
        request.new_id("c"), creator_id=request.user.id, name=data.name, schedule=schedule
    )
    return _describe(request, check, Check)


@ROUTES.get(
    "/v1/checks", guards=_ANYONE, summary="List the caller's checks, and an owner's agents'"
)
async def list_checks(
    request: Call, cursor: schemas.PageCursor = "", limit: schemas.PageSize = 100
) -> CheckPage:
    page = await request.linger.witness.list_checks(request.user.id, cursor, limit)
    return CheckPage([_describe(request, c, Check) for c in page.checks], page.cursor or None)


@ROUTES.get("/v1/checks/{check_id:str}", guards=_ANYONE, summary="Describe one check")
async def get_check(request: Call, check_id: FromPath[str]) -> CheckDetails:
    check = await request.linger.witness.get_check(check_id, viewer_id=request.user.id)
    return _describe(request, check, CheckDetails, pings=list(map(_plain_ping, check.pings)))


@ROUTES.post(
    "/v1/checks/{check_id:str}/pause", guards=_ANYONE, status_code=200, summary="Pause a check"
)
async def pause_check(request: Call, check_id: FromPath[str]) -> Check:
    """It is not watched until it is resumed, or its job next succeeds or fails."""
    return await _change(request, check_id, pb.CHECK_CHANGE_PAUSE)


@ROUTES.post(
    "/v1/checks/{check_id:str}/resume", guards=_ANYONE, status_code=200, summary="Resume a check"
)
async def resume_check(request: Call, check_id: FromPath[str]) -> Check:
    return await _change(request, check_id, pb.CHECK_CHANGE_RESUME)


@ROUTES.delete(
    "/v1/checks/{check_id:str}", guards=_ANYONE, status_code=200, summary="Delete a check"
)
async def delete_check(request: Call, check_id: FromPath[str]) -> Check:
    return await _change(request, check_id, pb.CHECK_CHANGE_DELETE)


async def _change(request: Call, check_id: str, change: pb.CheckChange.ValueType) -> Check:
    check = await request.linger.witness.change_check(check_id, change, viewer_id=request.user.id)
    return _describe(request, check, Check)


def _describe(request: Call, check: pb.Check, schema: type[schemas.S], **more: Any) -> schemas.S:
    ping_url = f"{request.public_url}/ping/{check.ping_uuid}"
    return schemas.from_proto(check, schema, **to_plain(check.schedule), ping_url=ping_url, **more)


def _plain_ping(ping: pb.PingRecord) -> dict[str, Any]:
    return to_plain(ping) | {"body": ping.body.decode(errors="backslashreplace")}
