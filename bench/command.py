"""The `linger` command, as a whole process."""

import asyncio
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from bench.rig import PAYLOAD, Fleet, Rig
from harness.system import clean_environment
from linger_agent import timers, waits
from linger_agent.home import Home
from linger_agent.session import Session

_BASELINE = [sys.executable, "-c", "import argparse, json, sqlite3, urllib.request"]


async def idle_poll(rig: Rig) -> None:
    async with rig.linger(3) as fleet:
        fresh, old, expectant = _sign_in(fleet)
        spool = Session(Home(str(old))).spool
        envelope = {"id": None, "type": "custom.x", "subject": "", "data": PAYLOAD}
        events = [envelope | {"uid": str(number)} for number in range(100_000)]
        spool.add(events, time.time())
        spool.settle(events, time.time())

        poll = _polling(fleet, fresh)
        rivals = {"Linger": poll, "Python and four imports": _timing(_BASELINE)}
        await rig.compare("An idle `linger poll`", rivals, " ms")
        rivals = {"Linger": _polling(fleet, old), "with none": poll}
        await rig.compare("An idle `linger poll` with 100,000 settled events", rivals, " ms")
        _add_alarms(expectant, 1000)
        rivals = {"Linger": _polling(fleet, expectant), "with none": poll}
        await rig.compare("An idle `linger poll` with 1,000 timers and 1,000 waits", rivals, " ms")


def _add_alarms(home: Path, count: int) -> None:
    spool, now = Session(Home(str(home))).spool, time.time()
    later = now + 86_400
    with spool.transaction():
        for n in range(count):
            timers.save(spool, timers.Timer(f"tm_{n}", "Look.", later, None, "7 3 * * *", "UTC"))
            waits.add(spool, waits.Wait(f"w_{n}", f"external/{n}", "Look.", now, later))


def _sign_in(fleet: Fleet) -> list[Path]:
    for agent, token in fleet.tokens.items():
        fleet.system.sign_in(token, agent)
    return [fleet.system.folder / agent for agent in fleet.tokens]


def _polling(fleet: Fleet, home: Path) -> Callable[[], Awaitable[float]]:
    return _timing(
        [str(fleet.system.programs / "linger"), "poll", "--wait", "0", "--home", str(home)]
    )


def _timing(command: list[str]) -> Callable[[], Awaitable[float]]:
    environment = clean_environment()

    async def measure() -> float:
        times_ms = []
        for _ in range(20):
            start = time.perf_counter()
            if await (await asyncio.create_subprocess_exec(*command, env=environment)).wait():
                raise RuntimeError(f"{command} was not idle.")
            times_ms.append((time.perf_counter() - start) * 1000)
        return statistics.median(times_ms)

    return measure
