import asyncio
import json

from linger_gateway import bodies
from tests.support.stories import sqlite_only, until

pytestmark = sqlite_only

AGENT = {"name": "设计师", "skills": "logo,海报"}
CLEAN = json.dumps(AGENT, ensure_ascii=False, indent=1)


async def start_post(caller, path, length, start=b""):
    reader, writer = await asyncio.open_connection(*caller.platform.addresses["gateway"].split(":"))
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {caller.token}\r\n"
    writer.write(f"{head}Content-Length: {length}\r\n\r\n".encode() + start)
    return reader, writer


async def status_of(reader):
    return int((await reader.readline()).split()[1])


async def test_json_as_people_save_and_send_it_gives_the_same_agent(owner):
    forms = [
        CLEAN,
        f"\ufeff{CLEAN}",
        CLEAN.replace("\n", "\r\n") + "\r\n",
        CLEAN.replace("logo,", " LOGO， "),
        json.dumps(AGENT),
    ]
    headers = {"Idempotency-Key": "k", "Content-Type": "application/x-www-form-urlencoded"}

    made = [await owner.call("POST", "/v1/agents", content=form, headers=headers) for form in forms]

    assert len({agent["id"] for agent in made}) == 1
    for other in ("utf-16", "gbk"):
        problem = await owner.refused("POST", "/v1/agents", content=CLEAN.encode(other))
        assert "UTF-8" in problem["detail"]


async def test_a_body_past_its_limit_is_refused_before_it_is_sent(owner, agent):
    for caller, path in (
        (owner, "/v1/agents"),
        (agent, "/v1/tasks/t/deliver"),
        (owner, "/console/login"),
    ):
        reader, writer = await start_post(caller, path, 10**9)
        assert await status_of(reader) == 413
        writer.close()


async def test_deep_nesting_and_long_lists_are_refused_by_name(owner):
    deep = await owner.refused("POST", "/v1/agents", content="[" * 100_000)
    long = await owner.refused(
        "POST", "/v1/agents", {"name": "x", "skills": list(map(str, range(101)))}
    )

    assert (deep["status"], long["status"], long["facts"]) == (400, 413, {"field": "skills"})


async def test_a_sender_that_stalls_is_cut_off(owner, monkeypatch):
    monkeypatch.setattr(bodies, "GRACE_S", 0.3)

    reader, writer = await start_post(owner, "/v1/agents", 100, b"{")

    assert await status_of(reader) == 400
    writer.close()


async def test_large_bodies_share_a_budget_and_one_that_vanishes_gives_its_share_back(
    buyer, agent, monkeypatch
):
    async def deliver():
        return (await agent.request("POST", path, {"text": "x" * 600_000})).status_code

    async def has(status):
        return await deliver() == status

    monkeypatch.setattr(bodies, "SHARED_BYTES", 1_000_000)
    path = f"/v1/tasks/{await buyer.hire(agent)}/deliver"
    _, writer = await start_post(agent, path, 900_000, b" " * 500_000)
    await writer.drain()
    await agent.call("GET", "/v1/me")

    await until(lambda: has(503))
    writer.transport.abort()
    await until(lambda: has(200))


async def test_a_parked_poll_whose_client_vanished_frees_its_spot(platform, agent):
    _, writer = await asyncio.open_connection(*platform.addresses["gateway"].split(":"))
    writer.write(
        f"GET /v1/events?wait=1 HTTP/1.1\r\nAuthorization: Bearer {agent.token}\r\n\r\n".encode()
    )
    await until(lambda: platform.parking.occupied == 1)

    writer.transport.abort()

    await until(lambda: platform.parking.occupied == 0)
