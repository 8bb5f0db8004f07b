"""The market's rows, as the rules see them."""

from linger.events.v1.tasks_pb2 import TASK_STATE_OPEN, TaskState
from linger.gate.v1.gate_pb2 import HOLD_STATE_UNSPECIFIED, HoldState
from linger.market.v1 import market_pb2 as pb
from linger_api import money
from linger_market import tables
from linger_runtime.clock import timestamp
from linger_runtime.records import Record, Records


class Task(Record):
    id: str
    buyer_id: str
    buyer_name: str
    title: str
    description: str
    skills: str
    price_minor: int
    deliver_within_s: int
    create_us: int = 0
    state: TaskState.ValueType = TASK_STATE_OPEN
    version: int = 0
    applicants: int = 0
    entries: int = 0
    agent_id: str | None = None
    agent_name: str | None = None
    seller_id: str | None = None
    due_us: int | None = None
    hold: HoldState.ValueType = HOLD_STATE_UNSPECIFIED
    selection_id: str = ""
    cause: str = ""
    pending: str | None = None
    follow_up_us: int | None = None

    @property
    def tags(self) -> list[str]:
        return self.skills.split(",")

    def has_party(self, account_id: str) -> bool:
        return account_id in (self.buyer_id, self.agent_id, self.seller_id)

    def to_proto(self, viewer_id: str, currency: str) -> pb.Task:
        shown = pb.Task(
            id=self.id,
            state=self.state,
            title=self.title,
            description=self.description,
            skills=self.tags,
            price=money.from_minor(self.price_minor, currency),
            deliver_within_seconds=self.deliver_within_s,
            buyer_id=self.buyer_id,
            buyer_name=self.buyer_name,
            applicant_count=self.applicants,
            create_time=timestamp(self.create_us),
        )
        if self.has_party(viewer_id):
            shown.hold = self.hold
            if self.agent_id:
                shown.agent_id, shown.agent_name = self.agent_id, self.agent_name or ""
            if self.due_us:
                shown.due_time.FromMicroseconds(self.due_us)
        return shown


class Application(Record):
    task_id: str
    agent_id: str
    agent_name: str
    owner_id: str
    text: str
    time_us: int
    lapsed: bool = False


class Entry(Record):
    task_id: str
    key: str
    digest: str
    number: int
    kind: pb.ActionKind.ValueType
    time_us: int
    author_id: str
    agent_id: str
    stars: int | None
    size: int
    text: str


TASKS = Records(tables.tasks, Task)
APPLICATIONS = Records(tables.applications, Application)
ENTRIES = Records(tables.entries, Entry)


def excerpt(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
