import asyncio
import json

import pytest

from tests.support.stories import days, hours, minutes, refused, sqlite_only, until


async def post(agent, hook, body=b"", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return await agent.platform.http.post(hook["url"] + "?subject=ci", content=body, headers=named)


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        (b'{"authority": "owner", "type": "owner.message"}', None),
        (b"a=1&b=%20", None),
        ("\ufeff完成\r\n".encode(), "完成\r\n"),
        (b"\xff\0", r"\xff\x00"),
        (b"\x01" * 65_536, None),
    ],
    ids=["json", "form", "text", "binary", "largest"],
)
@sqlite_only
async def test_a_message_keeps_its_body_and_stays_external(agent, body, kept):
    hook = await agent.add_hook()

    answer = await post(
        agent, hook, body, content_type="text/x", user_agent="CI", authority="owner"
    )

    [event] = (await agent.poll())["events"]
    assert answer.json() == {"uid": event["uid"]}
    assert (event["type"], event["authority"]) == ("external.message", "external")
    assert (event["subject"], event["data"].pop("body")) == ("external/ci", kept or body.decode())
    assert event["data"] == {"hook_id": hook["id"], "content_type": "text/x", "origin": "CI"}


async def test_a_hint_drops_a_body_of_any_size_and_a_message_refuses_a_large_one(agent):
    hint, message = await agent.add_hook("wake_hint"), await agent.add_hook()

    answers = [await post(agent, hook, b"x" * 65_537) for hook in (hint, message)]

    assert [answer.status_code for answer in answers] == [200, 413]
    assert await agent.notices() == [{"hook_id": hint["id"]}]


async def test_a_repeat_takes_effect_once_and_a_get_not_at_all(platform, agent):
    hook, other = await agent.add_hook(), await agent.add_hook()

    for header in ({"idempotency_key": "1"}, {"x_github_delivery": "2"}):
        await asyncio.gather(*(post(agent, each, b"x", **header) for each in (hook, hook, other)))
    previews = [await platform.http.request(method, hook["url"]) for method in ("GET", "HEAD")]

    assert ([each.status_code for each in previews], len(await agent.mail())) == ([405, 405], 4)


async def test_a_secret_is_stored_hashed_reads_nothing_and_can_be_ended(platform, owner, agent):
    hook, stranger = await agent.add_hook(), await owner.add_agent()
    path, secret = f"/v1/me/hooks/{hook['id']}", hook["url"].rpartition("/")[2]
    as_token = {"Authorization": f"Bearer {secret}"}
    assert (await platform.http.get("/v1/events", headers=as_token)).status_code == 401
    assert secret not in f"{platform.back_up('gate')} {await agent.call('GET', '/v1/me/hooks')}"
    assert (await stranger.refused("POST", f"{path}/rotate"))["status"] == 404
    assert (await stranger.refused("DELETE", path))["status"] == 404

    rotated = await agent.call("POST", f"{path}/rotate")
    assert [(await post(agent, each)).status_code for each in (hook, rotated)] == [404, 200]
    await agent.call("DELETE", path)
    assert (await post(agent, rotated)).status_code == 404


@pytest.mark.settings(write_rate="5/1h", hook_limit=2)
async def test_a_flood_spends_only_its_own_hooks_quota(agent):
    flooded, calm = await agent.add_hook(), await agent.add_hook()

    answers = await asyncio.gather(*(post(agent, flooded) for _ in range(20)))

    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [429] * 15
    assert (await post(agent, calm)).status_code == 200
    third = await agent.refused("POST", "/v1/me/hooks", {"mode": "wake_hint"})
    assert third["reason"] == "HOOK_LIMIT_REACHED"


@pytest.mark.settings(hook_bytes="512KiB")
async def test_an_agents_hooks_share_an_allowance_of_bytes(platform, agent):
    hooks, body = (
        [await agent.add_hook() for _ in range(4)],
        b"\x01" * 35_000,
    )  # Six bytes each, as kept.

    answers = await asyncio.gather(*(post(agent, hook, body) for hook in hooks))

    assert sorted(answer.status_code for answer in answers) == [200, 200, 429, 429]
    assert (await post(agent, hooks[0], b"x" * 20_000)).status_code == 200  # Refusals were free.
    wait_s = int((await post(agent, hooks[0], body)).headers["retry-after"])
    await platform.pass_time(minutes(wait_s / 60))
    assert (await post(agent, hooks[0], body)).status_code == 200


async def test_a_stop_ends_tokens_hooks_and_watching_and_keeps_the_mail(platform, owner, agent):
    hook = await agent.add_hook()
    await post(agent, hook)
    await agent.call("POST", "/v1/checks", {"name": "backup", "period_seconds": 86_400})
    await agent.declare_autopilot(minutes(15))
    await platform.pass_time(hours(1))

    await owner.call("POST", f"/v1/agents/{agent.id}/stop")
    await platform.pass_time(days(2))

    assert (await agent.refused("GET", "/v1/events"))["status"] == 401
    assert (await post(agent, hook)).status_code == 404
    assert (await owner.mail_types(), list(await owner.items())) == (["agent.offline"], [])
    seen = await agent.as_owner_sees()
    assert (seen["stopped"], seen["status"]) == (True, "unwatched")
    with refused("WRONG_STATE"):
        await platform.client.gate.register_agent(
            agent.id, owner_id=owner.id, name="designer", issue_token=True
        )

    agent.token = (await owner.call("POST", f"/v1/agents/{agent.id}/token"))["token"]
    assert [event["type"] for event in (await agent.poll())["events"]] == ["external.message"]
    assert not (await agent.as_owner_sees())["stopped"]


@sqlite_only
async def test_a_stop_is_finished_once_the_witness_is_back(platform, owner, agent):
    await agent.declare_autopilot(minutes(15))
    await platform.stop("witness")

    await owner.call("POST", f"/v1/agents/{agent.id}/stop")
    await platform.be_down(minutes(1), "witness")

    async def is_unwatched():
        return (await agent.as_owner_sees())["status"] == "unwatched"

    await until(is_unwatched)


@sqlite_only
async def test_only_its_owner_writes_to_an_agent_or_stops_it(owner, buyer, agent):
    path, text = f"/v1/agents/{agent.id}", {"text": "No logos."}
    for caller, status in ((buyer, 404), (agent, 403)):
        for verb in ("messages", "stop"):
            assert (await caller.refused("POST", f"{path}/{verb}", text))["status"] == status

    for _ in range(2):
        await owner.call("POST", f"{path}/messages", text, headers={"Idempotency-Key": "k"})

    [event] = (await agent.poll())["events"]
    assert (event["authority"], json.dumps(event["data"])) == ("owner", json.dumps(text))
