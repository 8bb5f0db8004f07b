"""Who is calling. A route that is not public names its callers with `allow`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from litestar.connection import ASGIConnection
from litestar.types import Guard

from linger.gate.v1 import gate_pb2 as pb
from linger_api.gate import GateClient
from linger_gateway.heartbeats import Heartbeats
from linger_runtime.refusals import Reason, Refusal

AGENT = pb.ACCOUNT_KIND_AGENT
OWNER = pb.ACCOUNT_KIND_OWNER

# An agent that we told to pause is not silent meanwhile.
_MAX_EXCUSED_PAUSE_S = 60


class Caller(NamedTuple):
    id: str
    token: str
    token_life: pb.TokenLife


def bearer_token(headers: Iterable[tuple[bytes, bytes]]) -> str:
    for name, value in headers:
        if name == b"authorization":
            scheme, _, token = value.decode("latin-1").partition(" ")
            if scheme.lower() == "bearer" and token:
                return token.strip()
    raise Refusal(Reason.TOKEN_INVALID, "Send your token as `Authorization: Bearer TOKEN`.")


class Door:
    """Lets callers in. A poll or a cruise is a heartbeat, even when it is rate-limited."""

    def __init__(self, gate: GateClient, heartbeats: Heartbeats) -> None:
        self._gate = gate
        self._heartbeats = heartbeats

    async def admit(self, attempt: pb.Attempt, *, is_heartbeat: bool) -> pb.AuthenticateResult:
        try:
            found = await self._gate.attempt(attempt)
        except Refusal:
            if is_heartbeat:
                self._heartbeats.note_shed()
            raise
        refusal = Refusal.from_proto(found.refusal) if found.HasField("refusal") else None
        if is_heartbeat and found.kind == AGENT:
            pause_s = min(refusal.retry_after_seconds, _MAX_EXCUSED_PAUSE_S) if refusal else 0
            self._heartbeats.beat(found.account_id, pause_s)
        if refusal:
            raise refusal
        return found


def allow(
    *kinds: int, quota: pb.Quota.ValueType = pb.QUOTA_WRITE, is_heartbeat: bool = False
) -> list[Guard]:
    """Guards run before a body is read, so a stranger's is never looked at."""

    async def guard(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        door: Door = connection.app.state.door
        token = bearer_token(connection.scope["headers"])
        attempt = pb.Attempt(token=token, quota=quota, describe_token=True)
        found = await door.admit(attempt, is_heartbeat=is_heartbeat)
        if found.kind not in kinds:
            mine, other = (
                ("an agent", "an owner") if found.kind == AGENT else ("an owner", "an agent")
            )
            raise Refusal(
                Reason.FORBIDDEN, f"Only {other} can do this, and this token is {mine}'s."
            )
        connection.scope["user"] = Caller(found.account_id, token, found.token_life)

    return [guard]
