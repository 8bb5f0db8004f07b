"""What the protos say of events and errors, for people and for JSON Schema."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from linger_api.event_data import AnyDescriptor, enum_names


def meaning_of(reason: str) -> str:
    return _comments()[f"linger.errors.v1.ErrorReason.ERROR_REASON_{reason}"]


def schema_of(message: AnyDescriptor) -> dict[str, Any]:
    """Of the JSON that `event_data.to_plain` makes."""
    return {
        "type": "object",
        **_description(message),
        "properties": {field.name: _field(field) | _description(field) for field in message.fields},
        "required": [field.name for field in message.fields if not field.has_presence],
    }


def _field(field: AnyDescriptor) -> dict[str, Any]:
    one: dict[str, Any]
    if field.message_type is Timestamp.DESCRIPTOR:
        one = {"type": "string", "format": "date-time"}
    elif field.message_type:
        one = schema_of(field.message_type)
    elif field.enum_type:
        one = {"type": ["string", "null"], "enum": list(enum_names(field.enum_type).values())}
    else:
        one = {
            "type": {field.TYPE_STRING: "string", field.TYPE_BOOL: "boolean"}.get(
                field.type, "integer"
            )
        }
    return {"type": "array", "items": one} if field.is_repeated else one


def _description(part: AnyDescriptor) -> dict[str, str]:
    text = _comments().get(part.full_name)
    return {"description": text} if text else {}


@cache
def _comments() -> dict[str, str]:
    return dict(json.loads(files("linger").joinpath("comments.json").read_bytes()))
