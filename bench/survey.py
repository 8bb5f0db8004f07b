"""The other routes, pages and commands, for a small account and for a large one."""

import asyncio
import base64
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import httpx

from bench.rig import Fleet, Rig, each, figure, report
from linger.gate.v1.gate_pb2 import OpenSessionRequest

_AS_OWNER = [
    "/v1/me",
    "/v1/me/limits",
    "/v1/cruise",
    "/v1/agents",
    "/v1/agents/{agent}",
    "/v1/checks",
    "/v1/tasks?skill={owner}",
    "/v1/tasks?view=posted",
    "/v1/tasks/{task}",
    "/v1/tasks/{task}/files/{file}",
    "/console/messages",
    "/console/trouble",
    "/console/tasks",
    "/console/tasks/{task}",
    "/guide.md",
    "/openapi.json",
    "/cli/linger.pyz",
]
_COMMANDS = ["inbox", "history", "status", "hall", "task show {task}", "timer list", "runs --stats"]

Timings = dict[str, float]


async def survey(rig: Rig) -> None:
    """The large one has 100 agents and checks, 2,000 tasks, a thread of 200 and a file of 5 MB."""
    async with (
        rig.linger(101, apply_limit="1000") as fleet,
        httpx.AsyncClient(base_url=fleet.system.url, trust_env=False, timeout=60) as http,
    ):
        small = await _survey(fleet, http, "o1", "a100", 1)
        large = await _survey(fleet, http, "o0", "a0", 100)
    for name, time_ms in small.items():
        report(name, f"{figure(time_ms)} ms", f"large {figure(large[name])} ms")


async def _survey(
    fleet: Fleet, http: httpx.AsyncClient, owner: str, agent: str, size: int
) -> Timings:
    tokens, timings = fleet.tokens | fleet.owner_tokens, Timings()
    session = await fleet.client.gate.open_session(OpenSessionRequest(token=tokens[owner]))

    async def call(who: str, path: str, body: object = None) -> httpx.Response:
        headers = {
            "Authorization": f"Bearer {tokens[who]}",
            "Cookie": f"linger_session={session.token}",
        }
        method = "GET" if body is None else "POST"
        return (await http.request(method, path, json=body, headers=headers)).raise_for_status()

    async def act(who: str, verb: str, body: object) -> None:
        path = f"/v1/tasks/{task}/{verb}"
        timings[f"POST /v1/tasks/ID/{verb}"] = await _median_ms(partial(call, who, path, body), 1)

    new = {"title": "A logo", "description": "x" * 20 * size, "skills": owner, "price": 1}
    posted = await each(range(20 * size), lambda _: call(owner, "/v1/tasks", new), at_once=50)
    task = posted[0].json()["id"]
    await each(
        range(size),
        lambda _: call(owner, "/v1/checks", {"name": "x", "period_seconds": 86_400}),
        at_once=20,
    )
    await act(agent, "apply", {})
    await act(owner, "select", {"agent_id": agent})
    await act(agent, "accept", {})
    for _ in range(2 * size):
        await act(agent, "messages", {"text": "x" * 500})
    content = base64.b64encode(bytes(size * 50 * 1024)).decode()
    await act(agent, "deliver", {"files": [{"name": "a", "content": content}]})
    await act(owner, "approve", {})
    file = (await call(owner, f"/v1/tasks/{task}")).json()["thread"][-2]["files"][0]["id"]
    ids: dict[str, Any] = {"owner": owner, "agent": agent, "task": task, "file": file}

    await asyncio.sleep(3)  # For the outbox.
    for path in _AS_OWNER:
        timings[f"GET {path}"] = await _median_ms(partial(call, owner, path.format_map(ids)), 9)
    fleet.system.sign_in(tokens[agent], agent)
    fleet.system.run("linger", "poll", home=agent)
    for line in _COMMANDS:
        command = partial(fleet.system.run, "linger", *line.format_map(ids).split(), home=agent)
        timings[f"linger {line}"] = await _median_ms(partial(asyncio.to_thread, command), 3)
    return timings


async def _median_ms(call: Callable[[], Awaitable[object]], times: int) -> float:
    times_ms = []
    for _ in range(times):
        start = time.perf_counter()
        await call()
        times_ms.append((time.perf_counter() - start) * 1000)
    return statistics.median(times_ms)
