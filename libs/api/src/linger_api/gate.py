"""The gate service, one item at a time. Concurrent calls share RPCs by themselves."""

from collections.abc import Iterable

from linger.events.v1.selections_pb2 import (
    SELECTION_STATE_ACCEPTED,
    SELECTION_STATE_CANCELLED,
    SELECTION_STATE_EXPIRED,
    SelectionState,
)
from linger.gate.v1 import gate_pb2 as pb
from linger.gate.v1.gate_pb2_grpc import GateServiceStub
from linger_api.channel import Batched, Channel
from linger_api.event_data import enum_names
from linger_api.mailbox import listed
from linger_api.money import Amount, as_money
from linger_runtime.fields import not_found
from linger_runtime.refusals import Reason, Refusal

MAX_HOOK_BODY_BYTES = 64 * 1024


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
        self._place_hold: Batched[pb.NewHold, pb.HoldResult] = channel.batched(
            stub.PlaceHolds, pb.PlaceHoldsRequest
        )
        self.close_hold: Batched[pb.HoldEnd, pb.HoldResult] = channel.batched(
            stub.CloseHolds, pb.CloseHoldsRequest
        )
        self._open: Batched[pb.NewSelection, pb.SelectionResult] = channel.batched(
            stub.OpenSelections, pb.OpenSelectionsRequest
        )
        self.decide: Batched[pb.Decision, pb.SelectionResult] = channel.batched(
            stub.DecideSelections, pb.DecideSelectionsRequest
        )
        self._count: Batched[pb.Application, pb.ApplicationResult] = channel.batched(
            stub.CountApplications, pb.CountApplicationsRequest
        )
        self.admit_post: Batched[pb.Post, pb.PostResult] = channel.batched(
            stub.AdmitPosts, pb.AdmitPostsRequest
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

    async def list_owners(self, cursor: str = "", limit: int = 0) -> pb.ListOwnersResponse:
        request = pb.ListOwnersRequest(cursor=cursor, limit=limit)
        return await self._channel.call(self._stub.ListOwners, request)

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

    async def login_url(self, owner_id: str) -> str:
        """A new link that signs the owner in to the console, once."""
        request = pb.IssueLinkRequest(owner_id=owner_id)
        return (await self._channel.call(self._stub.IssueLink, request)).url

    async def open_session(self, proof: pb.OpenSessionRequest) -> pb.IssuedToken:
        return (await self._channel.call(self._stub.OpenSession, proof)).session

    async def close_session(self, secret: str) -> None:
        await self._channel.call(self._stub.CloseSession, pb.CloseSessionRequest(secret=secret))

    async def stop_agent(self, agent_id: str, *, owner_id: str = "") -> None:
        request = pb.StopAgentRequest(agent_id=agent_id, owner_id=owner_id)
        await self._channel.call(self._stub.StopAgent, request)

    async def create_hook(self, hook: pb.Hook) -> pb.Hook:
        request = pb.CreateHookRequest(hook=hook)
        return (await self._channel.call(self._stub.CreateHook, request)).hook

    async def list_hooks(self, agent_id: str) -> list[pb.Hook]:
        request = pb.ListHooksRequest(agent_id=agent_id)
        return list((await self._channel.call(self._stub.ListHooks, request)).hooks)

    async def rotate_hook(self, hook_id: str, *, agent_id: str) -> pb.Hook:
        request = pb.RotateHookRequest(hook_id=hook_id, agent_id=agent_id)
        return (await self._channel.call(self._stub.RotateHook, request)).hook

    async def revoke_hook(self, hook_id: str, *, agent_id: str) -> pb.Hook:
        request = pb.RevokeHookRequest(hook_id=hook_id, agent_id=agent_id)
        return (await self._channel.call(self._stub.RevokeHook, request)).hook

    async def get_limits(self, account_id: str) -> pb.GetLimitsResponse:
        request = pb.GetLimitsRequest(account_id=account_id)
        return await self._channel.call(self._stub.GetLimits, request)

    async def update_owner(
        self, owner_id: str, *, daily_cap: Amount | None = None, time_zone: str | None = None
    ) -> pb.Spending:
        """Change what is given. An empty string follows the deployment's setting again."""
        request = pb.UpdateOwnerRequest(
            owner_id=owner_id, daily_cap=as_money(daily_cap), time_zone=time_zone
        )
        return (await self._channel.call(self._stub.UpdateOwner, request)).spending

    async def place_hold(self, owner_id: str, task_id: str, amount: Amount) -> pb.HoldResult:
        """Freeze money for a task, or raise DAILY_CAP_EXCEEDED."""
        hold = pb.NewHold(owner_id=owner_id, task_id=task_id, amount=as_money(amount))
        return await self._place_hold(hold)

    async def settle_hold(self, owner_id: str, task_id: str) -> pb.HoldResult:
        end = pb.HoldEnd(owner_id=owner_id, task_id=task_id, state=pb.HOLD_STATE_SETTLED)
        return await self.close_hold(end)

    async def release_hold(self, owner_id: str, task_id: str) -> pb.HoldResult:
        end = pb.HoldEnd(owner_id=owner_id, task_id=task_id, state=pb.HOLD_STATE_RELEASED)
        return await self.close_hold(end)

    async def open_selection(
        self, selection_id: str, *, task_id: str, agent_id: str, announce_to: str = ""
    ) -> pb.SelectionResult:
        return await self._open(
            pb.NewSelection(
                id=selection_id, task_id=task_id, agent_id=agent_id, announce_to=announce_to
            )
        )

    async def accept_selection(self, selection_id: str) -> None:
        """Raises SELECTION_EXPIRED if the timeout won, and WRONG_STATE if a cancel did."""
        await self._win(selection_id, SELECTION_STATE_ACCEPTED)

    async def cancel_selection(self, selection_id: str) -> None:
        """Raises SELECTION_EXPIRED if the timeout won, and WRONG_STATE if an accept did."""
        await self._win(selection_id, SELECTION_STATE_CANCELLED)

    async def count_application(self, agent_id: str, task_id: str) -> None:
        """Raises APPLICATIONS_SUSPENDED if the application may not go ahead."""
        await self._count(pb.Application(agent_id=agent_id, task_id=task_id))

    async def resume_agent(self, agent_id: str, *, owner_id: str = "") -> None:
        request = pb.ResumeAgentRequest(agent_id=agent_id, owner_id=owner_id)
        await self._channel.call(self._stub.ResumeAgent, request)

    async def resend(self) -> None:
        await self._channel.walk(self._stub.Resend, pb.ResendRequest)

    async def _win(self, selection_id: str, wish: SelectionState.ValueType) -> None:
        state = (await self.decide(pb.Decision(selection_id=selection_id, state=wish))).state
        if state != wish:
            reason = Reason.SELECTION_EXPIRED if state == SELECTION_STATE_EXPIRED else None
            outcome = enum_names(SelectionState.DESCRIPTOR)[state]
            raise Refusal(reason or Reason.WRONG_STATE, f"The selection is already {outcome}.")
