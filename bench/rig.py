"""What every benchmark needs: Linger as shipped with a fleet of agents, and fair rounds."""

import asyncio
import itertools
import json
import statistics
from argparse import Namespace
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

from harness.system import System
from linger_api import Client
from linger_launcher.main import SERVICES

T = TypeVar("T")
R = TypeVar("R")

CALLERS = 256
PAYLOAD = {"text": "x" * 245}  # 256 bytes as JSON.
BODY = json.dumps(PAYLOAD, separators=(",", ":"))
AGENTS_PER_OWNER = 100

_keys = map(str, itertools.count())
_NO_LIMIT = "1000000/1s"


class Fleet(NamedTuple):
    system: System
    client: Client
    tokens: dict[str, str]  # By agent.
    owner_tokens: dict[str, str]

    async def publish(self, to: str) -> None:
        await self.client.mailbox.publish("custom.x", PAYLOAD, key=next(_keys), to=to)

    async def fan_out(self) -> int:
        """One event for every agent. Returns how many got it."""
        sent = await self.client.mailbox.publish("custom.x", PAYLOAD, key=next(_keys), skills="x")
        return sent.recipients

    def another_client(self) -> Client:
        return Client("bench", self.system.settings(), timeout_s=120)

    def processes(self) -> dict[str, psutil.Process]:
        started = sorted(
            psutil.Process(self.system.process.pid).children(), key=lambda p: p.create_time()
        )
        return dict(zip(SERVICES, started, strict=True))


class Rig:
    def __init__(self, folder: Path, database_url: str, options: Namespace) -> None:
        folder.mkdir()
        self.folder = folder
        self.database_url = database_url
        self.sqlite: bool = options.sqlite
        self.agents: int = options.agents
        self.rounds: int = options.rounds
        self.seconds: int = options.seconds

    @asynccontextmanager
    async def linger(self, agents: int | None = None, **settings: str) -> AsyncIterator[Fleet]:
        """Only the limits are raised. They are still counted."""
        count = self.agents if agents is None else agents
        name = f"linger{next(_keys)}"  # So that two can run side by side.
        url = None if self.sqlite else f"{self.database_url}_{name}"
        chosen = {"read_rate": _NO_LIMIT, "write_rate": _NO_LIMIT} | settings
        with System(self.folder / name, database_url=url, **chosen) as system:
            async with Client("bench", system.settings(), timeout_s=120) as client:
                owners = await each(
                    range(count // AGENTS_PER_OWNER + 1),
                    lambda n: client.gate.register_owner(f"o{n}", name="owner", issue_token=True),
                )
                made = await each(
                    range(count),
                    lambda n: client.gate.register_agent(
                        f"a{n}", owner_id=f"o{n // AGENTS_PER_OWNER}", name="bot", issue_token=True
                    ),
                )
                tokens = ({r.account.id: r.issued.token for r in rs} for rs in (made, owners))
                yield Fleet(system, client, *tokens)

    async def medians(self, rivals: Mapping[str, Callable[[], Awaitable[float]]]) -> list[float]:
        """They take turns, so that all meet the same noise. The first round only warms up."""
        rounds = [[await rival() for rival in rivals.values()] for _ in range(self.rounds + 1)]
        return [statistics.median(figures) for figures in zip(*rounds[1:], strict=True)]

    async def compare(
        self, work: str, rivals: Mapping[str, Callable[[], Awaitable[float]]], unit: str = ""
    ) -> None:
        """Print the first rival's median, and its ratio to each of the others'."""
        (_, ours), *peers = zip(rivals, await self.medians(rivals), strict=True)
        beside = [f"{name} {figure(value)}{unit} ({ours / value:.2f}x)" for name, value in peers]
        report(work, f"{figure(ours)}{unit}", *beside)

    async def rate(self, call: Callable[[], Awaitable[object]]) -> float:
        """Calls a second, with CALLERS of them under way at all times."""
        clock = asyncio.get_running_loop().time
        start, calls = clock(), 0

        async def caller() -> None:
            nonlocal calls
            while clock() < start + self.seconds:
                await call()
                calls += 1

        await asyncio.gather(*(caller() for _ in range(CALLERS)))
        return calls / (clock() - start)


async def each(
    items: Iterable[T], call: Callable[[T], Awaitable[R]], at_once: int = 5000
) -> list[R]:
    """Call for every item, enough at a time to fill batches."""
    pending, results = list(items), []
    for start in range(0, len(pending), at_once):
        results += await asyncio.gather(*map(call, pending[start : start + at_once]))
    return results


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report(work: str, ours: str, *beside: str) -> None:
    print(f"{work:58} {ours:>10}   {'; '.join(beside)}".rstrip(), flush=True)
