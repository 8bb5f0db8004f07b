"""wait: note what is expected, for the model that it will wake."""

import os
import re
import time
from argparse import Namespace
from typing import Any

from linger_agent import briefing, output, texts, timers, times, waits
from linger_agent.arguments import checked, command, delay, flag, identifier, option
from linger_agent.exits import Exit, Failure
from linger_agent.home import Home
from linger_agent.limits import HOOK_SUBJECT
from linger_agent.session import Session
from linger_agent.waits import Wait


@checked
def _target(text: str) -> str:
    kind, slash, name = text.strip().partition("/")
    target = f"{kind.lower()}{slash}{name}"
    if not re.fullmatch(f"owner|(task|timer|external)/{HOOK_SUBJECT}", target):
        raise ValueError(f"{text!r} is not task/ID, timer/ID, external/NAME or owner")
    return target


@command(
    "wait add --for external/ci --note 'If it passed, deliver t_81.' --recheck 30m",
    "have a note come with the next event about something",
    option(
        "--for",
        "task/ID, timer/ID, external/NAME or owner",
        type=_target,
        required=True,
        dest="target",
        metavar="WHAT",
    ),
    option("--note", "what to do then", type=texts.reminder, required=True, metavar="TEXT"),
    option("--recheck", "send wait.due if nothing has come by then", type=delay, metavar="D"),
)
def add(home: Home, arguments: Namespace) -> None:
    spool, now, target = Session(home).spool, time.time(), arguments.target
    recheck_at = arguments.recheck and now + arguments.recheck
    with spool.transaction():
        timers.clear_up(spool, now)
        wait, in_hand = waits.add(
            spool, Wait(f"w_{os.urandom(5).hex()}", target, arguments.note, now, recheck_at)
        )
        kind, _, name = target.partition("/")
        if kind == "timer" and not wait.end_at and not timers.select(spool, "id = ?", name):
            detail = f"There is no timer {name} to wait for. See `linger timer list`."
            raise Failure(Exit.REFUSED, "NOT_FOUND", detail)
    ids = [event["id"] for event in in_hand]
    lines = _describe(wait)
    if ids:
        lines += [
            f"A matching event is already in hand: {' '.join(map(str, ids))}. "
            f"Read it with `{home.command('inbox')}`."
        ]
    output.answer(arguments, _facts(wait) | {"in_hand": ids}, *lines)


@command("wait list", "list the waits", flag("--all", "also those that have ended, with why"))
def list_all(home: Home, arguments: Namespace) -> None:
    spool = Session(home).spool
    with spool.transaction():
        timers.clear_up(spool, time.time())
        found = waits.select(spool, "? OR end_at IS NULL", arguments.all)
    output.answer(
        arguments,
        {"waits": list(map(_facts, found)), "suspended": spool.recall("signed_out", False)},
        f"{briefing.count(len(found), 'wait')}.{briefing.suspension(spool)}",
        *(line for wait in found for line in _describe(wait)),
    )


@command(
    "wait cancel ID",
    "end a wait, so that its note never comes",
    option("id", "from `linger wait list`", type=identifier, metavar="ID"),
)
def cancel(home: Home, arguments: Namespace) -> None:
    spool = Session(home).spool
    if not waits.select(spool, "id = ?", arguments.id):
        detail = f"There is no wait {arguments.id}. See `linger wait list`."
        raise Failure(Exit.REFUSED, "NOT_FOUND", detail)
    spool.end_wait(arguments.id, "cancelled", time.time())
    output.answer(arguments, {"id": arguments.id}, f"Cancelled {arguments.id}.")


def _facts(wait: Wait) -> dict[str, Any]:
    return {
        "id": wait.id,
        "for": wait.target,
        "note": wait.note,
        "state": "ended" if wait.end_at else "open",
        "reason": wait.reason,
        "create_time": times.stamp(wait.add_at),
        "recheck_time": times.maybe_stamp(wait.recheck_at),
        "end_time": times.maybe_stamp(wait.end_at),
    }


def _describe(wait: Wait) -> list[str]:
    recheck = times.maybe_stamp(wait.recheck_at)
    return [
        f"{wait.id} for {wait.target}: {f'ended, {wait.reason}' if wait.end_at else 'open'}",
        f"  note: {output.as_json(wait.note)}",
        *([f"  recheck: {times.relative(recheck)}"] if recheck else []),
    ]
