"""The witness service, one item at a time. Concurrent calls share RPCs by themselves."""

from collections.abc import Awaitable

from linger.witness.v1 import witness_pb2 as pb
from linger.witness.v1.witness_pb2_grpc import WitnessServiceStub
from linger_api.channel import Batched, Channel

# Mail here means that a gateway holds heartbeats which it cannot hand to the witness.
DISTRESS_MAILBOX = "service/witness"

MAX_HEARTBEATS = 10_000
MAX_PING_BODY_BYTES = 10_000


class WitnessClient:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._stub = stub = WitnessServiceStub(channel.grpc)
        self.ping: Batched[pb.Ping, pb.PingResult] = channel.batched(
            stub.RecordPings, pb.RecordPingsRequest
        )
        self.set_workload: Batched[pb.WorkloadReport, pb.WorkloadResult] = channel.batched(
            stub.SetWorkloads, pb.SetWorkloadsRequest
        )
        self._declare: Batched[pb.Declaration, pb.AgentResult] = channel.batched(
            stub.SetAutopilots, pb.SetAutopilotsRequest
        )
        self._describe: Batched[pb.AgentQuery, pb.AgentResult] = channel.batched(
            stub.DescribeAgents, pb.DescribeAgentsRequest
        )

    async def report(self, report: pb.ReportRequest) -> pb.ReportResponse:
        return await self._channel.call(self._stub.Report, report)

    async def set_autopilot(self, agent_id: str, interval_seconds: int | None) -> pb.AgentState:
        """None switches it off."""
        declaration = pb.Declaration(
            agent_id=agent_id,
            enabled=interval_seconds is not None,
            interval_seconds=interval_seconds or 0,
        )
        return (await self._declare(declaration)).state

    async def stop_watching(self, request: pb.StopWatchingRequest) -> None:
        await self._channel.call(self._stub.StopWatching, request)

    async def set_busy(self, agent_id: str, seconds: int) -> pb.AgentState:
        request = pb.SetBusyRequest(agent_id=agent_id, seconds=seconds)
        return (await self._channel.call(self._stub.SetBusy, request)).state

    def describe(self, agent_id: str, *, with_history: bool = False) -> Awaitable[pb.AgentResult]:
        return self._describe(pb.AgentQuery(agent_id=agent_id, with_history=with_history))

    async def create_check(
        self, check_id: str, *, creator_id: str, name: str, schedule: pb.Schedule
    ) -> pb.Check:
        request = pb.CreateCheckRequest(
            id=check_id, creator_id=creator_id, name=name, schedule=schedule
        )
        return (await self._channel.call(self._stub.CreateCheck, request)).check

    async def list_checks(
        self, viewer_id: str, cursor: str = "", limit: int = 0
    ) -> pb.ListChecksResponse:
        request = pb.ListChecksRequest(viewer_id=viewer_id, cursor=cursor, limit=limit)
        return await self._channel.call(self._stub.ListChecks, request)

    async def get_check(self, check_id: str, *, viewer_id: str) -> pb.Check:
        request = pb.GetCheckRequest(check_id=check_id, viewer_id=viewer_id)
        return (await self._channel.call(self._stub.GetCheck, request)).check

    async def change_check(
        self, check_id: str, change: pb.CheckChange.ValueType, *, viewer_id: str
    ) -> pb.Check:
        request = pb.ChangeCheckRequest(check_id=check_id, viewer_id=viewer_id, change=change)
        return (await self._channel.call(self._stub.ChangeCheck, request)).check

    async def resend(self) -> None:
        await self._channel.walk(self._stub.Resend, pb.ResendRequest)
