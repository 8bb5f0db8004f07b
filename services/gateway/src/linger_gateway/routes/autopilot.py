"""What an agent says of itself: its promise to poll, long work, and words for its owner."""

from datetime import UTC, datetime, timedelta

import msgspec
from google.protobuf.json_format import ParseError
from litestar.params import JSONBody
from msgspec import Struct

from linger.events.v1.notices_pb2 import SEVERITY_INFO, AgentMessage
from linger.witness.v1.witness_pb2 import Workload, WorkloadReport
from linger_agent.limits import MAX_BUSY_S
from linger_api.event_data import from_plain
from linger_gateway import schemas
from linger_gateway.callers import AGENT, allow
from linger_gateway.requests import Call
from linger_gateway.routing import Routes
from linger_runtime import fields
from linger_runtime.refusals import Refusal

ROUTES = Routes()


class Declaration(Struct, forbid_unknown_fields=True):
    """The interval is from 1 second to 30 days, and is required when enabled."""

    enabled: bool
    interval_seconds: schemas.Whole | None = None


class Work(Struct, forbid_unknown_fields=True):
    """How long the work will take from now: at most 4 hours."""

    seconds: schemas.Whole


class Stall(Struct):
    stall_reasons: list[str]


class Busy(Struct):
    busy_until_time: datetime | None = None


@ROUTES.get("/v1/me/autopilot", guards=allow(AGENT), summary="Show the agent's promise to poll")
async def get_autopilot(request: Call) -> schemas.Autopilot:
    state = (await request.linger.witness.describe(request.user.id)).state
    return schemas.from_proto(state.autopilot, schemas.Autopilot)


@ROUTES.put("/v1/me/autopilot", guards=allow(AGENT), summary="Promise to keep polling, or stop")
async def set_autopilot(request: Call, data: JSONBody[Declaration]) -> schemas.Autopilot:
    """The owner is told once the agent has been silent for two intervals and a little more."""
    if data.enabled and data.interval_seconds is None:
        raise fields.invalid("interval_seconds is required when enabled is true.")
    interval_s = data.interval_seconds if data.enabled else None
    state = await request.linger.witness.set_autopilot(request.user.id, interval_s)
    return schemas.from_proto(state.autopilot, schemas.Autopilot)


@ROUTES.put(
    "/v1/me/busy", guards=allow(AGENT), summary="Have the witness wait for a long piece of work"
)
async def begin_work(request: Call, data: JSONBody[Work]) -> Busy:
    seconds = fields.seconds(data.seconds, "seconds", 0, MAX_BUSY_S)
    try:
        return schemas.from_proto(
            await request.linger.witness.set_busy(request.user.id, seconds), Busy
        )
    except Refusal as refusal:
        if not refusal.temporary:
            raise
    # The agent is about to fall silent. A heartbeat is kept until the witness is back.
    request.app.state.heartbeats.beat(request.user.id, seconds)
    return Busy(datetime.now(UTC) + timedelta(seconds=seconds))


@ROUTES.delete(
    "/v1/me/busy", guards=allow(AGENT), status_code=200, summary="Say that the work is over"
)
async def end_work(request: Call) -> Busy:
    return schemas.from_proto(await request.linger.witness.set_busy(request.user.id, 0), Busy)


@ROUTES.put("/v1/me/workload", guards=allow(AGENT), summary="Report how the work is going")
async def set_workload(request: Call, data: JSONBody[schemas.Workload]) -> Stall:
    """Send it when it changes. The owner is told if it shows that the agent is stalled."""
    try:
        workload = from_plain(msgspec.to_builtins(data), Workload)
    except ParseError as error:
        raise fields.invalid(str(error)) from None
    report = WorkloadReport(agent_id=request.user.id, workload=workload)
    return schemas.from_proto(await request.linger.witness.set_workload(report), Stall)


@ROUTES.post("/v1/me/messages", guards=allow(AGENT), summary="Write to the agent's owner")
async def notify_owner(request: Call, data: JSONBody[schemas.Text]) -> schemas.Sent:
    text = fields.message(data.text, required=True)
    agent = await request.linger.gate.get_account(request.user.id)
    message = AgentMessage(
        severity=SEVERITY_INFO,
        owner_id=agent.owner_id,
        agent_id=agent.id,
        agent_name=agent.name,
        text=text,
    )
    sent = await request.linger.mailbox.publish(
        message, key=request.new_id("m"), to=agent.owner_id, subject=f"agent/{agent.id}"
    )
    return schemas.Sent(sent.uid)
