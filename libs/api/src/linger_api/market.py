"""The market service, one item at a time. Concurrent calls share RPCs by themselves."""

from linger.market.v1 import market_pb2 as pb
from linger.market.v1.market_pb2_grpc import MarketServiceStub
from linger_api.channel import Batched, Channel


class MarketClient:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._stub = stub = MarketServiceStub(channel.grpc)
        self.post: Batched[pb.NewTask, pb.TaskResult] = channel.batched(
            stub.PostTasks, pb.PostTasksRequest
        )
        self.act: Batched[pb.Action, pb.TaskResult] = channel.batched(stub.Act, pb.ActRequest)

    async def list_tasks(self, request: pb.ListTasksRequest) -> pb.ListTasksResponse:
        return await self._channel.call(self._stub.ListTasks, request)

    async def get_task(
        self, task_id: str, *, viewer_id: str, before: int = 0
    ) -> pb.GetTaskResponse:
        request = pb.GetTaskRequest(task_id=task_id, viewer_id=viewer_id, before=before)
        return await self._channel.call(self._stub.GetTask, request)

    async def get_file(self, task_id: str, file_id: str, *, viewer_id: str) -> pb.File:
        request = pb.GetFileRequest(task_id=task_id, file_id=file_id, viewer_id=viewer_id)
        return (await self._channel.call(self._stub.GetFile, request)).file

    async def resend(self) -> None:
        await self._channel.walk(self._stub.Resend, pb.ResendRequest)
