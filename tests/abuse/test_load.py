"""Too much of everything, against real processes. Each load is bounded."""

import asyncio
import resource
import statistics
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import pytest

from harness.system import System
from linger_api import Client

pytestmark = [pytest.mark.abuse, pytest.mark.timeout(300)]

MIB = 2**20


def gateway_of(system):
    return psutil.Process(system.process.pid).children()[-1]


def memory_of(system):
    return sum(each.memory_info().rss for each in psutil.Process(system.process.pid).children())


@contextmanager
def throttled(process):
    def keep_stopping():
        while not done.wait(0.01):
            process.suspend()
            time.sleep(0.04)
            process.resume()

    done, thread = threading.Event(), threading.Thread(target=keep_stopping)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


async def exchange(system, head, chunks=()):
    """The status, and the seconds that it took."""
    start = time.monotonic()
    reader, writer = await asyncio.open_connection("127.0.0.1", system.port)
    answer = asyncio.create_task(reader.read())
    try:
        with suppress(ConnectionError):
            writer.write(f"{head}\r\nHost: x\r\nConnection: close\r\n\r\n".encode())
            for chunk in chunks:
                writer.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                await writer.drain()
        return int((await answer).split(maxsplit=2)[1]), time.monotonic() - start
    except (ConnectionError, IndexError):
        return "cut", time.monotonic() - start
    finally:
        writer.close()


async def test_endless_bodies_are_refused_under_a_memory_cap(tmp_path):
    with System(tmp_path) as system:
        agent = system.admin("agent", "add", "a", "--owner", "o_first")
        gateway = gateway_of(system)
        cap = gateway.memory_info().data + 400 * MIB
        gateway.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        headers = (
            f"HTTP/1.1\r\nAuthorization: Bearer {agent['token']}\r\nTransfer-Encoding: chunked"
        )
        paths = [
            "/v1/me/hooks",
            "/hooks/x",
            "/ping/x",
            "/console/login",
            *["/v1/tasks/t/deliver"] * 60,
        ]
        gibibyte = [b" " * MIB] * 1024

        answers = await asyncio.gather(
            *(exchange(system, f"POST {p} {headers}", gibibyte) for p in paths)
        )

        assert {status for status, _ in answers} <= {404, 413, 503, "cut"}
        assert (await exchange(system, "GET /readyz HTTP/1.1"))[0] == 200
        assert gateway_of(system).pid == gateway.pid


async def test_at_three_times_its_capacity_it_serves_sheds_and_recovers(tmp_path):
    """The mailbox gets a fifth of a core, as under a CPU limit, or no test could offer so much."""

    def poll(token):
        return exchange(
            system, f"GET /v1/events?limit=40 HTTP/1.1\r\nAuthorization: Bearer {token}"
        )

    async def capacity():
        async def caller():
            count = 0
            while time.monotonic() < end:
                count += (await poll(heavy))[0] == 200
            return count

        end = time.monotonic() + 5
        return sum(await asyncio.gather(*(caller() for _ in range(1000)))) / (
            time.monotonic() - end + 5
        )

    async def offer(token, rate, seconds):
        start, tasks = time.monotonic(), []
        while (passed := time.monotonic() - start) < seconds:
            tasks += [
                asyncio.create_task(poll(token)) for _ in range(int(passed * rate) - len(tasks))
            ]
            peaks.append(memory_of(system) if len(peaks) % 20 == 0 else 0)
            await asyncio.sleep(0.02)
        return await asyncio.gather(*tasks)

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with (
        System(tmp_path, read_rate="1000000/1s") as system,
        throttled(psutil.Process(system.process.pid).children()[0]),
    ):
        made = [system.admin("agent", "add", name, "--owner", "o_first") for name in "ab"]
        (heavy, steady), peaks = (agent["token"] for agent in made), []
        async with Client("test", system.settings()) as client:
            mailbox = client.mailbox
            await asyncio.gather(
                *(
                    mailbox.publish("custom.x", "x" * 200, key=str(n), to=made[0]["id"])
                    for n in range(40)
                )
            )
            rate, calm = await capacity(), memory_of(system)
            await client.witness.set_autopilot(made[1]["id"], 2)

            answers, _ = await asyncio.gather(offer(heavy, 3 * rate, 20), offer(steady, 1, 20))

            afterwards = await offer(steady, 2, 6)
            notices = (await mailbox.read("o_first")).events

    counts = Counter(status for status, _ in answers)
    shed_s = statistics.median(seconds for status, seconds in answers if status == 503)
    served_s = statistics.median(seconds for status, seconds in answers if status == 200)
    print(
        f"capacity {rate:.0f}/s; {counts}; shed in {shed_s:.2f} s,",
        f"served in {served_s:.2f} s; {calm / MIB:.0f} to {max(peaks) / MIB:.0f} MiB",
    )
    assert set(counts) == {200, 503}
    assert counts[200] > rate * 20 / 4
    assert shed_s < served_s
    assert max(peaks) < calm + 1024 * MIB
    assert ({status for status, _ in afterwards}, list(notices)) == ({200}, [])
