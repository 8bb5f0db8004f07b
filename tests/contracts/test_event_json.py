"""golden/TYPE.json pins the JSON of each type's data, with every field set."""

import json
from pathlib import Path

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from linger.money.v1.money_pb2 import Money
from linger_agent.hints import HINTS
from linger_api.event_data import EVENT_TYPES, from_plain, to_plain

GOLDEN = Path(__file__).parent / "golden"


def sample(descriptor):
    return {
        field.name: [sample_of(field)] if field.is_repeated else sample_of(field)
        for field in descriptor.fields
    }


def sample_of(field):
    if field.message_type is Timestamp.DESCRIPTOR:
        return Timestamp(seconds=1_799_028_000)
    if field.message_type is Money.DESCRIPTOR:
        return Money(amount="80.00", currency="CNY")
    if field.message_type:
        return sample(field.message_type)
    return {field.TYPE_STRING: field.name, field.TYPE_BOOL: True}.get(field.type, 2)


@pytest.mark.parametrize("name", EVENT_TYPES)
def test_an_event_types_json_is_pinned_and_reads_back(name):
    kind = EVENT_TYPES[name].message
    message = kind(**sample(kind.DESCRIPTOR))
    golden = json.loads((GOLDEN / f"{name}.json").read_text())

    assert to_plain(message) == golden
    assert from_plain(golden, kind) == message


def test_the_protos_the_golden_files_and_the_hints_know_the_same_types():
    assert set(EVENT_TYPES) == {path.stem for path in GOLDEN.iterdir()} == set(HINTS)
