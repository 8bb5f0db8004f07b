"""The event types, and the JSON that is derived from their messages.

It is protobuf's JSON, made plainer for people and models: field names as in the proto, every
integer a number, and enum values such as "action_needed" for SEVERITY_ACTION_NEEDED.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.timestamp_pb2 import Timestamp

from linger.events.v1 import (
    event_pb2,
    local_pb2,
    messages_pb2,
    notices_pb2,
    selections_pb2,
    tasks_pb2,
)

M = TypeVar("M", bound=Message)

# protobuf has two implementations of its descriptors, and its type stubs name both.
AnyDescriptor = Any


class EventType(NamedTuple):
    name: str
    message: type[Message]
    authority: event_pb2.Authority.ValueType


def _declared(descriptor: AnyDescriptor) -> EventType:
    option = descriptor.GetOptions().Extensions[event_pb2.event_type]
    authority = option.authority or event_pb2.AUTHORITY_PLATFORM
    return EventType(option.name, GetMessageClass(descriptor), authority)


EVENT_TYPES: dict[str, EventType] = {
    event_type.name: event_type
    for module in (tasks_pb2, notices_pb2, messages_pb2, selections_pb2, local_pb2)
    for event_type in map(_declared, module.DESCRIPTOR.message_types_by_name.values())
}
NOTICE_TYPES = frozenset(
    name
    for name, each in EVENT_TYPES.items()
    if each.message.DESCRIPTOR.file is notices_pb2.DESCRIPTOR
)
_NAMES = {event_type.message: name for name, event_type in EVENT_TYPES.items()}


def type_of(data: Message) -> str:
    """The event type whose data this is."""
    if type(data) not in _NAMES:
        raise TypeError(f"{type(data).__name__} is not the data of any event type.")
    return _NAMES[type(data)]


def data_of(event: event_pb2.Event) -> Any:
    """An event's data: its message if the type is known, else plain JSON values."""
    data = msgspec.json.decode(event.data_json)
    if event.type not in EVENT_TYPES:
        return data
    return from_plain(data, EVENT_TYPES[event.type].message, ignore_unknown=True)


@cache
def enum_names(enum: AnyDescriptor) -> dict[int, str | None]:
    """Each value's name in JSON. The unspecified value is null."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    names = {value.number: value.name.removeprefix(prefix).lower() for value in enum.values}
    return names | {0: None}


def to_plain(message: Message) -> dict[str, Any]:
    """A message as JSON values. A field that can be unset, and is, is left out."""
    return {
        name: convert(getattr(message, name))
        for name, optional, convert in _converters(message.DESCRIPTOR)
        if not optional or message.HasField(name)
    }


def from_plain(data: dict[str, Any], kind: type[M], *, ignore_unknown: bool = False) -> M:
    """The reverse, which takes protobuf's own JSON too. Raises `json_format.ParseError`."""
    if _is_all_text(kind.DESCRIPTOR):
        with suppress(TypeError, ValueError):  # Then the parser has the last word.
            return kind(**data)
    spelled_out = _spell_out(data, kind.DESCRIPTOR)
    return json_format.ParseDict(spelled_out, kind(), ignore_unknown_fields=ignore_unknown)


def field_named(descriptor: AnyDescriptor, name: str) -> AnyDescriptor:
    """The field that a JSON key stands for, or None."""
    return descriptor.fields_by_name.get(name) or descriptor.fields_by_camelcase_name.get(name)


@cache
def _is_all_text(descriptor: AnyDescriptor) -> bool:
    return all(f.type == f.TYPE_STRING and not f.is_repeated for f in descriptor.fields)


@cache
def _converters(descriptor: AnyDescriptor) -> list[tuple[str, bool, Callable[[Any], Any]]]:
    return [(field.name, field.has_presence, _converter(field)) for field in descriptor.fields]


def _converter(field: AnyDescriptor) -> Callable[[Any], Any]:
    one: Callable[[Any], Any]
    if field.message_type is Timestamp.DESCRIPTOR:
        one = Timestamp.ToJsonString
    elif field.message_type:
        one = to_plain
    elif field.enum_type:
        one = enum_names(field.enum_type).get
    else:
        one = _unchanged
    return (lambda values: [one(value) for value in values]) if field.is_repeated else one


def _unchanged(value: object) -> object:
    return value


def _spell_out(data: dict[str, Any], descriptor: AnyDescriptor) -> dict[str, Any]:
    """Put the enum values that `to_plain` shortened back in a form that protobuf reads."""

    def restore(value: Any, field: AnyDescriptor) -> Any:
        if field is None:
            return value
        if isinstance(value, list):
            return [restore(element, field) for element in value]
        if isinstance(value, dict) and field.message_type:
            return _spell_out(value, field.message_type)
        if isinstance(value, str) and field.enum_type:
            names = enum_names(field.enum_type).items()
            return next((number for number, name in names if name == value), value)
        return value

    return {name: restore(value, field_named(descriptor, name)) for name, value in data.items()}
