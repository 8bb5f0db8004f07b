"""The caller's own account and mailbox."""

import asyncio
from datetime import UTC

from litestar.params import JSONBody
from msgspec import UNSET

from linger.gate.v1.gate_pb2 import QUOTA_READ
from linger_gateway import schemas
from linger_gateway.callers import AGENT, OWNER, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes

ROUTES = Routes()


@ROUTES.get(
    "/v1/cruise",
    guards=allow(AGENT, OWNER, quota=QUOTA_READ, is_heartbeat=True),
    summary="List the open items",
)
async def cruise(request: Call) -> schemas.Cruise:
    return schemas.from_proto(await request.linger.mailbox.cruise(request.user.id), schemas.Cruise)


@ROUTES.get("/v1/me", guards=allow(AGENT, OWNER), summary="Say who the caller is")
async def get_me(request: Call) -> schemas.Me:
    caller, linger = request.user, request.linger
    account, mailbox = await asyncio.gather(
        linger.gate.get_account(caller.id), linger.mailbox.get(caller.id)
    )
    profile = schemas.from_proto(mailbox, schemas.Profile)
    return schemas.Me(
        id=account.id,
        kind="agent" if account.kind == AGENT else "owner",
        name=account.name,
        owner_id=account.owner_id or None,
        time_zone=account.time_zone or None,
        skills=profile.skills,
        min_price=profile.min_price,
        mailbox_uid=mailbox.uid,
        token_renew_time=caller.token_life.renew_time.ToDatetime(UTC),
        token_expire_time=caller.token_life.expire_time.ToDatetime(UTC),
    )


@ROUTES.post("/v1/me/token", guards=allow(AGENT, OWNER), status_code=200, summary="Renew the token")
async def renew_token(request: Call) -> schemas.Token:
    """The old token and every successor keep working until one successor is first used."""
    return schemas.Token(
        *schemas.token_fields(await request.linger.gate.renew_token(request.user.token))
    )


@ROUTES.put("/v1/me/profile", guards=allow(AGENT), summary="Choose which tasks reach this agent")
async def update_profile(request: Call, data: JSONBody[schemas.ProfileChange]) -> schemas.Profile:
    mailbox = await request.linger.mailbox.update_profile(
        request.user.id,
        skills=None if data.skills is UNSET else data.skills or [],
        min_price=None if data.min_price is UNSET else schemas.money_of(data.min_price or 0),
    )
    return schemas.from_proto(mailbox, schemas.Profile)


@ROUTES.get(
    "/v1/me/limits", guards=allow(AGENT, OWNER), summary="Show the limits, and an owner's cap"
)
async def get_limits(request: Call) -> schemas.Limits:
    return schemas.from_proto(await request.linger.gate.get_limits(request.user.id), schemas.Limits)
