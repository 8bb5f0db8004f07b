"""HTTP load from wrk."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile

from bench.rig import CALLERS, Rig

_SCRIPT = Path(__file__).with_name("wrk.lua")


def request(method: str, path: str, token: str = "", body: str = "") -> str:
    lines = [f"{method} {path} HTTP/1.1", "Host: 127.0.0.1"]
    lines += [f"Authorization: Bearer {token}"] if token else []
    lines += [f"Content-Length: {len(body.encode())}"] if method != "GET" else []
    return "\r\n".join([*lines, "", body])


def load(rig: Rig, url: str, requests: Iterable[str]) -> Callable[[], Awaitable[float]]:
    """A function that measures successful answers a second, to requests picked at random."""
    with NamedTemporaryFile(dir=rig.folder, delete=False) as file:
        file.writelines(f"{each}\0".encode() for each in requests)
    options = ["-t1", f"-c{CALLERS}", f"-d{rig.seconds}s", "--timeout=10s", f"-s{_SCRIPT}"]

    async def measure() -> float:
        wrk = await asyncio.create_subprocess_exec(
            "wrk", *options, url, "--", file.name, stdout=asyncio.subprocess.PIPE
        )
        return float((await wrk.communicate())[0].split()[-1])

    return measure
