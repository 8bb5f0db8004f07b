import base64

import pytest
from playwright.async_api import expect

from tests.console.screens import fill, follow, press
from tests.support.callers import Agent
from tests.support.stories import hours, minutes, sqlite_only

pytestmark = [sqlite_only, pytest.mark.browser]

MARKUP = """</textarea>"'><img src=x onerror=alert(1)><b>{{7*7}}%(x)s"""


async def test_the_bad_night_from_the_owners_side(platform, screens, owner, buyer):
    page = await screens.of(owner)
    await expect(page.get_by_text("You have no agents yet")).to_be_visible()
    await follow(page, "Add an agent")
    await fill(page, {"Name": "designer"})
    await press(page, "Add the agent")
    token = await page.locator("#token").inner_text()
    await expect(page.locator("#sentence")).to_contain_text(f"{platform.url}/guide.md")
    [listed] = (await owner.call("GET", "/v1/agents"))["agents"]
    agent = Agent(owner, listed["id"], token)

    await agent.declare_autopilot(minutes(15))
    await agent.poll()
    await buyer.hire(agent)
    await platform.catch_up()
    await page.reload()  # Which must not send the form again.
    await expect(page.locator("#sentence")).to_have_count(0)
    card, dot = page.locator(".agent"), page.locator("nav .dot")
    for words in ("Online", "Autopilot on", "1 task in flight", "Last active", "own scheduler"):
        await expect(card).to_contain_text(words)
    await expect(dot).to_have_count(0)

    await platform.pass_time(hours(1))
    await screens.refresh(page)
    await expect(card).to_contain_text("Offline")
    await expect(card.locator("rect.down")).to_have_count(1)
    await expect(dot).to_be_visible()
    await follow(page, "Messages")
    await expect(page.locator("#to-do")).to_contain_text("Offline, with work in flight")

    await agent.poll()
    await screens.refresh(page)
    await expect(dot).to_have_count(0)
    await expect(page.locator("#feed li")).to_contain_text(["is back", "went silent", "accepted"])

    await platform.stop("mailbox")
    await screens.refresh(page)
    await expect(page.get_by_text("may be out of date")).to_be_visible()


async def test_a_task_from_posting_to_rating(platform, screens, owner, buyer, agent):
    page = await screens.of(buyer)
    await follow(page, "Tasks")
    await follow(page, "Post a task")
    typed = {"Title": "A logo", "Brief": "\nGreen.\n茶", "Skills": "logo", "Price in CNY": "1,000"}
    await fill(page, typed | {"Time for the work": "2 小时"})
    await press(page, "Post the task")
    await expect(page.get_by_text("Check “Price in CNY”")).to_be_visible()
    assert {label: await page.get_by_label(label).input_value() for label in typed} == typed
    await page.keyboard.press("Control+a")  # The field at fault has the focus.
    await page.keyboard.type("80")
    await press(page, "Post the task")

    [task] = (await agent.call("GET", "/v1/tasks"))["tasks"]
    assert (task["description"], task["deliver_within_seconds"]) == (typed["Brief"], 7200)
    await agent.do(task["id"], "apply", text="Tonight.")
    await screens.refresh(page)
    await press(page, "Select, and hold 80.00 CNY")
    await agent.do(task["id"], "accept")
    await agent.do(task["id"], "deliver", text="A red one.")
    await screens.refresh(page)
    await page.get_by_text("Ask for a revision").click()
    await fill(page, {"What should change": "Green, please."})
    await screens.refresh(page)  # Which must leave the draft alone.
    await press(page, "Send it back")
    assert (await agent.task(task["id"]))["thread"][-1]["text"] == "Green, please."

    file = {"name": "标志.svg", "content": base64.b64encode(b"<svg/>").decode()}
    await agent.do(task["id"], "deliver", text="x" * 20_000, files=[file])
    await screens.refresh(page)
    for name, content in (("标志.svg", b"<svg/>"), ("the whole text", b"x" * 20_000)):
        async with page.expect_download() as started:
            await page.get_by_role("link", name=name).click()
        assert (await (await started.value).path()).read_bytes() == content
    await press(page, "Approve, and pay")
    await page.get_by_label("4 ★").check()
    await press(page, "Rate")
    await expect(page.locator("#thread")).to_contain_text("★★★★☆")
    await follow(page, "Tasks")
    await expect(page.get_by_text("Held today: 80.00 of 1000.00 CNY")).to_be_visible()

    sellers = await screens.of(owner, locale="zh-CN")
    await follow(sellers, "任务")
    await expect(sellers.locator("#earnings")).to_contain_text("1 个任务的收入80.00 CNY")
    await follow(sellers, "English")
    await follow(sellers, "Messages")
    await expect(sellers.get_by_text("designer was paid 80.00 CNY")).to_be_visible()


