"""The gate service, one item at a time. Concurrent calls share RPCs by themselves."""

from collections.abc import Awaitable, Iterable

from linger.gate.v1 import gate_pb2 as pb
from linger.gate.v1.gate_pb2_grpc import GateServiceStub
from linger_api.channel import Batched, Channel
from linger_api.mailbox import listed


class GateClient:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._stub = stub = GateServiceStub(channel.grpc)
        self._register_owner: Batched[pb.NewOwner, pb.RegisterResult] = channel.batched(
            stub.RegisterOwners, pb.RegisterOwnersRequest
        )
        self._register_agent: Batched[pb.NewAgent, pb.RegisterResult] = channel.batched(
            stub.RegisterAgents, pb.RegisterAgentsRequest
        )
        self._authenticate: Batched[pb.Attempt, pb.AuthenticateResult] = channel.batched(
            stub.Authenticate, pb.AuthenticateRequest
        )

    async def register_owner(
        self, owner_id: str, *, name: str, time_zone: str = "", issue_token: bool = False
    ) -> pb.RegisterResult:
        """Register an owner under the caller's own id. Repeating it gives the same account."""
        owner = pb.NewOwner(id=owner_id, name=name, time_zone=time_zone, issue_token=issue_token)
        return await self._register_owner(owner)

    async def register_agent(
        self,
        agent_id: str,
        *,
        owner_id: str,
        name: str,
        skills: str | Iterable[str] = (),
        issue_token: bool = False,
    ) -> pb.RegisterResult:
        """Register an agent under the caller's own id. Repeating it gives the same account."""
        agent = pb.NewAgent(
            id=agent_id,
            owner_id=owner_id,
            name=name,
            skills=listed(skills),
            issue_token=issue_token,
        )
        return await self._register_agent(agent)

    async def get_account(self, account_id: str) -> pb.Account:
        request = pb.GetAccountRequest(account_id=account_id)
        return (await self._channel.call(self._stub.GetAccount, request)).account

    def authenticate(
        self,
        token: str,
        quota: pb.Quota.ValueType = pb.QUOTA_UNSPECIFIED,
        *,
        describe_token: bool = False,
    ) -> Awaitable[pb.AuthenticateResult]:
        """Say whose token this is, and charge the call to `quota`."""
        attempt = pb.Attempt(token=token, quota=quota, describe_token=describe_token)
        return self._authenticate(attempt)

    async def renew_token(self, token: str) -> pb.IssuedToken:
        request = pb.RenewTokenRequest(token=token)
        return (await self._channel.call(self._stub.RenewToken, request)).issued

    async def reissue_token(self, account_id: str, *, owner_id: str = "") -> pb.IssuedToken:
        """Revoke an account's tokens and issue a new one. `owner_id` limits it to their agents."""
        request = pb.ReissueTokenRequest(account_id=account_id, owner_id=owner_id)
        return (await self._channel.call(self._stub.ReissueToken, request)).issued
