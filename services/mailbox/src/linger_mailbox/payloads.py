"""Checks an event's type and data, and puts the data in the one form that readers see."""

import re
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message

from linger.events.v1.event_pb2 import AUTHORITY_LOCAL, AUTHORITY_PLATFORM
from linger.money.v1.money_pb2 import Money
from linger_api import event_data, money
from linger_runtime.fields import invalid, quote
from linger_runtime.refusals import Reason, Refusal

MAX_DATA_BYTES = 64 * 1024
_MAX_HOOK_BYTES = 400 * 1024  # A hook's 64 KiB, even if each byte takes six to escape.
# Readers parse JSON by recursion. An event that one could not parse would block its mailbox.
MAX_DATA_DEPTH = 64

_CUSTOM_TYPE = re.compile(r"custom\.[A-Za-z0-9._-]{1,121}")
_ESCAPED_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")
_NOT_A_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]+')


class Payload(NamedTuple):
    authority: int
    json: str
    value: Any


def check(type_name: str, data_json: str, currency: str) -> Payload:
    event_type = event_data.EVENT_TYPES.get(type_name)
    if event_type is None and not _CUSTOM_TYPE.fullmatch(type_name):
        raise invalid(
            f"The type {quote(type_name)} is unknown. A platform's own types are named "
            "custom.NAME, with letters, digits and ._- only."
        )
    text = data_json.removeprefix("\ufeff") or "{}"
    value = _parse(text, _MAX_HOOK_BYTES if type_name == "external.message" else MAX_DATA_BYTES)
    if event_type is None:
        # The publisher's own text is kept, so that no number is rounded on the way.
        return Payload(AUTHORITY_PLATFORM, msgspec.json.format(text, indent=-1), value)
    if event_type.authority == AUTHORITY_LOCAL:
        raise invalid(f"{type_name} is made only by the `linger` command, and cannot be published.")
    value = _normalize(value, event_type, currency)
    return Payload(event_type.authority, msgspec.json.encode(value).decode(), value)


def _parse(text: str, most_bytes: int) -> Any:
    encoded = text.encode()
    if len(encoded) > most_bytes:
        limit = f"{most_bytes // 1024} KiB"
        detail = f"The data has {len(encoded):,} bytes. The limit is {limit}: send a link instead."
        raise Refusal(Reason.TOO_LARGE, detail)
    if "\0" in text or ("\\u0000" in text and _ESCAPED_NUL.search(text)):
        raise invalid("The data holds a NUL character, which cannot be stored. Remove it.")
    if text.count("[") + text.count("{") > MAX_DATA_DEPTH and _depth(text) > MAX_DATA_DEPTH:
        detail = f"The data is nested more than {MAX_DATA_DEPTH} levels deep."
        raise Refusal(Reason.TOO_LARGE, detail)
    try:
        return msgspec.json.decode(encoded)
    except msgspec.DecodeError as error:
        raise invalid(f"The data is not valid JSON. {error}.") from None


def _depth(text: str) -> int:
    # Of the text, which is what readers parse: a repeated key hides its first value from us.
    brackets = _NOT_A_BRACKET.sub("", text)
    return max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0)


def _normalize(value: Any, event_type: event_data.EventType, currency: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise invalid(f"The data of {event_type.name} must be a JSON object.")
    descriptor = event_type.message.DESCRIPTOR
    known = {
        name: _spell_out_money(value[name])
        if field.message_type is Money.DESCRIPTOR
        else value[name]
        for name in value
        if (field := event_data.field_named(descriptor, name))
    }
    try:
        message = event_data.from_plain(known, event_type.message)
        _normalize_amounts(message, currency)
        plain = event_data.to_plain(message)
    except (json_format.ParseError, OverflowError, ValueError) as error:
        raise invalid(f"The data does not fit {event_type.name}. {str(error)[:300]}") from None
    return plain | {name: value[name] for name in value if name not in known}


def _spell_out_money(given: Any) -> Any:
    return {"amount": str(given)} if isinstance(given, str | int | float) else given


def _normalize_amounts(message: Message, currency: str) -> None:
    for field, amount in message.ListFields():
        if isinstance(amount, Money):
            minor = money.to_minor(amount, currency, f"data.{field.name}")
            amount.CopyFrom(money.from_minor(minor, currency))
