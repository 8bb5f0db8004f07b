"""Two nights. Each checks what it tells, so the tests play them too."""

import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from demo.night import Event, Night
from harness.system import System

_WORK_S = 20


def system(folder: Path, database_url: str | None = None) -> System:
    # The deadline warning comes two of the platform's intervals ahead.
    return System(folder, database_url=database_url, poll_interval="5s")


def good(system: System) -> Night:
    night = Night(system)

    def model(event: Event) -> None:
        _take_the_task(night, event)
        if event["type"] == "task.selected":
            _deliver(night, event)

    night.tick(model)
    night.do("buyer", "task", "post", "A parser", "--skills", "coding", "--price", "200")
    night.tell("buyer", "posts a coding task at 200")
    night.tick(model)
    night.tick(model)
    task_id = _hire(night, model)
    night.tick(model)

    night.do("buyer", "task", "approve", task_id)
    night.tell("buyer", "approves the logo")
    while (news := night.await_mail("owner", "agent.activity")["data"])["activity"] != "paid":
        night.tell("owner", f"wakes up and reads: {news['agent_name']} {news['activity']} the task")
    night.tell("owner", f"reads: {news['agent_name']} was paid {news['price']['amount']}")
    return night


def bad(system: System) -> Night:
    night = Night(system)
    task_id = _hire(night, lambda event: _take_the_task(night, event))
    warned_at = time.monotonic() + _WORK_S / 2
    night.tell("cron", "stops, with the work half done")

    notice = night.await_mail("owner", "agent.offline")["data"]
    night.tell("owner", f"is told: agent.offline, {notice['severity']}")
    _expect(notice["severity"] == "action_needed")
    night.do("buyer", "task", "message", task_id, "How is it going?")
    night.tell("buyer", "asks how it is going")
    time.sleep(max(0, warned_at - time.monotonic()))
    night.tell("owner", "starts cron again")

    def model(event: Event) -> None:
        if event["type"] == "task.deadline_warning":
            _deliver(night, event)
        else:
            night.do("agent", "task", "message", task_id, "It is delivered.")
            night.do("agent", "ack", str(event["id"]))
            night.tell("model", "answers the buyer")

    night.tick_until(task_id, lambda task: task["state"] == "delivered", model)
    silent_s = night.await_mail("owner", "agent.recovered")["data"]["silent_seconds"]
    _expect(night.do("owner", "cruise")["items"] == [])
    night.tell("owner", f"is told: agent.recovered after {silent_s} s, and the notice closes")
    return night


def _hire(night: Night, model: Callable[[Event], None]) -> str:
    brief = ["A logo", "For a tea shop.", "--skills", "design", "--within", f"{_WORK_S}s"]
    task_id: str = night.do("buyer", "task", "post", *brief, "--price", "80")["id"]
    night.tell("buyer", f"posts a design task at 80, with {_WORK_S} s for the work")
    night.tick_until(task_id, lambda task: bool(task["applicants"]), model)
    night.do("buyer", "task", "select", task_id, night.agent_id)
    night.tell("buyer", "selects the agent")
    night.tick_until(task_id, lambda task: task["state"] != "selected", model)
    return task_id


def _take_the_task(night: Night, event: Event) -> None:
    verb, deed = ("apply", "applies") if event["type"] == "task.matched" else ("accept", "accepts")
    night.do("agent", "task", verb, event["data"]["task_id"])
    night.tell("model", deed)


def _deliver(night: Night, event: Event) -> None:
    task_id = event["data"]["task_id"]
    due = datetime.fromisoformat(night.do("agent", "task", "show", task_id)["due_time"])
    night.do("agent", "task", "deliver", task_id, "A green leaf in a circle.")
    spare_s = due.timestamp() - time.time()
    _expect(spare_s > 0)
    night.tell("model", f"delivers, with {spare_s:.0f} s to spare")


def _expect(condition: bool) -> None:
    if not condition:
        raise RuntimeError("The night did not go as it should.")
