"""The gate service, one item at a time. Concurrent calls share RPCs by themselves."""

from collections.abc import Iterable

from linger.gate.v1 import gate_pb2 as pb
from linger.gate.v1.gate_pb2_grpc import GateServiceStub
from linger_api.channel import Batched, Channel
from linger_api.mailbox import listed
from linger_runtime.fields import not_found
from linger_runtime.refusals import Reason, Refusal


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
        self._get_account: Batched[str, pb.AccountResult] = channel.batched(
            stub.GetAccounts, pb.GetAccountsRequest
        )
        # Its refusal is returned and not raised, since a rate-limited caller is still known.
        self.attempt: Batched[pb.Attempt, pb.AuthenticateResult] = channel.batched(
            stub.Authenticate, pb.AuthenticateRequest, raising=False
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
        return (await self._get_account(account_id)).account

    async def get_agent(self, agent_id: str, *, owner_id: str) -> pb.Account:
        """Another owner's agent is refused exactly as one that does not exist."""
        try:
            account = await self.get_account(agent_id)
            if account.owner_id == owner_id:
                return account
        except Refusal as refusal:
            if refusal.reason != Reason.NOT_FOUND:
                raise
        raise not_found("agent", agent_id)

    async def list_agents(
        self, owner_id: str, cursor: str = "", limit: int = 0
    ) -> pb.ListAgentsResponse:
        request = pb.ListAgentsRequest(owner_id=owner_id, cursor=cursor, limit=limit)
        return await self._channel.call(self._stub.ListAgents, request)

    async def authenticate(
        self, token: str, quota: pb.Quota.ValueType = pb.QUOTA_UNSPECIFIED
    ) -> pb.AuthenticateResult:
        """Say whose token this is, and charge the call to `quota`."""
        result = await self.attempt(pb.Attempt(token=token, quota=quota))
        if result.HasField("refusal"):
            raise Refusal.from_proto(result.refusal)
        return result

    async def renew_token(self, token: str) -> pb.IssuedToken:
        request = pb.RenewTokenRequest(token=token)
        return (await self._channel.call(self._stub.RenewToken, request)).issued

    async def reissue_token(self, account_id: str, *, owner_id: str = "") -> pb.IssuedToken:
        """Revoke an account's tokens and issue a new one. `owner_id` limits it to their agents."""
        request = pb.ReissueTokenRequest(account_id=account_id, owner_id=owner_id)
        return (await self._channel.call(self._stub.ReissueToken, request)).issued
