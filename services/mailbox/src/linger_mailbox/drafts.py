"""Checks a publication, as far as that is possible without the database."""

import hashlib
from typing import NamedTuple

import msgspec
from google.protobuf.timestamp_pb2 import Timestamp

from linger.events.v1.item_pb2 import WaitingOn
from linger.mailbox.v1 import mailbox_pb2 as pb
from linger_api import money, skills
from linger_mailbox import payloads
from linger_runtime import fields
from linger_runtime.fields import invalid

MAX_RECIPIENTS = 10_000
MAX_ITEMS = 1000
MAX_VERSION = 2**53  # The largest that survives every JSON parser.

_NO_PAYLOAD = payloads.Payload(0, "", None)
_ANY_PRICE = 2**63 - 1


class Audience(NamedTuple):
    skills: list[str]
    price_minor: int


class ItemChange(NamedTuple):
    version: int
    closed: bool
    state: str
    waiting_on: int
    title: str
    due_us: int | None


class Draft(NamedTuple):
    source: str
    key: str
    digest: str
    type: str
    subject: str
    hint: str
    payload: payloads.Payload
    to: list[str]
    audience: Audience | None
    actor_id: str
    items: dict[str, ItemChange]


def check(publication: pb.Publication, currency: str) -> Draft:
    source = fields.identifier(publication.source, "source")
    key = fields.text(publication.key, "key", 256, required=True)
    items = _items(publication) if publication.items else {}
    subject = fields.word(publication.subject, "subject", 256, required=bool(items))
    hint = fields.text(publication.hint, "hint", 1000)
    named = fields.bounded(publication.to, "to", MAX_RECIPIENTS)
    to = sorted({fields.mailbox_id(mailbox_id, "An id in to") for mailbox_id in named})
    audience = None
    if publication.HasField("audience"):
        audience = _audience(publication.audience, currency)

    type_name = publication.type
    actor_id = publication.actor_id and fields.mailbox_id(publication.actor_id, "actor_id")
    if type_name:
        payload = payloads.check(type_name, publication.data_json, currency)
        if not to and not audience:
            raise invalid("The event has no recipient. Name mailboxes in `to`, or give skills.")
    elif items and not (to or audience or publication.data_json):
        payload = _NO_PAYLOAD
    else:
        raise invalid("type is required, unless the publication only updates items.")

    # Of the meaning, not the bytes: a retry may order or space its JSON differently.
    content = (type_name, subject, hint, payload.value, to, audience, actor_id, items)
    digest = hashlib.blake2b(msgspec.json.encode(content, order="sorted"), digest_size=16)
    return Draft(
        source,
        key,
        digest.hexdigest(),
        type_name,
        subject,
        hint,
        payload,
        to,
        audience,
        actor_id,
        items,
    )


def _audience(audience: pb.Audience, currency: str) -> Audience:
    tags = skills.fold(audience.skills, "audience.skills")
    if not tags:
        raise invalid("audience.skills needs at least one skill.")
    if not audience.HasField("price"):
        return Audience(tags, _ANY_PRICE)
    return Audience(tags, money.to_minor(audience.price, currency, "audience.price"))


def _items(publication: pb.Publication) -> dict[str, ItemChange]:
    changes = {
        fields.mailbox_id(update.mailbox_id, "items.mailbox_id"): _item(update)
        for update in fields.bounded(publication.items, "items", MAX_ITEMS)
    }
    if len(changes) < len(publication.items):
        raise invalid("items names one mailbox twice. A mailbox has one item per subject.")
    return changes


def _item(update: pb.ItemUpdate) -> ItemChange:
    if not 1 <= update.version <= MAX_VERSION:
        raise invalid(f"items.version is {update.version}, but must be from 1 to 2^53.")
    if update.closed:
        return ItemChange(update.version, True, "", 0, "", None)
    if not update.waiting_on or update.waiting_on not in WaitingOn.values():
        raise invalid("items.waiting_on is required while an item is open.")
    return ItemChange(
        version=update.version,
        closed=False,
        state=fields.word(update.state, "items.state", 64, required=True),
        waiting_on=update.waiting_on,
        title=fields.text(update.title, "items.title", 256),
        due_us=_due_us(update.due_time) if update.HasField("due_time") else None,
    )


def _due_us(due_time: Timestamp) -> int:
    try:
        return due_time.ToMicroseconds()
    except ValueError as error:
        raise invalid(f"items.due_time is out of range. {error}") from None
