"""A TCP relay on loopback, in a thread of its own: a load balancer, or a network that fails."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import uvloop

Address = tuple[str, int]


class Relay:
    def __init__(self, address: Address, choose: Callable[[], Address]) -> None:
        """`choose` says where each new connection goes."""
        self.address = address
        # A request that holds this arrives, and the connection is cut in place of its reply.
        self.drops_reply_to: bytes | None = None
        self._choose = choose
        self._links: set[asyncio.Task[None] | None] = set()
        self._silent: set[asyncio.Task[None] | None] = set()
        self._loop = uvloop.new_event_loop()

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        starting = asyncio.start_server(self._link, *self.address, backlog=4096)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        async def close() -> None:
            self._server.close()
            self._cut()
            await asyncio.gather(*filter(None, self._links), return_exceptions=True)

        asyncio.run_coroutine_threadsafe(close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self) -> None:
        self._loop.call_soon_threadsafe(self._cut)

    def silence(self) -> None:
        """The connections that are open now stay so, and pass nothing ever again."""
        self._loop.call_soon_threadsafe(lambda: self._silent.update(self._links))

    def _cut(self) -> None:
        for link in filter(None, self._links):
            link.cancel()

    async def _link(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        link, writers, is_doomed = asyncio.current_task(), [writer], False

        async def pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            nonlocal is_doomed
            while (data := await source.read(2**16)) and not (sink is writer and is_doomed):
                is_doomed = sink is not writer and bool(
                    self.drops_reply_to and self.drops_reply_to in data
                )
                if link not in self._silent and not sink.is_closing():
                    sink.write(data)
                    await sink.drain()
            sink.close()

        self._links.add(link)
        try:
            with suppress(OSError, IndexError, asyncio.CancelledError):
                far_reader, far_writer = await asyncio.open_connection(*self._choose())
                writers.append(far_writer)
                await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))
        finally:
            self._links.discard(link)
            self._silent.discard(link)
            for each in writers:
                each.close()
