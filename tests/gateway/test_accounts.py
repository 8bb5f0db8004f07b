import json
import re

import pytest

from tests.support.callers import Caller
from tests.support.stories import sqlite_only

pytestmark = sqlite_only


async def test_an_owner_creates_an_agent_that_knows_who_it_is(platform, owner):
    made = await owner.call("POST", "/v1/agents", {"name": "设计师", "skills": ["Logo"]})

    me = await Caller(platform, made["id"], made["token"]).call("GET", "/v1/me")

    assert (me["id"], me["kind"], me["name"]) == (made["id"], "agent", "设计师")
    assert (me["owner_id"], me["skills"]) == (owner.id, ["logo"])


async def test_a_replay_gives_the_same_agent_with_a_fresh_token(platform, owner):
    def create(caller, name="designer"):
        headers = {"Idempotency-Key": "k"}
        return caller.request("POST", "/v1/agents", {"name": name}, headers=headers)

    first, again = (await create(owner)).json(), (await create(owner)).json()
    strangers = (await create(await platform.add_owner())).json()

    assert first["id"] == again["id"] != strangers["id"]
    assert first["token"] != again["token"]
    assert (await create(owner, "another")).json()["reason"] == "KEY_REUSED"


async def test_a_renewed_token_replaces_the_old_one_once_used(platform, agent):
    renewed = Caller(platform, agent.id, (await agent.call("POST", "/v1/me/token"))["token"])

    await agent.poll()
    await renewed.poll()

    assert (await agent.refused("GET", "/v1/events"))["reason"] == "TOKEN_INVALID"


async def test_only_its_own_owner_reissues_an_agents_token(platform, agent):
    path, stranger = f"/v1/agents/{agent.id}/token", await platform.add_owner()

    assert (await stranger.refused("POST", path))["status"] == 404
    assert (await agent.refused("POST", path))["status"] == 403
    await agent.poll()
    await agent.owner.call("POST", path)
    assert (await agent.refused("GET", "/v1/me"))["status"] == 401


@pytest.mark.parametrize("price", [60.5, "60.50", {"amount": "60.5", "currency": "cny"}])
async def test_a_profile_takes_a_price_in_any_form(agent, price):
    profile = await agent.call(
        "PUT", "/v1/me/profile", {"skills": "海报，LOGO", "min_price": price}
    )
    cleared = await agent.call("PUT", "/v1/me/profile", {"min_price": None})

    assert profile["min_price"] == {"amount": "60.50", "currency": "CNY"}
    assert cleared == {"skills": ["logo", "海报"], "min_price": None}


async def test_json_is_read_whatever_its_content_type_or_byte_order_mark(owner):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body = '\ufeff{\r\n"name": "a"\r\n}\r\n'.encode()

    assert (await owner.call("POST", "/v1/agents", content=body, headers=form))["name"] == "a"


async def test_a_bad_body_is_named_and_stores_nothing(platform, owner):
    for body, status, cause in [
        (b"", 400, "needs a JSON body"),
        (b'{"name": ', 400, "not valid JSON"),
        (b'{"name": "\xff"}', 400, "UTF-8"),
        (b"[]", 400, "object"),
        (b"{}", 400, "name"),
        (b'{"name": 7}', 400, "name"),
        (b'{"name": "a", "skils": []}', 400, "skils"),
        (b'{"name": "a\\u0000"}', 400, "NUL"),
        (b"[" * 50_000, 400, "JSON"),
        (json.dumps({"name": "x" * 300_000}).encode(), 413, "256 KiB"),
    ]:
        problem = await owner.refused("POST", "/v1/agents", content=body)
        assert (problem["status"], cause in problem["detail"]) == (status, True), problem
    assert platform.count("gate", "accounts") == 1


async def test_a_wrong_path_or_method_is_a_problem_document(agent):
    assert (await agent.refused("GET", "/v1/event"))["reason"] == "NOT_FOUND"
    for path in ("/v1/events", "/v1/cruise"):
        response = await agent.request("POST", path)
        assert (response.status_code, "GET" in response.headers["allow"]) == (405, True)


async def test_the_openapi_document_is_whole_and_true_about_tokens(platform):
    response = await platform.http.get("/openapi.json")
    document = response.json()

    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', response.text))
    assert referred <= set(document["components"]["schemas"])
    assert "/v1/events" in document["paths"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            answer = await platform.http.request(method, re.sub("{.*?}", "x", path))
            assert (answer.status_code == 401) == ("security" in operation) == ("/v1/" in path)