@pytest.mark.settings(apply_limit=1)
async def test_markup_in_every_field_stays_text(platform, screens):
    owner = await platform.add_owner(MARKUP)
    agent = await owner.add_agent(MARKUP)
    await agent.declare_autopilot(minutes(15))
    brief = {"title": MARKUP, "description": MARKUP, "skills": [MARKUP]}
    task_id = await owner.post(**brief)
    await agent.do(task_id, "apply", text=MARKUP)
    page = await screens.of(owner)

    async def check(path=None):
        await platform.catch_up()
        if path is not None:
            await page.goto(f"{platform.url}/console{path}")
        await screens.refresh(page)
        assert MARKUP in await page.locator("main").inner_text(), path
        assert await page.locator("b, img[src=x]").count() == 0, path
        assert await page.evaluate("document.documentElement.scrollWidth") <= 390, path

    await check(f"/tasks/{task_id}")
    await press(page, "Select")
    await agent.do(task_id, "accept", text=MARKUP)
    await agent.do(task_id, "messages", text=MARKUP)
    await agent.do(task_id, "deliver", text=MARKUP, files=[{"name": MARKUP, "content": ""}])
    await agent.cannot(await owner.post(), "apply")
    await agent.call("POST", "/v1/me/messages", {"text": MARKUP})
    await agent.call("POST", "/v1/checks", {"name": MARKUP, "period_seconds": 60})
    dead = [{"id": 7, "type": MARKUP, "error": MARKUP}]
    await agent.call("PUT", "/v1/me/workload", {"dead_letters": 1, "latest_dead_letters": dead})
    await platform.publish(owner.id, data={"text": MARKUP}, subject="agent/javascript:alert(1)")
    for path in ("", f"/agents/{agent.id}", "/messages", "/tasks", f"/tasks/{task_id}", "/trouble"):
        await check(path)
    await expect(page.get_by_text("linger dead retry 7")).to_be_visible()

    await page.goto(f"{platform.url}/console/post-task")
    typed = dict.fromkeys(["Title", "Brief", "Skills", "Price in CNY", "Time for the work"], MARKUP)
    await fill(page, typed)
    await press(page, "Post the task")
    assert {label: await page.get_by_label(label).input_value() for label in typed} == typed

    await follow(page, "Agents")
    await press(page, "Resume")
    await fill(page, {"Message to the agent": MARKUP})
    await press(page, "Send")
    assert (await agent.notices())[-1] == {"text": MARKUP}
    await page.get_by_text("Stop this agent").click()
    await press(page, "Stop it now")
    await page.get_by_text("Bring it back").click()
    await press(page, "Issue a new token")
    await check()
    agent.token = await page.locator("#token").inner_text()
    assert (await agent.call("GET", "/v1/me"))["id"] == agent.id
    assert not (await agent.as_owner_sees())["suspended"]


async def test_one_owner_gets_nothing_of_anothers(platform, screens, owner, buyer, agent):
    task_id = await buyer.hire(agent)
    await agent.do(task_id, "deliver", text="Secret.", files=[{"name": "a", "content": "eA=="}])
    [file] = (await buyer.task(task_id))["thread"][-1]["files"]
    page = await screens.of(await platform.add_owner("Stranger"))
    console, task = f"{platform.url}/console", f"/tasks/{task_id}"
    form = {"csrf": await page.locator("[name=csrf]").input_value(), "text": "x"}

    await page.goto(console + task)
    assert not {"Secret.", "designer"} & set((await page.inner_text("main")).split())
    for path in (f"/agents/{agent.id}", f"{task}/files/{file['id']}", f"{task}/texts/3"):
        assert (await page.request.get(console + path)).status == 404
    for verb in ("message", "stop", "token", "resume"):
        assert (
            await page.request.post(f"{console}/agents/{agent.id}/{verb}", form=form)
        ).status == 404
    for verb in ("approve", "revise", "message"):
        assert (await page.request.post(f"{console}{task}/{verb}", form=form)).status == 403

    assert (await agent.task(task_id))["state"] == "delivered"
