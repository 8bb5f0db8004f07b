"""The witness's RPCs: protobuf in, protobuf out."""

from linger.gate.v1.gate_pb2 import ACCOUNT_KIND_AGENT, Account
from linger.witness.v1 import witness_pb2 as pb
from linger.witness.v1.witness_pb2_grpc import WitnessServiceServicer
from linger_agent.limits import MAX_BUSY_S
from linger_api.gate import GateClient
from linger_runtime import fields
from linger_runtime.batches import answer_each, each_at_once, on_those_left
from linger_runtime.clock import microseconds, timestamp
from linger_runtime.database import Database
from linger_runtime.refusals import Refusal
from linger_witness import agents, checks, heartbeats, pings, resending, workloads
from linger_witness.settings import WitnessSettings


class WitnessServicer(WitnessServiceServicer):
    def __init__(self, database: Database, gate: GateClient, settings: WitnessSettings) -> None:
        self._database = database
        self._clock = database.clock
        self._gate = gate
        self._settings = settings

    async def Report(self, request: pb.ReportRequest, context: object) -> pb.ReportResponse:
        gap_us = microseconds(self._settings.report_gap)
        now_us = await self._database.write(heartbeats.store, request, self._clock, gap_us)
        return pb.ReportResponse(time=timestamp(now_us))

    async def SetAutopilots(
        self, request: pb.SetAutopilotsRequest, context: object
    ) -> pb.SetAutopilotsResponse:
        check = agents.check_declaration
        results = await answer_each(request.declarations, check, self._declare, pb.AgentResult)
        return pb.SetAutopilotsResponse(results=results)

    async def StopWatching(
        self, request: pb.StopWatchingRequest, context: object
    ) -> pb.StopWatchingResponse:
        account = await self._gate.get_account(request.agent_id)
        if account.stopped:
            await self._database.write(agents.stop_watching, account, self._clock.now_us())
            await self._database.write(checks.pause_all, account, self._clock.now_us())
        return pb.StopWatchingResponse()

    async def SetBusy(self, request: pb.SetBusyRequest, context: object) -> pb.SetBusyResponse:
        agent_id = fields.identifier(request.agent_id, "agent_id")
        seconds = fields.seconds(request.seconds, "seconds", 0, MAX_BUSY_S)
        state = await self._database.write(agents.set_busy, agent_id, seconds, self._clock.now_us())
        return pb.SetBusyResponse(state=state)

    async def SetWorkloads(
        self, request: pb.SetWorkloadsRequest, context: object
    ) -> pb.SetWorkloadsResponse:
        patience_us, now_us = microseconds(self._settings.stall_after), self._clock.now_us()
        results = await answer_each(
            request.reports,
            workloads.check,
            lambda batch: self._database.write(agents.set_workloads, batch, patience_us, now_us),
            pb.WorkloadResult,
        )
        return pb.SetWorkloadsResponse(results=results)

    async def DescribeAgents(
        self, request: pb.DescribeAgentsRequest, context: object
    ) -> pb.DescribeAgentsResponse:
        results = await answer_each(
            request.queries,
            agents.check_query,
            lambda queries: self._database.read(agents.describe, queries, self._clock.now_us()),
            pb.AgentResult,
        )
        return pb.DescribeAgentsResponse(results=results)

    async def CreateCheck(
        self, request: pb.CreateCheckRequest, context: object
    ) -> pb.CreateCheckResponse:
        new = checks.draft(request)
        owner = await self._gate.get_account(new.creator_id)
        if owner.owner_id:
            owner = await self._gate.get_account(owner.owner_id)
        limit, now_us = self._settings.check_limit, self._clock.now_us()
        made = await self._database.write(checks.create, new, owner, limit, now_us)
        return pb.CreateCheckResponse(check=made)

    async def ListChecks(
        self, request: pb.ListChecksRequest, context: object
    ) -> pb.ListChecksResponse:
        cursor, limit = fields.page(request.cursor, request.limit)
        viewer = await self._gate.get_account(request.viewer_id)
        return await self._database.read(checks.page, viewer, cursor, limit)

    async def GetCheck(self, request: pb.GetCheckRequest, context: object) -> pb.GetCheckResponse:
        check_id = fields.identifier(request.check_id, "check_id")
        check = await self._database.read(checks.get, check_id, request.viewer_id)
        check.pings.extend(await self._database.read(pings.latest, check_id))
        return pb.GetCheckResponse(check=check)

    async def ChangeCheck(
        self, request: pb.ChangeCheckRequest, context: object
    ) -> pb.ChangeCheckResponse:
        fields.identifier(request.check_id, "check_id")
        if not request.change or request.change not in pb.CheckChange.values():
            raise fields.invalid("change is required.")
        check = await self._database.write(checks.change, request, self._clock.now_us())
        return pb.ChangeCheckResponse(check=check)

    async def RecordPings(
        self, request: pb.RecordPingsRequest, context: object
    ) -> pb.RecordPingsResponse:
        rate = self._settings.write_rate
        results = await answer_each(
            request.pings,
            pings.check,
            lambda batch: self._database.write(pings.store, batch, rate, self._clock),
            pb.PingResult,
        )
        return pb.RecordPingsResponse(results=results)

    async def Resend(self, request: pb.ResendRequest, context: object) -> pb.ResendResponse:
        cursor = fields.text(request.cursor, "cursor", 256)
        return await self._database.write(resending.resend, cursor, self._clock.now_us())

    async def _declare(self, batch: list[agents.Declaration]) -> list[pb.AgentResult | Refusal]:
        return await on_those_left(
            await each_at_once(self._find_agent, batch),
            lambda known: self._database.write(agents.declare, known, self._clock.now_us()),
        )

    async def _find_agent(self, declared: agents.Declaration) -> tuple[Account, int | None]:
        account = await self._gate.get_account(declared.agent_id)
        if account.kind != ACCOUNT_KIND_AGENT:
            raise fields.not_found("agent", declared.agent_id)
        if account.stopped and declared.interval_us:
            raise fields.stopped(account.id)
        return account, declared.interval_us
