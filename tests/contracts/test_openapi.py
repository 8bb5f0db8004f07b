import json
from pathlib import Path

import jsonschema_rs

from linger_api.event_data import EVENT_TYPES
from linger_gateway.app import openapi_document

DOCUMENT = openapi_document("https://linger.example.com")
SCHEMAS = DOCUMENT["components"]["schemas"]


def fits(value, reference):
    return jsonschema_rs.is_valid(reference | {"components": DOCUMENT["components"]}, value)


def test_each_event_type_has_a_schema_that_its_json_fits():
    references = SCHEMAS["Event"]["properties"]["data"]["x-schemas"]
    golden = Path(__file__).parent / "golden"

    assert set(references) == set(EVENT_TYPES)
    for kind, reference in references.items():
        assert fits(json.loads((golden / f"{kind}.json").read_text()), reference), kind
        assert not fits({}, reference) or kind == "mailbox.reconciled"


def test_every_json_body_has_an_example_that_fits():
    operations = [each for path in DOCUMENT["paths"].values() for each in path.values()]
    bodies = [each.get("requestBody", {}).get("content", {}) for each in operations]

    for reference in (
        body["application/json"]["schema"] for body in bodies if "application/json" in body
    ):
        [example] = SCHEMAS[reference["$ref"].rpartition("/")[2]]["examples"]
        assert fits(example, reference)
