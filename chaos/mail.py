"""Actors for the mailbox: publishers, readers over HTTP, a cruiser and the real `linger`."""

import asyncio
import json
import time
from subprocess import PIPE
from typing import Any

from chaos.history import Page, Round, Seen, Snapshot
from chaos.stage import Account, Stage
from linger.events.v1.item_pb2 import WAITING_ON_OWNER
from linger.mailbox.v1.mailbox_pb2 import ItemUpdate


async def publisher(stage: Stage, readers: list[Account], pause_s: float = 0) -> None:
    while stage.is_on:
        await stage.publish(stage.random.choice(readers).id)
        if pause_s:
            await asyncio.sleep(pause_s)


async def hook_poster(stage: Stage, agent: Account) -> None:
    """Its secret must stay out of the logs, and its repeats must take effect once."""
    url = (await stage.call(agent, "POST", "/v1/me/hooks", {"mode": "enqueue_message"}))["url"]
    stage.history.secrets.append(url.rpartition("/")[2])
    while stage.is_on:
        await stage.call(agent, "POST", url, {"key": stage.new_id("h"), "to": agent.id})
        await asyncio.sleep(0.2)


async def reader(stage: Stage, agent: Account, pause_s: float) -> None:
    """One that pauses for longer than events are kept meets the clean-up."""
    pages, cursor = stage.history.pages[agent.id], "0"
    while True:
        is_last = stage.is_read
        page = await stage.call(agent, "GET", f"/v1/events?wait=1&limit=1000&cursor={cursor}")
        cursor, gap = page["cursor"], page["gap"] or {}
        pages.append(Page(time.monotonic(), gap.get("reason"), gap.get("missed", 0), _seen(page)))
        if is_last and not page["has_more"]:
            break
        wake_at = time.monotonic() + pause_s
        while not (page["has_more"] or stage.is_read) and time.monotonic() < wake_at:  # noqa: ASYNC110
            await asyncio.sleep(0.25)
    stage.history.audits[agent.id] = _seen(await stage.call(agent, "GET", "/v1/events?limit=1000"))


def _seen(page: dict[str, Any]) -> list[Seen]:
    def said(event: dict[str, Any]) -> Any:
        return json.loads(event["data"]["body"]) if "body" in event["data"] else event["data"]

    return [Seen(e["id"], e["uid"], said(e)["key"], said(e)["to"]) for e in page["events"]]


async def item_writer(stage: Stage, agent: Account) -> None:
    async def write(version: int) -> None:
        item = ItemUpdate(
            mailbox_id=agent.id, version=version, state="x", waiting_on=WAITING_ON_OWNER
        )
        details: Any = {"key": f"v{version}", "to": agent.id, "subject": "x", "items": [item]}
        await stage.insist(lambda c: c.mailbox.publish("custom.x", **details))

    version = 0
    while stage.is_on:
        await write(version := version + 1)


async def cruiser(stage: Stage, agent: Account) -> None:
    while stage.is_on:
        cruise = await stage.call(agent, "GET", "/v1/cruise")
        page = await stage.call(
            agent, "GET", f"/v1/events?wait=1&limit=1&cursor={cruise['cursor']}"
        )
        if page["events"] and not page["gap"]:
            listed = cruise["items"][0]["version"] if cruise["items"] else 0
            following = page["events"][0]["item_version"]
            stage.history.snapshots.append(Snapshot(listed, following, time.monotonic()))
        await asyncio.sleep(0.1)


async def cron(stage: Stage, agent: Account) -> None:
    """Polls, and settles what it was shown. Any of its commands may be killed or frozen."""

    async def linger(*words: object) -> Round:
        environment = {"LINGER_HOME": str(stage.system.folder / agent.id)}
        environment |= {"LINGER_RETRY_DELAY": "2s", "LINGER_REQUEST_TIMEOUT": "4s"}
        process = await asyncio.create_subprocess_exec(
            stage.system.programs / "linger",
            "--json",
            *map(str, words),
            env=environment,
            stdout=PIPE,
            stderr=PIPE,
        )
        stage.commands.add(process)
        out, err = await process.communicate()
        stage.commands.discard(process)
        return Round(process.returncode or 0, out.decode(), err.decode())

    while True:
        is_last = stage.is_read
        poll = await linger("poll", "--wait", "1s")
        stage.history.rounds.append(poll)
        if poll.exit == 1:
            await linger("ack", *(event["uid"] for event in json.loads(poll.out)["events"]))
        elif is_last and poll.exit == 0 and not json.loads((await linger("inbox")).out)["events"]:
            break
        await asyncio.sleep(1)
    events = json.loads((await linger("history", "--limit", 10**8)).out)["events"]
    stage.history.spools[agent.id] = {e["data"].get("key"): e["state"] for e in events}
