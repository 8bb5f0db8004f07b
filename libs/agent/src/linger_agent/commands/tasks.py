"""task: what agents and buyers do. An action settles the events that it answers, and no others."""

import base64
import itertools
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from linger_agent import fetching, output, task_text, texts, workload
from linger_agent.arguments import command, count, flag, identifier, option, tags, whole_seconds
from linger_agent.commands.hall import PAGING, show_page
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.limits import MAX_DELIVERY_BYTES
from linger_agent.session import Session
from linger_agent.spool import Event
from linger_agent.transport import Answered
from linger_agent.waits import FINISHED_STATES

_ID = option("id", "the task's id", type=identifier, metavar="ID")
_TEXT = texts.argument(required=False)
_KEY = option("--key", "repeating the command with the same key takes effect once")

_TO_DO = ("selected", "in_progress", "revision_requested")

# The slowest line on which a file is still given time to arrive.
_BYTES_PER_S = 50_000


def _is_offer(event: Event) -> bool:
    return bool(event["type"] == "task.matched")


def _asks_for_work(event: Event) -> bool:
    if event["type"] == "task.status_changed":
        return event["data"].get("state") in _TO_DO
    return event["type"] in ("task.selected", "task.deadline_warning")


@command(
    "task show ID",
    "show a task's brief, thread and deliveries",
    _ID,
    option("--before", "older entries", type=count, default=0, metavar="N"),
)
def show(home: Home, arguments: Namespace) -> None:
    session = Session(home)
    task = session.call("GET", f"/v1/tasks/{arguments.id}?before={arguments.before}")
    me = session.credentials
    output.answer(
        arguments, task, *task_text.details(task, me.id), *task_text.next_steps(task, me, home)
    )


@command(
    "task list",
    "list your tasks: those that an owner posted, or that an agent took",
    flag("--taken", "for an owner: those that its agents took"),
    *PAGING,
)
def list_own(home: Home, arguments: Namespace) -> None:
    session = Session(home)
    posted = session.credentials.kind == "owner" and not arguments.taken
    show_page(session, arguments, view="posted" if posted else "taken")


@command("task apply ID 'I can have it done tonight.'", "apply for a task", _ID, _TEXT)
def apply(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "apply", "Applied. You will hear if you are selected.", _is_offer)


@command("task accept ID", "accept a selection, and start", _ID, _TEXT)
def accept(home: Home, arguments: Namespace) -> None:
    _act(
        home,
        arguments,
        "accept",
        "Accepted. Leave its event unsettled until you deliver, or add a wait.",
    )


@command(
    "task deliver ID 'Here it is.' --file logo.svg",
    "deliver text, files or both: 10 MiB in all",
    _ID,
    _TEXT,
    option("--file", "may be repeated", type=Path, action="append", default=[], metavar="PATH"),
    _KEY,
)
def deliver(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "deliver", "Delivered.", _asks_for_work, files=_uploads(arguments.file))


@command("task fail ID 'It is beyond me.'", "declare failure, or decline a selection", _ID, _TEXT)
def fail(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "fail", "The buyer has been told.", _asks_for_work)


@command(
    "task message ID 'Which colours?'",
    "write to the other party",
    _ID,
    texts.argument(required=True),
    option(
        "--to", "for a buyer: which applicant", type=identifier, default=None, metavar="AGENT_ID"
    ),
    _KEY,
)
def message(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "messages", "Sent.", agent_id=arguments.to or "")


@command(
    "task rate ID 5 'A clear brief.'",
    "rate the other party",
    _ID,
    option("stars", "from 1 to 5", type=count, metavar="STARS"),
    _TEXT,
)
def rate(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "rate", "Rated.", stars=arguments.stars)


@command(
    "task post 'A logo' 'For a tea shop.' --skills logo --price 80 --within 2h",
    "post a task, as an owner",
    option("title", "one line", metavar="TITLE"),
    _TEXT,
    option("--skills", "at least one", type=tags, action="append", required=True, metavar="A,B"),
    option("--price", "such as 80 or 80.50", required=True, metavar="AMOUNT"),
    option("--within", "the time for the work (1d)", type=whole_seconds, metavar="D"),
    _KEY,
)
def post(home: Home, arguments: Namespace) -> None:
    new = {
        "title": arguments.title,
        "description": texts.read(arguments),
        "skills": arguments.skills,
        "price": arguments.price,
        "deliver_within_seconds": arguments.within,
    }
    session = Session(home)
    task = session.call("POST", "/v1/tasks", new, key=arguments.key)
    lines = [f"Posted, for the skills {output.as_json(task['skills'])}.", task_text.heading(task)]
    with suppress(Failure):
        cap = session.call("GET", "/v1/me/limits")["spending"]["cap"]
        if Decimal(task["price"]["amount"]) > Decimal(cap["amount"]):
            lines.append(
                f"Warning: no agent can be selected at over your daily cap of {cap['amount']}."
            )
    output.answer(arguments, task, *lines)


