"""What every actor shares: the system, the history, and calls that outlast faults."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import httpx

from chaos.history import History, Publish
from harness.pods import Pods
from linger_api import Client, Refusal

R = TypeVar("R")


class Account(NamedTuple):
    id: str
    token: str


class Stage:
    def __init__(self, system: Pods, clients: list[Client], http: httpx.AsyncClient, seed: int):
        self.system = system
        self.history = History()
        self.random = random.Random(seed)
        self.is_on = True  # While actors start new work.
        self.is_read = False  # All is published, so a reader that finds nothing is done.
        self.restored = asyncio.Event()
        self.commands: set[asyncio.subprocess.Process] = set()
        self.published = 0
        self.unanswered = 0
        self._clients = clients
        self._http = http
        self._numbers = itertools.count()

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    async def insist(self, call: Callable[[Client], Awaitable[R]]) -> R:
        """A call with no answer may or may not have happened, so it is repeated."""
        while True:
            try:
                return await call(self.random.choice(self._clients))
            except Refusal as refusal:
                if not (refusal.temporary or refusal.reason == "MAILBOX_NOT_FOUND"):
                    raise
            self.unanswered += 1
            await asyncio.sleep(0.2)

    async def request(
        self, who: Account, method: str, path: str, body: object = None, timeout_s: float = 8
    ) -> httpx.Response:
        """As `insist`, over HTTP."""
        headers = {"Authorization": f"Bearer {who.token}", "Idempotency-Key": self.new_id("k")}
        while True:
            try:
                answer = await self._http.request(
                    method, path, json=body, headers=headers, timeout=timeout_s
                )
                if answer.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                    return answer
            except httpx.TransportError:
                pass
            self.unanswered += 1
            await asyncio.sleep(0.2)

    async def call(self, who: Account, method: str, path: str, body: object = None) -> Any:
        answer = await self.request(who, method, path, body)
        if not answer.is_success:
            raise RuntimeError(f"{method} {path} gave {answer.text}")
        return answer.json()

    async def add_owner(self, time_zone: str = "") -> Account:
        owner_id = self.new_id("o")
        made = await self.insist(
            lambda c: c.gate.register_owner(
                owner_id, name="o", time_zone=time_zone, issue_token=True
            )
        )
        return self._account(owner_id, made.issued.token)

    async def add_agent(self, owner: Account) -> Account:
        agent_id = self.new_id("a")
        made = await self.insist(
            lambda c: c.gate.register_agent(
                agent_id, owner_id=owner.id, name="a", skills="own", issue_token=True
            )
        )
        return self._account(agent_id, made.issued.token)

    async def publish(self, to: str) -> None:
        key, start, end = self.new_id("e"), time.monotonic(), None
        try:
            data = {"key": key, "to": to}
            await self.insist(lambda c: c.mailbox.publish("custom.x", data, key=key, to=to))
            end = time.monotonic()
            self.published += 1
        finally:
            self.history.publishes[to].append(Publish(key, start, end))

    def _account(self, account_id: str, token: str) -> Account:
        self.history.secrets.append(token)
        return Account(account_id, token)
