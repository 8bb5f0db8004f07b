import asyncio
import re
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from babel.messages import pofile
from babel.messages.extract import extract_from_dir

from harness.ports import free_port
from linger_api.channel import Channel
from linger_gateway import console
from tests.support.stories import days, sqlite_only


def csrf_of(page):
    return re.search('name="csrf" value="(.*?)"', page.text)[1]


async def sign_in(http, **proof):
    csrf = csrf_of(await http.get("/console/login"))
    return await http.post("/console/login", data={"csrf": csrf, **proof})


async def is_signed_in(http):
    return (await http.get("/console")).status_code == 200


async def link_for(owner):
    return (await owner.platform.client.gate.login_url(owner.id)).rpartition("/")[2]


async def test_a_link_survives_previews_and_works_once(platform, owner):
    http, link = platform.http, await link_for(owner)
    assert [(await http.get(f"/console/login/{link}")).status_code for _ in range(2)] == [200, 200]
    assert not await is_signed_in(http)

    form = {"csrf": csrf_of(await http.get("/console/login")), "link": link}
    browser = {"Cookie": f"linger_session={http.cookies['linger_session']}"}

    taps = [await http.post("/console/login", data=form, headers=browser) for _ in range(2)]
    http.cookies.clear()
    elsewhere = await sign_in(http, link=link)
    await platform.pass_time(days(0.001))
    later = await http.post("/console/login", data=form, headers=browser)

    assert [each.status_code for each in (*taps, elsewhere, later)] == [303, 303, 401, 401]
    assert (await owner.call("GET", "/v1/me"))["id"] == owner.id  # Its token is untouched.


async def test_a_session_ends_by_signing_out_by_a_reissue_or_with_time(platform, owner):
    http = platform.http

    async def sign_out():
        await http.post("/console/logout", data={"csrf": csrf_of(await http.get("/console"))})

    for end in (
        sign_out,
        lambda: platform.client.gate.reissue_token(owner.id),
        lambda: platform.pass_time(days(30)),
    ):
        await sign_in(http, link=await link_for(owner))
        assert await is_signed_in(http)
        await end()
        assert not await is_signed_in(http)


@sqlite_only
async def test_each_secret_opens_only_its_own_door(platform, owner, agent):
    http, link = platform.http, await link_for(owner)
    assert (await sign_in(http, token=agent.token)).status_code == 403
    assert (await sign_in(http, token=f" {owner.token}\n")).status_code == 303
    session = http.cookies["linger_session"]

    http.cookies.clear()
    assert (await sign_in(http, link=session)).status_code == 401
    for secret in (session, link):
        answer = await http.get("/v1/me", headers={"Authorization": f"Bearer {secret}"})
        assert (answer.status_code, secret in str(platform.back_up("gate"))) == (401, False)
    for secret in (owner.token, link):
        answer = await http.get("/console", headers={"Cookie": f"linger_session={secret}"})
        assert answer.status_code == 303


@sqlite_only
async def test_a_form_from_elsewhere_does_nothing(platform, owner, agent):
    http, path = platform.http, f"/console/agents/{agent.id}/stop"
    before_sign_in = csrf_of(await http.get("/console/login"))
    await sign_in(http, token=owner.token)
    ours = {"csrf": csrf_of(await http.get("/console"))}

    answers = [
        await http.post(path),
        await http.post(path, data={"csrf": before_sign_in}),
        await http.post(path, data=ours, headers={"Sec-Fetch-Site": "cross-site"}),
        await http.post("/console/login", data={"token": owner.token}),
    ]

    assert {answer.status_code for answer in answers} == {403}
    assert all("default-src 'none'" in a.headers["content-security-policy"] for a in answers)
    assert not (await agent.as_owner_sees())["stopped"]


@sqlite_only
async def test_a_session_works_on_another_gateway(platform, owner, agent):
    await sign_in(platform.http, token=owner.token)
    form = {"csrf": csrf_of(await platform.http.get("/console")), "text": "Hi.", "key": "k"}
    other = await platform.start("gateway", f"127.0.0.1:{free_port()}")

    for address in (other.address, platform.addresses["gateway"]):  # As a double click might.
        await platform.http.post(f"http://{address}/console/agents/{agent.id}/message", data=form)
        assert await agent.notices() == [{"text": "Hi."}]


@sqlite_only
@pytest.mark.settings(public_url="https://example.com/linger", market_address="none")
async def test_pages_follow_the_deployment(stopped):
    for name in ("mailbox", "gate", "witness", "gateway"):
        await stopped.start(name)
    owner = await stopped.add_owner(time_zone="Asia/Shanghai")
    await stopped.go_to(datetime(2090, 1, 1, 20, tzinfo=UTC))
    await stopped.publish(owner.id)
    login = await stopped.http.get("/console/login")

    def cookie_of(answer):
        return httpx.Headers({"Cookie": answer.headers["set-cookie"].partition(";")[0]})

    form = {"csrf": csrf_of(login), "link": await link_for(owner)}
    answer = await stopped.http.post("/console/login", data=form, headers=cookie_of(login))
    page = (await stopped.http.get("/console/messages", headers=cookie_of(answer))).text

    for part in ("__host-linger_session=", "httponly", "samesite=lax", "secure"):
        assert part in answer.headers["set-cookie"].lower()
    assert answer.headers["location"] == "/linger/console"
    assert ("2 Jan 2090, 04:00" in page, "/console/tasks" in page) == (True, False)


@sqlite_only
async def test_an_error_is_a_page_that_keeps_what_was_typed(platform, owner, agent):
    http = platform.http
    await sign_in(http, token=owner.token)
    form = {"csrf": csrf_of(await http.get("/console")), "text": "A long letter."}
    await platform.stop("mailbox")

    lost, down = (
        await http.get("/console/nope"),
        await http.post(f"/console/agents/{agent.id}/message", data=form),
    )

    assert (lost.status_code, "/console/messages" in lost.text) == (404, True)
    assert (down.status_code, "A long letter." in down.text) == (503, True)


@sqlite_only
async def test_a_hundred_agents_take_as_many_calls_as_one(platform, owner, agent, monkeypatch):
    async def calls_for_the_page():
        calls.clear()
        page = await platform.http.get("/console")
        background = ("HealthCheckRequest", "ReportRequest", "ReadRequest")
        return page.text.count("<article"), sorted(c for c in calls if c not in background)

    def counted(self, rpc, request):
        calls.append(type(request).__name__)
        return call(self, rpc, request)

    calls, call = [], Channel.call
    monkeypatch.setattr(Channel, "call", counted)
    await sign_in(platform.http, token=owner.token)
    cards, for_one = await calls_for_the_page()
    await asyncio.gather(*(owner.add_agent() for _ in range(99)))

    assert (cards, await calls_for_the_page()) == (1, (100, for_one))


def test_all_text_is_translated_with_the_same_placeholders():
    folder = Path(console.__file__).parent
    found = extract_from_dir(folder / "templates", [("*.html", "jinja2.ext:babel_extract")])
    texts = {text if isinstance(text, str) else text[0] for _, _, text, *_ in found}
    with (folder / "zh_CN.po").open("rb") as file:
        pairs = [
            (m.id[0], m.string[0]) if m.pluralizable else (m.id, m.string)
            for m in pofile.read_po(file)
            if m.id
        ]

    def placeholders(text):
        return sorted(re.findall(r"%\S?(?:\w+\)s)?", text))

    assert {english for english, chinese in pairs if chinese} == texts
    assert [pair for pair in pairs if placeholders(pair[0]) != placeholders(pair[1])] == []
