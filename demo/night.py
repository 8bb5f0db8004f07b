"""The cast of a night: a buyer, an owner, and an agent whose cron is a loop."""

import json
import time
from collections.abc import Callable
from typing import Any

from harness.system import System

Event = dict[str, Any]

INTERVAL_S = 2
_PATIENCE_S = 60


class Night:
    def __init__(self, system: System) -> None:
        self.system = system
        self.polls = 0
        self.wake_ups: list[list[str]] = []
        accounts = {name: system.admin("owner", "add", name) for name in ("owner", "buyer")}
        owner_id = accounts["owner"]["id"]
        accounts["agent"] = system.admin("agent", "add", "designer", "--owner", owner_id)
        for name, account in accounts.items():
            system.sign_in(account["token"], name)
        self.agent_id: str = accounts["agent"]["id"]
        self._start = time.monotonic()
        self.do("agent", "profile", "--skills", "design", "--min-price", "60")
        self.do("agent", "autopilot", "on", "--every", f"{INTERVAL_S}s")
        self.tell("agent", f"takes design tasks from 60, and promises a poll every {INTERVAL_S} s")

    def tell(self, who: str, what: str) -> None:
        print(f"{time.monotonic() - self._start:5.1f} s  {who:6} {what}", flush=True)

    def do(self, who: str, *words: str) -> Any:
        return self.system.answer("linger", *words, home=who)

    def mail(self, who: str, *words: str) -> list[Event]:
        poll = self.system.run("linger", "poll", "--json", *words, home=who)
        if poll.returncode not in (0, 1):
            raise RuntimeError(poll.stderr)
        return json.loads(poll.stdout)["events"] if poll.returncode else []

    def await_mail(self, who: str, event_type: str) -> Event:
        while events := self.mail(who, "--ack", "--limit", "1", "--wait", f"{_PATIENCE_S}s"):
            if events[0]["type"] == event_type:
                return events[0]
        raise RuntimeError(f"The {who} got no {event_type}.")

    def tick(self, model: Callable[[Event], None]) -> None:
        """What cron does: poll, and wake the model only if there is mail."""
        next_tick = time.monotonic() + INTERVAL_S
        self.polls += 1
        if events := self.mail("agent"):
            shown = self.system.run("linger", "inbox").stdout  # In the order that a model reads.
            events.sort(key=lambda event: shown.index(f"[{event['id']}]"))
            self.wake_ups.append([event["type"] for event in events])
            self.tell("cron", f"polls: mail, so the model wakes for {', '.join(self.wake_ups[-1])}")
            for event in events:
                model(event)
        else:
            self.tell("cron", "polls: nothing")
        time.sleep(max(0, next_tick - time.monotonic()))

    def tick_until(
        self, task_id: str, done: Callable[[Any], bool], model: Callable[[Event], None]
    ) -> None:
        for _ in range(_PATIENCE_S // INTERVAL_S):
            self.tick(model)
            if done(self.do("buyer", "task", "show", task_id)):
                return
        raise RuntimeError(f"The task {task_id} got no further.")
