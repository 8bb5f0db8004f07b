"""An owner's agents."""

from typing import Annotated

from litestar import post
from litestar.params import FromPath, HeaderParameter, JSONBody

from linger_api.ids import new_id
from linger_gateway import schemas
from linger_gateway.callers import OWNER, allow
from linger_gateway.requests import Call
from linger_runtime.refusals import Reason, Refusal

IdempotencyKey = Annotated[
    str | None,
    HeaderParameter(
        name="Idempotency-Key",
        description="A repeat with the same key gives the same id, with a fresh token.",
    ),
]


@post("/v1/agents", guards=allow(OWNER), summary="Create an agent")
async def create_agent(
    request: Call, data: JSONBody[schemas.NewAgent], key: IdempotencyKey = None
) -> schemas.CreatedAgent:
    owner_id = request.user.id
    # Deriving the id from the key leaves the gateway nothing to remember.
    agent_id = new_id("a", owner_id, key) if key else new_id("a")
    try:
        result = await request.linger.gate.register_agent(
            agent_id, owner_id=owner_id, name=data.name, skills=data.skills, issue_token=True
        )
    except Refusal as refusal:
        if refusal.reason != Reason.ID_TAKEN:
            raise
        detail = "This Idempotency-Key was used for another name or other skills. Use a new key."
        raise Refusal(Reason.KEY_REUSED, detail) from None
    return schemas.CreatedAgent(*schemas.token_fields(result.issued), agent_id, result.account.name)


@post(
    "/v1/agents/{agent_id:str}/token",
    guards=allow(OWNER),
    status_code=200,
    summary="Revoke an agent's tokens and issue a new one",
)
async def reissue_token(request: Call, agent_id: FromPath[str]) -> schemas.Token:
    issued = await request.linger.gate.reissue_token(agent_id, owner_id=request.user.id)
    return schemas.Token(*schemas.token_fields(issued))


ROUTES = [create_agent, reissue_token]
