"""The market's RPCs: protobuf in, protobuf out."""

from collections.abc import Callable
from functools import partial

from linger.gate.v1.gate_pb2 import ACCOUNT_KIND_OWNER
from linger.market.v1 import market_pb2 as pb
from linger.market.v1.market_pb2_grpc import MarketServiceServicer
from linger_api.gate import GateClient
from linger_market import hall, inputs, posting, reading
from linger_market.actions import Actions
from linger_market.tasks import Task
from linger_runtime import fields
from linger_runtime.batches import answer_each, each_at_once, on_those_left
from linger_runtime.database import Database
from linger_runtime.refusals import Reason, Refusal


class MarketServicer(MarketServiceServicer):
    def __init__(
        self,
        database: Database,
        gate: GateClient,
        actions: Actions,
        currency: str,
        on_letters: Callable[[], None],
    ) -> None:
        self._database = database
        self._gate = gate
        self._actions = actions
        self._currency = currency
        self._on_letters = on_letters

    async def PostTasks(
        self, request: pb.PostTasksRequest, context: object
    ) -> pb.PostTasksResponse:
        check = partial(inputs.check_task, currency=self._currency)
        results = await answer_each(request.tasks, check, self._post, pb.TaskResult)
        return pb.PostTasksResponse(results=results)

    async def Act(self, request: pb.ActRequest, context: object) -> pb.ActResponse:
        act = partial(each_at_once, self._act)
        results = await answer_each(request.actions, inputs.check_action, act, pb.TaskResult)
        return pb.ActResponse(results=results)

    async def ListTasks(
        self, request: pb.ListTasksRequest, context: object
    ) -> pb.ListTasksResponse:
        return await self._database.read(hall.page, request, self._currency)

    async def GetTask(self, request: pb.GetTaskRequest, context: object) -> pb.GetTaskResponse:
        return await self._database.read(reading.get_task, request, self._currency)

    async def GetFile(self, request: pb.GetFileRequest, context: object) -> pb.GetFileResponse:
        return pb.GetFileResponse(file=await self._database.read(reading.get_file, request))

    async def Resend(self, request: pb.ResendRequest, context: object) -> pb.ResendResponse:
        cursor, now_us = fields.text(request.cursor, "cursor", 256), self._database.clock.now_us()
        return await self._database.write(posting.resend, cursor, self._currency, now_us)

    async def _post(self, drafts: list[Task]) -> list[pb.TaskResult | Refusal]:
        now_us = self._database.clock.now_us()
        results = await on_those_left(
            await each_at_once(self._name_buyer, drafts),
            lambda named: self._database.write(posting.post, named, self._currency, now_us),
        )
        self._on_letters()
        return results

    async def _name_buyer(self, draft: Task) -> Task:
        buyer = await self._gate.get_account(draft.buyer_id)
        if buyer.kind != ACCOUNT_KIND_OWNER:
            raise Refusal(Reason.FORBIDDEN, "Only an owner can post a task: no agent spends money.")
        draft.buyer_name = buyer.name
        return draft

    async def _act(self, action: pb.Action) -> pb.TaskResult:
        task = await self._actions.do(action)
        return pb.TaskResult(task=task.to_proto(action.actor_id, self._currency))
