"""Collects heartbeats off the request path, and tells the witness whether polls can be served."""

import math
import time
from itertools import islice

from google.protobuf.timestamp_pb2 import Timestamp

from linger.witness.v1.witness_pb2 import ReportRequest
from linger_api import Client
from linger_api.ids import new_id
from linger_api.witness import DISTRESS_MAILBOX, MAX_HEARTBEATS
from linger_gateway.parking import Parking

NEEDED_FOR_POLLS = ("mailbox", "gate")

# While the witness is down. Its downtime excuses the agents whose heartbeats do not fit.
_MAX_PENDING = 1_000_000
_DISTRESS_AFTER_S = 1.5
_MAX_AGE_MS = 2**32 - 1


class Heartbeats:
    def __init__(self, client: Client, parking: Parking) -> None:
        self._client = client
        self._parking = parking
        self._reported_at = time.monotonic()
        self._pending: dict[str, tuple[float, int]] = {}
        self._shedding = False
        self._serving_since: Timestamp | None = None

    def beat(self, agent_id: str, wait_s: int = 0) -> None:
        """`wait_s` is how long the agent has reason to say no more."""
        if len(self._pending) < _MAX_PENDING:
            self._pending[agent_id] = (time.monotonic(), wait_s)
        else:
            self._shedding = True

    def note_shed(self) -> None:
        """Through our fault a poll was kept waiting, or turned away before we knew whose it was."""
        self._shedding = True

    async def report(self) -> int:
        """Returns how many heartbeats it had no room for."""
        # Forgotten until this report is taken: after any failure, nothing is vouched for.
        since, self._serving_since = self._serving_since, None
        ready = not await self._client.not_ready(*NEEDED_FOR_POLLS)
        beats = dict(islice(self._pending.items(), MAX_HEARTBEATS))
        held_back = len(self._pending) - len(beats)
        shedding, self._shedding = self._shedding, False
        report = ReportRequest(
            serving=ready and since is not None and not held_back,
            serving_since_time=since,
            shedding=shedding,
        )
        now = time.monotonic()
        for agent_id, (beat_at, wait_s) in beats.items():
            age_ms = min(int((now - beat_at) * 1000), _MAX_AGE_MS)
            parked_s = self._parking.time_left_s(agent_id)
            excused_s = max(wait_s, math.ceil(parked_s + now - beat_at)) if parked_s else wait_s
            report.heartbeats.add(agent_id=agent_id, age_ms=age_ms, wait_seconds=excused_s)
        try:
            answer = await self._client.witness.report(report)
        except Exception:
            self._shedding |= shedding
            raise
        self._reported_at = time.monotonic()
        for agent_id, beat in beats.items():
            if self._pending[agent_id] is beat:
                del self._pending[agent_id]
        if ready:
            self._serving_since = since if held_back else answer.time
        return held_back

    async def signal_distress(self) -> int:
        """The witness may be up, and hearing from other gateways. So tell it by mail."""
        if self._pending and time.monotonic() - self._reported_at > _DISTRESS_AFTER_S:
            mailbox = self._client.mailbox
            await mailbox.create_for_service(DISTRESS_MAILBOX)
            await mailbox.publish("custom.distress", key=new_id("d"), to=DISTRESS_MAILBOX)
        return 0
