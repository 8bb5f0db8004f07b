"""Actors for the gate, the market and the witness."""

import asyncio
from datetime import UTC, datetime
from decimal import Decimal

import httpx

from chaos.checkers import PRIVATE_TEXT
from chaos.history import Budget, Outcome, Race, Watched
from chaos.stage import Account, Stage
from linger_api import Refusal

SELECTION_TIMEOUT_S = 4
_INTERVAL_S = 8


async def spender(stage: Stage) -> None:
    """Holds race against the cap of a new owner each time, at noon in its zone."""
    while stage.is_on:
        owner = await stage.add_owner(f"Etc/GMT{datetime.now(UTC).hour - 12:+}")
        await _spend(stage, owner.id)
        await asyncio.sleep(0.5)


async def _spend(stage: Stage, owner_id: str) -> None:
    async def hold(task_id: str, amount: int) -> tuple[int, Outcome]:
        try:
            await stage.insist(lambda c: c.gate.place_hold(owner_id, task_id, amount))
        except Refusal as refusal:
            if refusal.reason != "DAILY_CAP_EXCEEDED":
                raise
            return amount, "refused"
        return amount, "ok"

    await stage.insist(lambda c: c.gate.update_owner(owner_id, daily_cap=100))
    holds = await asyncio.gather(*(hold(f"t{n}", stage.random.randint(5, 30)) for n in range(12)))
    day = (await stage.insist(lambda c: c.gate.get_limits(owner_id))).spending
    stage.history.budgets[owner_id] = Budget(100, int(Decimal(day.used.amount)), holds)


async def trader(stage: Stage, buyer: Account, agent: Account, stranger: Account) -> None:
    """Accept and cancel race each other, and often the timeout too."""

    async def after(delay_s: float, who: Account, url: str) -> Outcome:
        await asyncio.sleep(delay_s)
        answer = await stage.request(who, "POST", url)
        if answer.status_code >= httpx.codes.INTERNAL_SERVER_ERROR:
            raise RuntimeError(f"{url} gave {answer.text}")
        return "ok" if answer.is_success else "refused"

    while stage.is_on:
        new = {"title": "t", "skills": "trade", "price": 1}
        task_id = (await stage.call(buyer, "POST", "/v1/tasks", new))["id"]
        path = f"/v1/tasks/{task_id}"
        await stage.call(agent, "POST", f"{path}/apply")
        await stage.request(buyer, "POST", f"{path}/select", {"agent_id": agent.id})
        delay_s = stage.random.choice([0, 0, SELECTION_TIMEOUT_S * stage.random.uniform(0.9, 1)])
        accept, cancel = await asyncio.gather(
            after(delay_s + stage.random.random() / 20, agent, f"{path}/accept"),
            after(delay_s + stage.random.random() / 20, buyer, f"{path}/cancel"),
        )
        state = (await stage.call(buyer, "GET", path))["state"]
        stage.history.races.append(Race(task_id, accept, cancel, state))
        if state == "in_progress":
            await stage.call(agent, "POST", f"{path}/deliver", {"text": PRIVATE_TEXT})
            stage.history.glimpses.append((await stage.request(stranger, "GET", path)).text)
            await stage.call(buyer, "POST", f"{path}/approve")


async def watched(stage: Stage, *, falls_silent: bool) -> None:
    """An agent on autopilot, and its owner, who reads the notices."""
    await stage.restored.wait()  # A restore may rightly lose a notice.
    owner = await stage.add_owner()
    agent, silences, cursor = await stage.add_agent(owner), 0, ""
    notices: list[str] = []

    async def tick(*, polling: bool) -> None:
        nonlocal cursor
        if polling:
            await stage.request(agent, "GET", "/v1/events", timeout_s=2)
        page = (
            await stage.request(owner, "GET", f"/v1/events?cursor={cursor}", timeout_s=2)
        ).json()
        notices.extend(event["type"] for event in page["events"])
        cursor = page["cursor"]
        stage.history.watched[agent.id] = Watched(silences, notices)
        await asyncio.sleep(1)

    await stage.call(
        agent, "PUT", "/v1/me/autopilot", {"enabled": True, "interval_seconds": _INTERVAL_S}
    )
    while not stage.is_read:
        await tick(polling=True)
        if falls_silent and stage.is_on:
            silences += 1
            while len(notices) < 2 * silences - 1:
                await tick(polling=False)
            while len(notices) < 2 * silences:
                await tick(polling=True)
