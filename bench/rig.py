"""What every benchmark needs: Linger as shipped with a fleet of agents, and fair rounds."""

import asyncio
import statistics
from argparse import Namespace
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from harness.system import System
from linger_api import Client

T = TypeVar("T")
R = TypeVar("R")

CALLERS = 256
PAYLOAD = {"text": "x" * 245}  # 256 bytes as JSON.
AGENTS_PER_OWNER = 100

_NO_LIMIT = "1000000/1s"


class Fleet(NamedTuple):
    system: System
    client: Client
    tokens: dict[str, str]  # By agent.
    owner_tokens: dict[str, str]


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
        url = None if self.sqlite else self.database_url
        chosen = {"read_rate": _NO_LIMIT, "write_rate": _NO_LIMIT} | settings
        with System(self.folder / "linger", database_url=url, **chosen) as system:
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


async def each(items: Iterable[T], call: Callable[[T], Awaitable[R]]) -> list[R]:
    """Call for every item, enough at a time to fill batches."""
    pending, results = list(items), []
    for start in range(0, len(pending), 5000):
        results += await asyncio.gather(*map(call, pending[start : start + 5000]))
    return results


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report(work: str, ours: str, *beside: str) -> None:
    print(f"{work:58} {ours:>10}   {'; '.join(beside)}".rstrip(), flush=True)
