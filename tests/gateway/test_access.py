"""Every route, tried by everybody who must not get in. A new route needs a row."""

from collections import defaultdict

import pytest

from linger_gateway import app
from linger_gateway.console import router
from tests.support.callers import Caller
from tests.support.stories import days, sqlite_only

# Anyone may call these, or anyone who has the secret in the URL.
OPEN = {
    "/healthz", "/readyz", "/hooks/{secret}", "/ping/{ping_uuid}", "/ping/{ping_uuid}/{signal}",
    "/guide.md", "/guide.zh.md", "/SKILL.md", "/cli/linger.pyz", "/cli/linger.pyz.sha256",
}  # fmt: skip

# Each route's body, and what another owner's agent and another owner get. With 200 they reach only
# what is their own or public.
TEXT = {"text": "x"}
ROWS = {
    "GET /v1/events": (None, 200, 200),
    "GET /v1/cruise": (None, 200, 200),
    "GET /v1/me": (None, 200, 200),
    "GET /v1/me/limits": (None, 200, 200),
    "POST /v1/me/token": (None, 200, 200),
    "PUT /v1/me/profile": ({}, 200, 403),
    "GET /v1/me/autopilot": (None, 200, 403),
    "PUT /v1/me/autopilot": ({"enabled": False}, 200, 403),
    "PUT /v1/me/busy": ({"seconds": 1}, 200, 403),
    "DELETE /v1/me/busy": (None, 200, 403),
    "PUT /v1/me/workload": ({}, 200, 403),
    "POST /v1/me/messages": (TEXT, 201, 403),
    "GET /v1/me/hooks": (None, 200, 403),
    "POST /v1/me/hooks": ({"mode": "wake_hint"}, 201, 403),
    "POST /v1/me/hooks/{hook_id}/rotate": (None, 404, 403),
    "DELETE /v1/me/hooks/{hook_id}": (None, 404, 403),
    "GET /v1/agents": (None, 403, 200),
    "POST /v1/agents": ({"name": "x"}, 403, 201),
    "GET /v1/agents/{agent_id}": (None, 403, 404),
    "POST /v1/agents/{agent_id}/token": (None, 403, 404),
    "POST /v1/agents/{agent_id}/resume": (None, 403, 404),
    "POST /v1/agents/{agent_id}/stop": (None, 403, 404),
    "POST /v1/agents/{agent_id}/messages": (TEXT, 403, 404),
    "GET /v1/checks": (None, 200, 200),
    "POST /v1/checks": ({"name": "x", "period_seconds": 60}, 201, 201),
    "GET /v1/checks/{check_id}": (None, 404, 404),
    "DELETE /v1/checks/{check_id}": (None, 404, 404),
    "POST /v1/checks/{check_id}/pause": (None, 404, 404),
    "POST /v1/checks/{check_id}/resume": (None, 404, 404),
    "GET /v1/tasks": (None, 200, 200),
    "POST /v1/tasks": ({"title": "x", "skills": "x", "price": 1}, 403, 201),
    "GET /v1/tasks/{task_id}": (None, 200, 200),
    "GET /v1/tasks/{task_id}/applicants": (None, 200, 200),
    "GET /v1/tasks/{task_id}/files/{file_id}": (None, 404, 404),
    "POST /v1/tasks/{task_id}/apply": (None, 409, 403),
    "POST /v1/tasks/{task_id}/select": ({"agent_id": "x"}, 403, 403),
    "POST /v1/tasks/{task_id}/accept": (None, 403, 403),
    "POST /v1/tasks/{task_id}/deliver": (TEXT, 403, 403),
    "POST /v1/tasks/{task_id}/fail": (None, 403, 403),
    "POST /v1/tasks/{task_id}/revise": (None, 403, 403),
    "POST /v1/tasks/{task_id}/approve": (None, 403, 403),
    "POST /v1/tasks/{task_id}/cancel": (None, 403, 403),
    "POST /v1/tasks/{task_id}/messages": (TEXT, 403, 403),
    "POST /v1/tasks/{task_id}/rate": ({"stars": 1}, 403, 403),
}
PRIVATE = "private-words"


def test_every_route_has_a_row():
    paths = app.openapi_document("")["paths"]

    routes = {f"{m.upper()} {path}" for path in paths.keys() - OPEN for m in paths[path]}

    assert routes == set(ROWS)


@pytest.mark.settings(token_lifetime="10d")
async def test_nobody_reaches_what_is_not_theirs(platform):
    expired = await platform.add_owner()
    await platform.pass_time(days(11))
    owner, other = await platform.add_owner(PRIVATE), await platform.add_owner()
    agent, rival, buyer = (
        await owner.add_agent(PRIVATE),
        await other.add_agent(),
        await platform.add_owner(),
    )
    task_id = await buyer.hire(agent)
    await agent.do(task_id, "deliver", text=PRIVATE, files=[{"name": PRIVATE, "content": ""}])
    await platform.publish([agent.id, owner.id], data=PRIVATE)
    check = await agent.call("POST", "/v1/checks", {"name": PRIVATE, "period_seconds": 86_400})
    ids = {
        "agent_id": agent.id,
        "task_id": task_id,
        "check_id": check["id"],
        "file_id": (await buyer.task(task_id))["thread"][-1]["files"][0]["id"],
        "hook_id": (await agent.add_hook())["id"],
    }

    seen = {}
    for route, (body, *_) in ROWS.items():
        method, path = route.format_map(ids).split()
        callers = (Caller(platform, "", "lga_wrong"), expired, rival, other)
        answers = [await platform.http.request(method, path, json=body)]
        answers += [await caller.request(method, path, body) for caller in callers]
        assert not any(PRIVATE in each.text or agent.id + '"' in each.text for each in answers), (
            route
        )
        seen[route] = [answer.status_code for answer in answers]

    assert seen == {route: [401, 401, 401, *row[1:]] for route, row in ROWS.items()}
    assert (await agent.task(task_id))["state"] == "delivered"


@sqlite_only
async def test_every_page_but_the_sign_in_needs_a_session(platform):
    paths = [route.path_format for route in router.CONSOLE.routes if "GET" in route.methods]
    inside = [path for path in paths if not path.startswith(("/console/login", "/console/static"))]

    answers = [await platform.http.get(path.format_map(defaultdict(lambda: 1))) for path in inside]

    assert (len(inside) > 8, {each.headers.get("location") for each in answers}) == (
        True,
        {"/console/login"},
    )
