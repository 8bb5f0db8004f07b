"""The owner's pages."""

import statistics
import time
from collections.abc import Awaitable, Callable

import httpx

from bench.rig import AGENTS_PER_OWNER, Rig, each
from linger.gate.v1.gate_pb2 import OpenSessionRequest


async def agents_page(rig: Rig) -> None:
    # The first owner has a hundred agents, and the second has one.
    async with (
        rig.linger(AGENTS_PER_OWNER + 1) as fleet,
        httpx.AsyncClient(trust_env=False) as http,
    ):

        async def bring_to_life(agent: str) -> None:
            await fleet.client.witness.set_autopilot(agent, 900)
            bearer = {"Authorization": f"Bearer {fleet.tokens[agent]}"}
            await http.get(f"{fleet.system.url}/v1/events", headers=bearer)

        async def visiting(owner: str) -> Callable[[], Awaitable[float]]:
            proof = OpenSessionRequest(token=fleet.owner_tokens[owner])
            session = await fleet.client.gate.open_session(proof)
            cookie = {"Cookie": f"linger_session={session.token}"}

            async def measure() -> float:
                times_ms = []
                for _ in range(30):
                    start = time.perf_counter()
                    page = await http.get(f"{fleet.system.url}/console", headers=cookie)
                    times_ms.append((time.perf_counter() - start) * 1000)
                    page.raise_for_status()
                return statistics.median(times_ms)

            return measure

        await each(fleet.tokens, bring_to_life)
        rivals = {"Linger": await visiting("o0"), "with one": await visiting("o1")}
        await rig.compare("The agents page for an owner of 100", rivals, " ms")
