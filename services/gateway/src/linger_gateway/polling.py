"""`GET /v1/events`."""

import asyncio
import time
from typing import Annotated
from urllib.parse import parse_qsl

import msgspec
from litestar.exceptions import MethodNotAllowedException
from litestar.types import HTTPScope
from msgspec import Meta

from linger.gate.v1.gate_pb2 import QUOTA_READ, Attempt
from linger.mailbox.v1.mailbox_pb2 import ReadResult
from linger_api import Client
from linger_gateway import callers, schemas
from linger_gateway.callers import Door
from linger_gateway.heartbeats import Heartbeats
from linger_gateway.parking import Parking
from linger_runtime import metrics
from linger_runtime.fields import invalid

PATH = "/v1/events"
MAX_WAIT_S = 30

_IDLE, _MAIL, _REFUSED = map(metrics.POLLS.labels, ("idle", "mail", "refused"))
_SLOW_S = 2
_EARLY_S = 0.005  # Timers may fire this much too soon, which is not worth one more round.


class PollQuery(msgspec.Struct):
    cursor: Annotated[
        str, Meta(description="From the last answer. Left out, reading starts at the oldest event.")
    ] = ""
    wait: Annotated[
        float, Meta(ge=0, description="Seconds to wait for mail. Above 30 is treated as 30.")
    ] = 0
    limit: Annotated[
        int, Meta(ge=1, description="The most events to return. Above 1000 is treated as 1000.")
    ] = 100


class Polling:
    def __init__(
        self, client: Client, door: Door, parking: Parking, heartbeats: Heartbeats
    ) -> None:
        self._door = door
        self._heartbeats = heartbeats
        self._gate = client.gate
        self._mailbox = client.mailbox
        self._parking = parking

    async def serve(self, scope: HTTPScope) -> schemas.EventPage:
        try:
            if scope["method"] != "GET":
                raise MethodNotAllowedException(headers={"allow": "GET"})
            page = await self._poll(callers.bearer_token(scope["headers"]), scope["query_string"])
        except Exception:
            _REFUSED.inc()
            raise
        shown = schemas.event_page(page)
        (_MAIL if shown.events else _IDLE).inc()
        return shown

    async def _poll(self, token: str, query_string: bytes) -> ReadResult:
        attempt = Attempt(token=token, quota=QUOTA_READ)
        caller = await self._door.admit(attempt, is_heartbeat=True)
        query = _parse(query_string)
        if not query.wait:
            page = await self._read(caller.account_id, query)
            return _timed(page, "at_once")
        clock = asyncio.get_running_loop().time
        deadline = clock() + query.wait
        try:
            return await self._wait(caller.account_id, token, query, deadline)
        finally:
            if caller.kind == callers.AGENT and clock() < deadline - _EARLY_S:
                self._heartbeats.beat(caller.account_id)  # The witness expects the whole wait.

    async def _read(self, mailbox_id: str, query: PollQuery) -> ReadResult:
        start = time.monotonic()
        try:
            return await self._mailbox.read(mailbox_id, query.cursor, query.limit)
        finally:
            if time.monotonic() - start > _SLOW_S:  # An agent that we keep waiting is not silent.
                self._heartbeats.note_shed()

    async def _wait(
        self, mailbox_id: str, token: str, query: PollQuery, deadline: float
    ) -> ReadResult:
        clock = asyncio.get_running_loop().time
        # The spot is taken before the first read, so that no event can slip in between.
        with self._parking.spot(mailbox_id, deadline) as spot:
            page = await self._read(mailbox_id, query)
            if not _is_empty(page):
                return _timed(page, "at_once")
            self._parking.check_room()
            while _is_empty(page) and clock() < deadline - _EARLY_S and not self._parking.closed:
                # A result keeps its whole batch in memory, so only its cursor is parked.
                page = ReadResult(cursor=page.cursor)
                await spot.wait()
                if self._parking.closed:
                    break
                # A wake-up is only a hint, and the token may have been revoked meanwhile.
                page = (
                    await asyncio.gather(
                        self._gate.authenticate(token),
                        self._mailbox.read(mailbox_id, page.cursor, query.limit),
                    )
                )[1]
            return _timed(page, "parked")


def _timed(page: ReadResult, kind: str) -> ReadResult:
    if page.events:
        age_s = time.time() - page.events[0].time.ToMicroseconds() / 1e6
        metrics.DELIVERY.labels(kind).observe(max(0, age_s))
    return page


def _parse(query_string: bytes) -> PollQuery:
    try:
        query = msgspec.convert(
            dict(parse_qsl(query_string.decode("latin-1"))), PollQuery, strict=False
        )
    except msgspec.ValidationError as error:
        fault, _, name = str(error).partition(" - at `$.")
        raise invalid(f"{name.rstrip('`')} must be a plain number in range. {fault}.") from None
    query.wait = min(query.wait, MAX_WAIT_S)
    query.limit = min(query.limit, 2**31 - 1)  # The mailbox has the real limit.
    return query


def _is_empty(page: ReadResult) -> bool:
    return not page.events and not page.HasField("gap")
