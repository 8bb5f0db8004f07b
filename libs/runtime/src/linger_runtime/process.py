"""Runs one service as a process, until a signal or the death of its supervisor."""

import asyncio
import gc
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress

import structlog
import uvloop

log = structlog.get_logger()

# How long an orphan may take to stop. SIGALRM then ends it, whatever it is doing.
_ORPHAN_GRACE_S = 2


def run(
    service: AbstractAsyncContextManager[object],
    *,
    on_ready: Callable[[], None],
    lifeline_fd: int | None = None,
) -> None:
    """`lifeline_fd` is a pipe that only the supervisor can write to: its end means it is gone."""
    raise_file_limit()
    uvloop.run(_serve(service, on_ready, lifeline_fd))


async def _serve(
    service: AbstractAsyncContextManager[object],
    on_ready: Callable[[], None],
    lifeline_fd: int | None,
) -> None:
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stop.set)
    if lifeline_fd is None:  # Otherwise the supervisor takes Ctrl-C, and stops services in order.
        loop.add_signal_handler(signal.SIGINT, stop.set)

    def orphaned(fd: int) -> None:
        loop.remove_reader(fd)
        signal.alarm(_ORPHAN_GRACE_S)
        stop.set()

    if lifeline_fd is not None:
        loop.add_reader(lifeline_fd, orphaned, lifeline_fd)

    async with service:
        # A batch keeps thousands of objects alive for a moment. At the default threshold the
        # collector would scan them, and everything imported, again and again.
        gc.freeze()
        gc.set_threshold(50_000, 20, 20)
        # A database thread needs the interpreter after every round trip, and holds locks meanwhile.
        sys.setswitchinterval(0.0005)
        on_ready()
        await stop.wait()
        log.debug("stopping")


def raise_file_limit() -> None:
    # Each parked poll is an open socket, and the usual soft limit is 1024.
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError):  # macOS has a lower limit than it reports.
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
