"""Hints that mailboxes moved, coalesced for each watcher so that a slow one costs no memory."""

import asyncio
from collections.abc import AsyncIterator, Collection

from linger.mailbox.v1.mailbox_pb2 import WatchMovesResponse

# Past this many, having every parked poll read again is cheaper than listing them.
MAX_LISTED = 20_000


class _Watcher:
    def __init__(self) -> None:
        self.pending: set[str] | None = None  # None means everything.
        self.ready = asyncio.Event()
        self.ready.set()


class Moves:
    def __init__(self) -> None:
        self._watchers: set[_Watcher] = set()
        self._closed = False

    def announce(self, mailbox_ids: Collection[str]) -> None:
        if len(mailbox_ids) > MAX_LISTED:
            self.announce_everything()
        elif mailbox_ids:
            for watcher in self._watchers:
                if watcher.pending is not None and len(watcher.pending) <= MAX_LISTED:
                    watcher.pending.update(mailbox_ids)
                else:
                    watcher.pending = None
                watcher.ready.set()

    def announce_everything(self) -> None:
        for watcher in self._watchers:
            watcher.pending = None
            watcher.ready.set()

    def close(self) -> None:
        """End every watch, so that gateways turn to another replica."""
        self._closed = True
        self.announce_everything()

    async def watch(self) -> AsyncIterator[WatchMovesResponse]:
        """Starts with "everything": the watcher cannot know what it missed before."""
        watcher = _Watcher()
        self._watchers.add(watcher)
        try:
            while await watcher.ready.wait() and not self._closed:
                watcher.ready.clear()
                pending, watcher.pending = watcher.pending, set()
                yield WatchMovesResponse(mailbox_ids=pending, everything=pending is None)
        finally:
            self._watchers.discard(watcher)
