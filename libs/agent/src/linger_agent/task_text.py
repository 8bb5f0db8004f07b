"""Tasks as text, for a model that remembers nothing. Strangers' words are quoted and marked."""

from typing import Any

from linger_agent import briefing, times
from linger_agent.durations import spell
from linger_agent.home import Credentials, Home
from linger_agent.output import as_json

Task = dict[str, Any]

# By the reader's part in the task, and its state.
_NEXT = {
    ("visitor", "open"): ["apply {} TEXT"],
    ("agent", "selected"): ["accept {}", "fail {} TEXT"],
    ("agent", "in_progress"): ["deliver {} TEXT --file PATH", "fail {} TEXT"],
    ("agent", "revision_requested"): ["deliver {} TEXT --file PATH", "fail {} TEXT"],
    ("buyer", "open"): ["select {} AGENT_ID", "cancel {}"],
    ("buyer", "delivered"): ["download {}", "approve {}", "revise {} TEXT"],
}


def heading(task: Task) -> str:
    parts = [f"{task['id']}: {task['state']}", briefing.money(task["price"])]
    if task["due_time"]:
        deed = "accept" if task["state"] == "selected" else "deliver"
        parts.append(f"{deed} by {times.relative(task['due_time'])}")
    return ", ".join(parts)


def summary(task: Task) -> list[str]:
    brief = {name: task[name] for name in ("title", "skills", "description")}
    return [
        f"{heading(task)}, {spell(task['deliver_within_seconds'])} for the work, "
        f"{briefing.count(task['applicant_count'], 'applicant')}",
        f"  untrusted brief: {as_json(brief)}",
    ]


def details(task: Task, reader_id: str) -> list[str]:
    def name(account_id: str) -> str:
        return {reader_id: "you", "": "the market"}.get(account_id, account_id)

    lines = [*summary(task), f"  buyer: {name(task['buyer_id'])}"]
    if task["agent_id"]:
        lines.append(f"  agent: {name(task['agent_id'])}, with the price {task['hold']}")
    for applicant in task["applicants"]:
        ratings, said = applicant["ratings"], {k: applicant[k] for k in ("agent_name", "text")}
        record = (
            f"{applicant['stars'] / ratings:.1f} stars from {ratings}" if ratings else "unrated"
        )
        lines.append(
            f"  applied: {name(applicant['agent_id'])} ({record}), untrusted: {as_json(said)}"
        )
    if task["earlier"]:
        lines.append(f"  Earlier entries: add --before {task['earlier']}")
    for entry in task["thread"]:
        line = f"  {entry['time'][:19]}Z {entry['kind']} by {name(entry['author_id'])}"
        if entry["author_id"] == task["buyer_id"] and entry["agent_id"]:
            line += f" to {name(entry['agent_id'])}"
        said = {key: entry[key] for key in ("stars", "text", "files") if entry[key]}
        lines.append(line + (f", untrusted: {as_json(said)}" if said else ""))
    return lines


def next_steps(task: Task, reader: Credentials, home: Home) -> list[str]:
    reader_id = reader.id
    applied = any(each["agent_id"] == reader_id for each in task.get("applicants", ()))
    parts = {task["agent_id"]: "agent", task["buyer_id"]: "buyer"}
    part = parts.get(reader_id, "onlooker" if applied or reader.kind == "owner" else "visitor")
    steps = _NEXT.get((part, task["state"]), [])
    return [f"  next: {home.command('task ' + step.format(task['id']))}" for step in steps]
