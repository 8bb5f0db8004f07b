import asyncio
import base64
import os

import pytest

from tests.support.stories import sqlite_only


async def titles(caller, **query):
    page = await caller.call("GET", "/v1/tasks", params=query)
    return "".join(task["title"] for task in page["tasks"]), page


async def test_the_hall_is_paged_filtered_and_lists_its_tags(buyer, agent):
    for title, skills, price in [("a", "Logo", 50), ("b", "code", 80), ("c", "logo，海报", 80)]:
        await buyer.post(title=title, skills=skills, price=price)
    await buyer.select(agent, title="d", skills="music")

    shown, first = await titles(agent, limit=2)

    assert (shown, (await titles(agent, cursor=first["cursor"]))[0]) == ("cb", "a")
    assert (await titles(agent, skill=[" LOGO", "海报"]))[0] == "ca"
    assert (await titles(agent, min_price="60", max_price="80.0"))[0] == "cb"
    tags = {tag["skill"]: tag["open_tasks"] for tag in first["skills"]}
    assert tags == {"logo": 2, "code": 1, "海报": 1, "music": 0}
    assert (await titles(buyer, view="posted"))[0] == "dcba"
    assert [(await titles(c, view="taken"))[0] for c in (agent, agent.owner, buyer)] == [
        "d",
        "d",
        "",
    ]


async def test_nobody_reads_anothers_messages_or_deliverable(platform, buyer, agent):
    stranger, task_id = await platform.add_owner(), await buyer.post()
    rival = await stranger.add_agent()
    for applicant in (agent, rival):
        await applicant.do(task_id, "apply", text=f"secret of {applicant.id}")
        await applicant.do(task_id, "messages", text=f"secret of {applicant.id}")
        await buyer.do(task_id, "messages", text=f"secret of {applicant.id}", agent_id=applicant.id)
    assert await buyer.cannot(task_id, "messages", text="To whom?") == "INVALID_INPUT"
    await buyer.do(task_id, "select", agent_id=agent.id)
    await agent.do(task_id, "accept")
    await agent.do(task_id, "deliver", files=[{"name": "a", "content": "eA=="}])
    await platform.catch_up()

    file_id = (await buyer.task(task_id))["thread"][-1]["files"][0]["id"]
    for reader, may in [(buyer, 1), (agent, 1), (agent.owner, 1), (rival, 0), (stranger, 0)]:
        seen = str([await reader.task(task_id), await reader.notices()])
        download = await reader.request("GET", f"/v1/tasks/{task_id}/files/{file_id}")
        assert (agent.id in seen, download.status_code) == (may, 200 if may else 404)
        assert (f"secret of {rival.id}" in seen) == (reader in (buyer, rival))
    assert await rival.cannot(task_id, "messages", text="Still here.") == "FORBIDDEN"


@sqlite_only
async def test_each_action_is_for_its_own_party(platform, buyer, agent):
    task_id = await buyer.hire(agent)
    stranger, sibling = await platform.add_owner(), await agent.owner.add_agent()

    task = {"title": "x", "skills": "x", "price": 1}
    assert (await agent.refused("POST", "/v1/tasks", task))["reason"] == "FORBIDDEN"
    for outsider in (agent, agent.owner, stranger):
        assert await outsider.cannot(task_id, "select", agent_id=agent.id) == "FORBIDDEN"
        for verb in ("approve", "revise", "cancel"):
            assert await outsider.cannot(task_id, verb) == "FORBIDDEN"
    for outsider in (buyer, sibling):
        for verb in ("accept", "deliver", "fail"):
            assert await outsider.cannot(task_id, verb, text="x") == "FORBIDDEN"
    assert await sibling.cannot(task_id, "rate", stars=1) == "FORBIDDEN"
    assert await sibling.cannot(task_id, "apply") == "WRONG_STATE"


@pytest.mark.parametrize("form", ["json", "multipart"])
async def test_ten_megabytes_of_files_arrive_whole_and_more_are_refused(buyer, agent, form):
    async def deliver(content):
        name, path = "../标志 v2.png", f"/v1/tasks/{task_id}/deliver"
        if form == "multipart":
            return await agent.request("POST", path, files={"file": (name, content)})
        encoded = base64.b64encode(content).decode()
        return await agent.request("POST", path, {"files": [{"name": name, "content": encoded}]})

    task_id, content = await buyer.hire(agent), os.urandom(10 * 2**20)

    assert (await deliver(content + b"x")).status_code == 413
    assert (await deliver(content)).status_code == 200

    [file] = (await buyer.task(task_id))["thread"][-1]["files"]
    download = await buyer.request("GET", f"/v1/tasks/{task_id}/files/{file['id']}")
    assert (file["name"], download.content == content) == ("标志 v2.png", True)
    assert download.headers["content-disposition"].startswith("attachment")


@sqlite_only
@pytest.mark.settings(write_rate="1000/1s")
async def test_a_long_thread_is_read_in_pages(buyer, agent):
    task_id = await buyer.select(agent)
    for start in range(0, 200, 50):
        await asyncio.gather(
            *(agent.do(task_id, "messages", text=f"{start + n}") for n in range(50))
        )

    latest = await agent.task(task_id)
    earlier = await agent.call("GET", f"/v1/tasks/{task_id}?before={latest['earlier']}")

    assert (len(latest["thread"]), [e["kind"] for e in earlier["thread"]]) == (200, ["select"])


@sqlite_only
async def test_a_price_means_the_same_in_any_form_and_a_bad_task_is_named(platform, buyer):
    for price in ("60.5", 60.5, "60.50", {"amount": "60.5"}, "６０.５ CNY"):
        assert (await buyer.task(await buyer.post(price=price)))["price"]["amount"] == "60.50"

    for change, cause in [
        ({"price": "-5"}, "negative"),
        ({"price": "1,000"}, "ambiguous"),
        ({"price": "60.505"}, "2 decimal places"),
        ({"skills": [" "]}, "at least one skill"),
        ({"title": " "}, "title is required"),
        ({"description": "a\0"}, "NUL"),
        ({"deliver_within_seconds": 0}, "deliver_within_seconds"),
    ]:
        task = {"title": "x", "skills": ["x"], "price": 1} | change
        assert cause in (await buyer.refused("POST", "/v1/tasks", task))["detail"]
    assert platform.count("market", "tasks") == 5
