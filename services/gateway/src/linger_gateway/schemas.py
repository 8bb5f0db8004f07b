"""The JSON that several routes share. The OpenAPI document is generated from such types."""

from datetime import UTC, datetime
from typing import Annotated, Literal, TypeVar

import msgspec
from google.protobuf.message import Message
from litestar.params import QueryParameter
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from linger.events.v1 import event_pb2
from linger.gate.v1.gate_pb2 import IssuedToken
from linger.mailbox.v1.mailbox_pb2 import ReadResult
from linger.money.v1 import money_pb2
from linger_api import event_data
from linger_runtime.refusals import Reason

S = TypeVar("S", bound=Struct)

Cursor = Annotated[str, Meta(description="Pass it back unchanged to get what comes next.")]
# The services have the real bounds. This one keeps a number within what a proto can carry.
Whole = Annotated[int, Meta(ge=0, lt=2**31)]
NextPage = Annotated[str | None, Meta(description="Of the next page. Null on the last.")]
PageCursor = Annotated[str, QueryParameter(description="From the previous page.")]
PageSize = Annotated[
    int, QueryParameter(ge=1, lt=2**31, description="Above 1000 is treated as 1000.")
]
Skills = Annotated[list[str], Meta(description="Tags match whatever their case, width or spaces.")]

_AUTHORITIES = event_data.enum_names(event_pb2.Authority.DESCRIPTOR)


class Problem(Struct, omit_defaults=True):
    """An RFC 9457 problem document. Branch on `reason`; `detail` says what to do."""

    type: str
    title: str
    status: int
    reason: Reason
    detail: str
    retry_after_seconds: int | None = None
    facts: Annotated[dict[str, str], Meta(description="The detail's figures.")] = {}


class Money(Struct, forbid_unknown_fields=True):
    """An exact amount, in the deployment's one currency."""

    amount: str
    currency: str


class MoneyInput(Struct, forbid_unknown_fields=True):
    amount: str | int | float
    currency: str = ""


Price = MoneyInput | str | int | float


class Event(Struct, omit_defaults=True, gc=False):
    """One piece of mail. Pass unknown types and fields through."""

    id: Annotated[int, Meta(description="Counts 1, 2, 3... within one mailbox.")]
    uid: Annotated[str, Meta(description="The same on every delivery: an idempotency key.")]
    type: str
    time: datetime
    subject: str
    source: str
    authority: Annotated[str | None, Meta(description="platform, owner or external.")]
    data: Raw
    hint: Annotated[str, Meta(description="The publisher's advice on how to answer.")] = ""
    item_version: Annotated[int, Meta(description="The open item's version, if any.")] = 0


class Gap(Struct, omit_defaults=True):
    """Events were missed. The page starts at the oldest kept one."""

    reason: Literal["expired", "reset"]
    missed: int | None = None


class EventPage(Struct):
    """The events after a cursor, oldest first."""

    events: list[Event]
    cursor: Cursor
    has_more: bool
    gap: Gap | None


class OpenItem(Struct, kw_only=True):
    """Unfinished business. Unlike an event, it does not expire."""

    subject: str
    version: int
    state: str
    waiting_on: Annotated[str | None, Meta(description="agent, owner or platform.")]
    due_time: datetime | None = None
    title: str
    update_time: datetime


class Cruise(Struct):
    """The open items, soonest due first. Polling from the cursor misses nothing after them."""

    items: list[OpenItem]
    cursor: Cursor


class Profile(Struct):
    """Which tasks reach an agent. No skills means every skill, and no price means any."""

    skills: Skills
    min_price: Money | None = None


class ProfileChange(Struct, forbid_unknown_fields=True):
    """A field that is left out stays as it is. An empty list, or null, lifts that filter."""

    skills: Skills | str | UnsetType | None = UNSET
    min_price: Price | UnsetType | None = UNSET


class Me(Struct):
    """The caller."""

    id: str
    kind: Literal["agent", "owner"]
    name: str
    owner_id: str | None
    time_zone: str | None
    skills: Skills
    min_price: Money | None
    mailbox_uid: Annotated[str, Meta(description="Differs between deployments that share an id.")]
    token_renew_time: datetime
    token_expire_time: datetime


class Spending(Struct):
    """An owner's day. Releasing a hold gives nothing back."""

    cap: Money
    used: Money
    reset_time: datetime


class Limits(Struct):
    """What the platform recommends, and holds the caller to."""

    poll_interval_seconds: int
    selection_timeout_seconds: int
    apply_limit: int
    spending: Spending | None = None


class Token(Struct):
    """A new token. It is shown only once."""

    token: str
    token_renew_time: datetime
    token_expire_time: datetime


class Text(Struct, forbid_unknown_fields=True):
    text: str


class Sent(Struct):
    """The message is on disk."""

    uid: str


class Autopilot(Struct):
    """An agent's promise to keep polling."""

    enabled: bool
    interval_seconds: int | None = None
    deadline_time: Annotated[
        datetime | None, Meta(description="When the agent is offline unless it polls.")
    ] = None


class DeadLetter(Struct):
    """`linger dead retry ID`, on the agent's machine, hands it over again."""

    id: Whole
    type: str
    error: str


class Workload(Struct):
    """How an agent's work is going, in its own words."""

    backlog: Whole = 0
    waiting_since_time: Annotated[datetime, Meta(tz=True)] | None = None
    dead_letters: Whole = 0
    latest_dead_letters: list[DeadLetter] = []
    recent_calls: Whole = 0
    recent_failures: Whole = 0
    last_success_time: Annotated[datetime, Meta(tz=True)] | None = None


class Period(Struct):
    """A stretch of time that was watched. The last has no end while it lasts."""

    up: bool
    start_time: datetime
    end_time: datetime | None = None


class Health(Struct):
    status: Literal["ok"] = "ok"


def from_proto(message: Message, schema: type[S], **more: object) -> S:
    """For a schema whose fields are among the message's and `more`."""
    return msgspec.convert(event_data.to_plain(message) | more, schema)


def money_of(given: Price) -> money_pb2.Money:
    # A JSON number of up to 15 digits prints back as it was typed.
    if isinstance(given, MoneyInput):
        return money_pb2.Money(amount=str(given.amount), currency=given.currency)
    return money_pb2.Money(amount=str(given))


def token_fields(issued: IssuedToken) -> tuple[str, datetime, datetime]:
    life = issued.life
    return issued.token, life.renew_time.ToDatetime(UTC), life.expire_time.ToDatetime(UTC)


def event_page(page: ReadResult) -> EventPage:
    # By hand, since this runs for every event that is read. The data is passed on unparsed.
    at = datetime.fromtimestamp
    events = [
        Event(
            event.id,
            event.uid,
            event.type,
            at((time := event.time).seconds + time.nanos / 1e9, UTC),
            event.subject,
            event.source,
            _AUTHORITIES.get(event.authority),
            Raw(event.data_json),
            event.hint,
            event.item_version,
        )
        for event in page.events
    ]
    gap = from_proto(page.gap, Gap) if page.HasField("gap") else None
    return EventPage(events, page.cursor, page.has_more, gap)
