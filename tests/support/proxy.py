"""Servers on loopback that misbehave: a relay that can lose things, and canned HTTP answers."""

import asyncio
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def listening(handle):
    """Gives the port of a TCP server, whose connections end with the block."""
    tasks = set()

    async def accept(reader, writer):
        tasks.add(asyncio.current_task())
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
                await handle(reader, writer)
        finally:
            writer.close()

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Link:
    """One connection through a relay."""

    def __init__(self):
        self.sent = b""
        self.deaf = False


@asynccontextmanager
async def relay(host, port, *, lose_reply=lambda link: False, delay_s=0):
    """Gives its own port, and the links made so far. A deaf link stays open but passes nothing."""
    links = []

    async def handle(client_reader, client_writer):
        link = Link()
        links.append(link)
        await asyncio.sleep(delay_s)
        server_reader, server_writer = await asyncio.open_connection(host, port)

        async def forward():
            while data := await client_reader.read(65536):
                link.sent += data
                server_writer.write(data)
            server_writer.close()

        forwarding = asyncio.create_task(forward())
        try:
            while (data := await server_reader.read(65536)) and not lose_reply(link):
                if not link.deaf:
                    client_writer.write(data)
        finally:
            forwarding.cancel()
            server_writer.close()

    async with listening(handle) as own_port:
        yield own_port, links


@asynccontextmanager
async def canned(status, body="", **headers):
    """Gives the URL of a server with one answer for everything, and the requests that it got."""
    requests = []
    named = {"content_length": len(body.encode())} | headers
    lines = [f"HTTP/1.1 {status} X", *(f"{k.replace('_', '-')}: {v}" for k, v in named.items())]

    async def handle(reader, writer):
        requests.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write("\r\n".join([*lines, "", body]).encode())
        await writer.drain()

    async with listening(handle) as port:
        yield f"http://127.0.0.1:{port}", requests