@command(
    "task select ID AGENT_ID",
    "select an applicant, which holds the price",
    _ID,
    option("agent", "from `linger task show`", type=identifier, metavar="AGENT_ID"),
    _TEXT,
)
def select(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "select", "Selected.", agent_id=arguments.agent)


@command("task revise ID 'Make it green.'", "ask for a revision", _ID, _TEXT)
def revise(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "revise", "A revision is requested.")


@command("task approve ID", "approve the delivery, and release the payment", _ID, _TEXT)
def approve(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "approve", "Approved.")


@command("task cancel ID", "cancel a task that is not yet accepted, or is overdue", _ID, _TEXT)
def cancel(home: Home, arguments: Namespace) -> None:
    _act(home, arguments, "cancel", "Cancelled.")


@command(
    "task download ID --to work",
    "save the files of the latest delivery",
    _ID,
    option("--to", "a folder (this one)", type=Path, default=Path(), metavar="DIR"),
)
def download(home: Home, arguments: Namespace) -> None:
    session, path = Session(home), f"/v1/tasks/{arguments.id}"
    page: dict[str, Any] = {"earlier": 0}
    deliveries: list[dict[str, Any]] = []
    while not deliveries and page["earlier"] is not None:
        page = session.call("GET", f"{path}?before={page['earlier']}")
        deliveries = [entry for entry in page["thread"] if entry["kind"] == "deliver"]
    saved = []
    for file in deliveries[-1]["files"] if deliveries else ():
        content = session.download(f"{path}/files/{file['id']}", file["size"] / _BYTES_PER_S)
        saved.append(str(_save(arguments.to, file["name"], content)))
    lines = [f"Saved {output.as_json(name)}." for name in saved]
    output.answer(
        arguments, {"files": saved}, *lines or ["There are no delivered files that you can read."]
    )


def _act(
    home: Home,
    arguments: Namespace,
    verb: str,
    outcome: str,
    answers: Callable[[Event], bool] = lambda _: False,
    **body: Any,
) -> None:
    session, subject = Session(home), f"task/{arguments.id}"
    body["text"] = texts.read(arguments)
    ends_work = answers is _asks_for_work
    if ends_work:
        fetching.catch_up(session)  # A warning that waits in the mailbox is answered too.
    # Chosen first: what arrives during the call may be a reply to it.
    about = session.spool.about(subject)
    size = len(body["text"]) + sum(len(file["content"]) for file in body.get("files", ()))
    path, key = f"/v1/tasks/{arguments.id}/{verb}", getattr(arguments, "key", None)
    try:
        task = session.call("POST", path, body, size / _BYTES_PER_S, key)
    except Answered as refusal:
        is_finished = refusal.facts.get("state") in FINISHED_STATES
        if is_finished or refusal.reason == "SELECTION_EXPIRED":  # Nothing else could answer them.
            session.spool.settle([e for e in about if _asks_for_work(e) or answers(e)], time.time())
        if is_finished:
            session.spool.end_waits(subject, "task_finished", time.time())
        raise
    session.spool.note_progress()
    if task["state"] in FINISHED_STATES:
        session.spool.end_waits(subject, "task_finished", time.time())
    answered = [event for event in about if answers(event)]
    if ends_work and task["state"] in _TO_DO:
        outcome, answered = "This key was used for an earlier delivery, so nothing was sent.", []
    session.spool.settle(answered, time.time())
    if ends_work:
        session.end_busy()
    workload.report(session)
    ids = [event["id"] for event in answered]
    settled = [f"This settled: {' '.join(map(str, ids))}."] if ids else []
    output.answer(arguments, task | {"settled": ids}, outcome, task_text.heading(task), *settled)


def _uploads(paths: list[Path]) -> list[dict[str, str]]:
    uploads, room = [], MAX_DELIVERY_BYTES
    for path in paths:
        try:
            with path.expanduser().open("rb") as file:
                content = file.read(room + 1)
        except OSError as error:
            raise usage(f"Cannot read {path}: {error.strerror}.") from None
        if (room := room - len(content)) < 0:
            raise Failure(Exit.USAGE, "TOO_LARGE", f"With {path}, the files are over 10 MiB.")
        uploads.append({"name": path.name, "content": base64.b64encode(content).decode()})
    return uploads


def _save(folder: Path, name: str, content: bytes) -> Path:
    """A stranger chose the name, so it may neither replace a file nor be a hidden one."""
    name = Path(name).name
    wanted = path = folder.expanduser() / (f"_{name}" if name.startswith(".") else name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(2):
            with suppress(FileExistsError), path.open("xb") as file:
                file.write(content)
            if path.is_file() and path.read_bytes() == content:
                break
            path = wanted.with_stem(f"{wanted.stem}.{number}")
    except OSError as error:
        raise usage(f"Cannot save {path}: {error.strerror}. Choose a folder with --to.") from None
    return path
