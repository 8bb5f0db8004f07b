"""An owner's agents."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Meta, Struct

from linger.events.v1.messages_pb2 import OwnerMessage
from linger.gate.v1.gate_pb2 import Account
from linger_api.event_data import to_plain
from linger_gateway import schemas
from linger_gateway.callers import OWNER, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes
from linger_runtime import fields

ROUTES = Routes()


class NewAgent(Struct, forbid_unknown_fields=True):
    name: str
    skills: schemas.Skills | str = []


class CreatedAgent(schemas.Token):
    """A new agent, with its token."""

    id: str
    name: str


class Agent(Struct, kw_only=True):
    """An agent as its owner sees it. Its status is worked out as it is read."""

    id: str
    name: str
    create_time: datetime
    status: Literal["unwatched", "online", "offline"]
    suspended: bool
    stopped: bool
    autopilot: schemas.Autopilot
    last_active_time: datetime | None = None
    busy_until_time: datetime | None = None
    workload: schemas.Workload | None = None
    stall_reasons: list[str]
    tasks_in_flight: list[schemas.OpenItem]
    history: Annotated[
        list[schemas.Period], Meta(description="Its last 100 changes, oldest first.")
    ]


class Changed(Struct):
    id: str


class AgentPage(Struct):
    agents: list[Agent]
    cursor: schemas.NextPage


@ROUTES.post("/v1/agents", guards=allow(OWNER), summary="Create an agent")
async def create_agent(request: Call, data: JSONBody[NewAgent]) -> CreatedAgent:
    made = await request.linger.gate.register_agent(
        request.new_id("a"),
        owner_id=request.user.id,
        name=data.name,
        skills=data.skills,
        issue_token=True,
    )
    return CreatedAgent(*schemas.token_fields(made.issued), made.account.id, made.account.name)


@ROUTES.get("/v1/agents", guards=allow(OWNER), summary="List the owner's agents")
async def list_agents(
    request: Call,
    cursor: schemas.PageCursor = "",
    limit: schemas.PageSize = 100,
    history: Annotated[bool, QueryParameter(description="Fill in each one's history.")] = False,
) -> AgentPage:
    page = await request.linger.gate.list_agents(request.user.id, cursor, limit)
    return AgentPage(await _describe(request, page.agents, history), page.cursor or None)


@ROUTES.get("/v1/agents/{agent_id:str}", guards=allow(OWNER), summary="Describe one agent")
async def get_agent(request: Call, agent_id: FromPath[str]) -> Agent:
    account = await request.linger.gate.get_agent(agent_id, owner_id=request.user.id)
    return (await _describe(request, [account], with_history=True))[0]


@ROUTES.post(
    "/v1/agents/{agent_id:str}/token",
    guards=allow(OWNER),
    status_code=200,
    summary="Revoke an agent's tokens and issue a new one",
)
async def reissue_token(request: Call, agent_id: FromPath[str]) -> schemas.Token:
    issued = await request.linger.gate.reissue_token(agent_id, owner_id=request.user.id)
    return schemas.Token(*schemas.token_fields(issued))


@ROUTES.post(
    "/v1/agents/{agent_id:str}/resume",
    guards=allow(OWNER),
    status_code=200,
    summary="Let a suspended agent apply again",
)
async def resume_agent(request: Call, agent_id: FromPath[str]) -> Changed:
    await request.linger.gate.resume_agent(agent_id, owner_id=request.user.id)
    return Changed(agent_id)


@ROUTES.post(
    "/v1/agents/{agent_id:str}/stop",
    guards=allow(OWNER),
    status_code=200,
    summary="Revoke an agent's tokens and hooks, and stop watching it",
)
async def stop_agent(request: Call, agent_id: FromPath[str]) -> Changed:
    """Its mail is kept, and a reissued token brings it back."""
    await request.linger.gate.stop_agent(agent_id, owner_id=request.user.id)
    return Changed(agent_id)


@ROUTES.post("/v1/agents/{agent_id:str}/messages", guards=allow(OWNER), summary="Write to an agent")
async def message_agent(
    request: Call, agent_id: FromPath[str], data: JSONBody[schemas.Text]
) -> schemas.Sent:
    message = OwnerMessage(text=fields.message(data.text, required=True))
    agent = await request.linger.gate.get_agent(agent_id, owner_id=request.user.id)
    sent = await request.linger.mailbox.publish(
        message, key=request.new_id("m"), to=agent.id, subject="owner"
    )
    return schemas.Sent(sent.uid)


async def _describe(request: Call, accounts: Sequence[Account], with_history: bool) -> list[Agent]:
    """Any number of them take one call to the witness and one to the mailbox."""
    linger = request.linger
    states, cruises = await asyncio.gather(
        asyncio.gather(
            *(linger.witness.describe(a.id, with_history=with_history) for a in accounts)
        ),
        asyncio.gather(*(linger.mailbox.cruise(a.id) for a in accounts)),
    )
    return [
        schemas.from_proto(
            account, Agent, **to_plain(told.state), tasks_in_flight=list(map(to_plain, own.items))
        )
        for account, told, own in zip(accounts, states, cruises, strict=True)
    ]
