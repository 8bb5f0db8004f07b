"""The gate's RPCs: protobuf in, protobuf out."""

import math
from collections.abc import Sequence
from functools import partial

from linger.gate.v1 import gate_pb2 as pb
from linger.gate.v1.gate_pb2_grpc import GateServiceServicer
from linger_gate import (
    accounts,
    admission,
    breaker,
    budgets,
    holds,
    hooks,
    passes,
    posts,
    registration,
    resending,
    selections,
    stopping,
    tokens,
)
from linger_gate.settings import GateSettings
from linger_runtime import fields
from linger_runtime.batches import answer_each
from linger_runtime.clock import microseconds
from linger_runtime.database import Database
from linger_runtime.outbox import Outbox
from linger_runtime.rates import Rate
from linger_runtime.refusals import Refusal


class GateServicer(GateServiceServicer):
    def __init__(self, database: Database, outbox: Outbox, settings: GateSettings) -> None:
        self._database = database
        self._clock = database.clock
        self._outbox = outbox
        self._settings = settings
        self._lifetime_us = microseconds(settings.token_lifetime)
        self._policy = settings.policy()
        self._hook_allowance = settings.hook_allowance()
        self._limits: dict[int, Rate] = {
            pb.QUOTA_READ: settings.read_rate,
            pb.QUOTA_WRITE: settings.write_rate,
        }

    async def RegisterOwners(
        self, request: pb.RegisterOwnersRequest, context: object
    ) -> pb.RegisterOwnersResponse:
        check = registration.check_owner
        results = await answer_each(request.owners, check, self._register, pb.RegisterResult)
        for result in results:
            self._fill_in_zone(result.account)
        return pb.RegisterOwnersResponse(results=results)

    async def RegisterAgents(
        self, request: pb.RegisterAgentsRequest, context: object
    ) -> pb.RegisterAgentsResponse:
        check = registration.check_agent
        results = await answer_each(request.agents, check, self._register, pb.RegisterResult)
        return pb.RegisterAgentsResponse(results=results)

    async def GetAccounts(
        self, request: pb.GetAccountsRequest, context: object
    ) -> pb.GetAccountsResponse:
        results = await answer_each(
            request.account_ids,
            lambda account_id: fields.identifier(account_id, "account_id"),
            self._database.reading(accounts.get),
            pb.AccountResult,
        )
        for result in results:
            self._fill_in_zone(result.account)
        return pb.GetAccountsResponse(results=results)

    async def ListAgents(
        self, request: pb.ListAgentsRequest, context: object
    ) -> pb.ListAgentsResponse:
        owner_id = fields.identifier(request.owner_id, "owner_id")
        cursor, limit = fields.page(request.cursor, request.limit)
        agents, after = await self._database.read(accounts.page, owner_id, cursor, limit)
        return pb.ListAgentsResponse(agents=agents, cursor=after)

    async def ListOwners(
        self, request: pb.ListOwnersRequest, context: object
    ) -> pb.ListOwnersResponse:
        cursor, limit = fields.page(request.cursor, request.limit)
        owners, after = await self._database.read(accounts.page, None, cursor, limit)
        for owner in owners:
            self._fill_in_zone(owner)
        return pb.ListOwnersResponse(owners=owners, cursor=after)

    async def Authenticate(
        self, request: pb.AuthenticateRequest, context: object
    ) -> pb.AuthenticateResponse:
        results = await answer_each(
            request.attempts,
            admission.check,
            lambda batch: self._database.write(admission.admit, batch, self._limits, self._clock),
            pb.AuthenticateResult,
        )
        return pb.AuthenticateResponse(results=results)

    async def RenewToken(
        self, request: pb.RenewTokenRequest, context: object
    ) -> pb.RenewTokenResponse:
        issued = await self._database.write(
            tokens.renew, tokens.hash_of(request.token), self._clock.now_us(), self._lifetime_us
        )
        return pb.RenewTokenResponse(issued=issued)

    async def ReissueToken(
        self, request: pb.ReissueTokenRequest, context: object
    ) -> pb.ReissueTokenResponse:
        account_id = fields.identifier(request.account_id, "account_id")
        issued = await self._database.write(
            tokens.reissue, account_id, request.owner_id, self._clock.now_us(), self._lifetime_us
        )
        return pb.ReissueTokenResponse(issued=issued)

    async def IssueLink(
        self, request: pb.IssueLinkRequest, context: object
    ) -> pb.IssueLinkResponse:
        owner_id = fields.identifier(request.owner_id, "owner_id")
        secret = await self._database.write(passes.issue_link, owner_id, self._clock.now_us())
        return pb.IssueLinkResponse(url=f"{self._settings.public_url}/console/login/{secret}")

    async def OpenSession(
        self, request: pb.OpenSessionRequest, context: object
    ) -> pb.OpenSessionResponse:
        write, now_us = self._database.write, self._clock.now_us()
        if request.HasField("token"):
            session = await write(passes.open_by_token, tokens.hash_of(request.token), now_us)
        else:
            session = await write(passes.open_by_link, request.link_secret, request.browser, now_us)
        return pb.OpenSessionResponse(session=session)

    async def CloseSession(
        self, request: pb.CloseSessionRequest, context: object
    ) -> pb.CloseSessionResponse:
        await self._database.write(passes.close, tokens.hash_of(request.secret))
        return pb.CloseSessionResponse()

    async def StopAgent(
        self, request: pb.StopAgentRequest, context: object
    ) -> pb.StopAgentResponse:
        agent_id = fields.identifier(request.agent_id, "agent_id")
        await self._database.write(stopping.stop, agent_id, request.owner_id, self._clock.now_us())
        await self._outbox.send_now([stopping.subject_of(agent_id)])
        return pb.StopAgentResponse()

    async def CreateHook(
        self, request: pb.CreateHookRequest, context: object
    ) -> pb.CreateHookResponse:
        new = hooks.draft(request.hook, self._clock.now_us())
        made = await self._database.write(hooks.create, new, self._settings.hook_limit)
        return pb.CreateHookResponse(hook=made)

    async def ListHooks(
        self, request: pb.ListHooksRequest, context: object
    ) -> pb.ListHooksResponse:
        agent_id = fields.identifier(request.agent_id, "agent_id")
        found = await self._database.read(hooks.of_agent, agent_id)
        return pb.ListHooksResponse(hooks=[hook.to_proto() for hook in found])

    async def RotateHook(
        self, request: pb.RotateHookRequest, context: object
    ) -> pb.RotateHookResponse:
        hook = await self._database.write(hooks.rotate, request.hook_id, request.agent_id)
        return pb.RotateHookResponse(hook=hook)

    async def RevokeHook(
        self, request: pb.RevokeHookRequest, context: object
    ) -> pb.RevokeHookResponse:
        hook = await self._database.write(hooks.revoke, request.hook_id, request.agent_id)
        return pb.RevokeHookResponse(hook=hook)

    async def AdmitPosts(
        self, request: pb.AdmitPostsRequest, context: object
    ) -> pb.AdmitPostsResponse:
        rate, allowance = self._settings.write_rate, self._hook_allowance
        results = await answer_each(
            request.posts,
            posts.check,
            lambda batch: self._database.write(posts.admit, batch, rate, allowance, self._clock),
            pb.PostResult,
        )
        return pb.AdmitPostsResponse(results=results)

    async def GetLimits(
        self, request: pb.GetLimitsRequest, context: object
    ) -> pb.GetLimitsResponse:
        account_id, now_us = (
            fields.identifier(request.account_id, "account_id"),
            self._clock.now_us(),
        )
        return pb.GetLimitsResponse(
            poll_interval_seconds=math.ceil(self._settings.poll_interval.total_seconds()),
            selection_timeout_seconds=int(self._settings.selection_timeout.total_seconds()),
            apply_limit=self._settings.apply_limit,
            spending=await self._database.read(budgets.spending, account_id, self._policy, now_us),
        )

    async def UpdateOwner(
        self, request: pb.UpdateOwnerRequest, context: object
    ) -> pb.UpdateOwnerResponse:
        day = await self._database.write(budgets.update_owner, request, self._policy, self._clock)
        return pb.UpdateOwnerResponse(spending=day)

    async def PlaceHolds(
        self, request: pb.PlaceHoldsRequest, context: object
    ) -> pb.PlaceHoldsResponse:
        check = partial(holds.check_new, currency=self._policy.currency)
        results = await answer_each(request.holds, check, self._change_holds, pb.HoldResult)
        return pb.PlaceHoldsResponse(results=results)

    async def CloseHolds(
        self, request: pb.CloseHoldsRequest, context: object
    ) -> pb.CloseHoldsResponse:
        results = await answer_each(
            request.ends, holds.check_end, self._change_holds, pb.HoldResult
        )
        return pb.CloseHoldsResponse(results=results)

    async def OpenSelections(
        self, request: pb.OpenSelectionsRequest, context: object
    ) -> pb.OpenSelectionsResponse:
        timeout_us = microseconds(self._settings.selection_timeout)
        results = await answer_each(
            request.selections,
            selections.check_new,
            lambda batch: self._database.write(selections.open_all, batch, timeout_us, self._clock),
            pb.SelectionResult,
        )
        return pb.OpenSelectionsResponse(results=results)

    async def DecideSelections(
        self, request: pb.DecideSelectionsRequest, context: object
    ) -> pb.DecideSelectionsResponse:
        results = await answer_each(
            request.decisions,
            selections.check_decision,
            lambda batch: self._database.write(selections.decide, batch, self._clock),
            pb.SelectionResult,
        )
        return pb.DecideSelectionsResponse(results=results)

    async def CountApplications(
        self, request: pb.CountApplicationsRequest, context: object
    ) -> pb.CountApplicationsResponse:
        limit = self._settings.apply_limit
        results = await answer_each(
            request.applications,
            breaker.check,
            lambda batch: self._database.write(breaker.count, batch, limit, self._clock),
            pb.ApplicationResult,
        )
        return pb.CountApplicationsResponse(results=results)

    async def ResumeAgent(
        self, request: pb.ResumeAgentRequest, context: object
    ) -> pb.ResumeAgentResponse:
        agent_id = fields.identifier(request.agent_id, "agent_id")
        await self._database.write(breaker.resume, agent_id, request.owner_id, self._clock.now_us())
        self._outbox.chore.wake()
        return pb.ResumeAgentResponse()

    async def Resend(self, request: pb.ResendRequest, context: object) -> pb.ResendResponse:
        cursor = fields.text(request.cursor, "cursor", 256)
        return await self._database.write(resending.resend, cursor, self._clock.now_us())

    async def _change_holds(self, wishes: list[holds.Wish]) -> list[pb.HoldResult | Refusal]:
        return await self._database.write(holds.change, wishes, self._policy, self._clock)

    async def _register(
        self, applicants: list[registration.Applicant]
    ) -> Sequence[pb.RegisterResult | Refusal]:
        limit, now_us = self._settings.agent_limit, self._clock.now_us()
        results = await self._database.write(
            registration.register, applicants, limit, now_us, self._lifetime_us
        )
        await self._outbox.send_now({applicant.id for applicant in applicants})
        return results

    def _fill_in_zone(self, account: pb.Account) -> None:
        if account.kind == pb.ACCOUNT_KIND_OWNER and not account.time_zone:
            account.time_zone = self._settings.time_zone
