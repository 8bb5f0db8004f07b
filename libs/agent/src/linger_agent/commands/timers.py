"""timer: be woken later."""

import math
import os
import re
import time
import unicodedata
from argparse import Namespace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from linger_agent import briefing, cron, output, processes, texts, timers, times
from linger_agent.arguments import checked, command, count, delay, flag, identifier, option
from linger_agent.durations import spell
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.session import Session
from linger_agent.spool import Spool
from linger_agent.timers import Timer
from linger_agent.zones import zone_named

_ID = option("id", "from `linger timer list`", type=identifier, metavar="ID")
_USUAL_LIFE_S = 7 * 86_400
_MAX_OFFSET_S = 120


def _life(text: str) -> float:
    return math.inf if text.strip().lower() == "never" else delay(text)


@checked
def _moment(text: str) -> datetime:
    folded = unicodedata.normalize("NFKC", text).strip().upper()
    folded = re.sub(r" ?(UTC|GMT)$", "Z", re.sub(r" ?(?:UTC|GMT)?(?=[+-][\d:]+$)", "", folded))
    try:
        # ISO wants two digits where people write one, as in "9:00 UTC+8".
        return datetime.fromisoformat(re.sub(r"(?<![\d.])(?=\d(?!\d))", "0", folded))
    except ValueError:
        raise ValueError(f"{text!r} is not a time such as 2030-01-31T09:00+08:00") from None


@command(
    "timer add --cron '0 9 * * 1-5' --tz Asia/Shanghai --prompt 'Send the daily report.'",
    "have a prompt come back as timer.fired",
    option("--cron", "five cron fields", type=checked(cron.parse), metavar="EXPR"),
    option("--every", "or an interval", type=delay, metavar="D"),
    option("--in", "or once, after this long", type=delay, dest="after", metavar="D"),
    option("--at", "or once, at this time", type=_moment, metavar="TIME"),
    option("--tz", "the zone of --cron (UTC) or --at", type=checked(zone_named), metavar="ZONE"),
    option("--prompt", "what to do then", type=texts.reminder, required=True, metavar="TEXT"),
    option("--expires", "when a recurring timer ends (7d), or never", type=_life, metavar="D"),
    option("--max-runs", "end after this many firings", type=count, metavar="N"),
    option("--while-pid", "end with this process", type=count, metavar="PID"),
    flag("--exact", "no offset for a cron timer on :00 or :30"),
)
def add(home: Home, arguments: Namespace) -> None:
    now = time.time()
    timer = _with_ends(_schedule(arguments, now), arguments, now)
    spool = Session(home).spool
    with spool.transaction():
        timers.save(spool, timer)
        spool.note_progress()
    notes = ["A timer is only as precise as the polling: the first poll after its time fires it."]
    if timer.expire_at and arguments.expires is None:
        notes.insert(0, "It expires after 7 days. For longer, give --expires 30d, or never.")
    output.answer(arguments, _facts(timer) | {"notes": notes}, *_describe(timer), *notes)


@command("timer list", "list the timers")
def list_all(home: Home, arguments: Namespace) -> None:
    spool = Session(home).spool
    with spool.transaction():
        timers.clear_up(spool, time.time())
        found = timers.select(spool)
    output.answer(
        arguments,
        {"timers": list(map(_facts, found)), "suspended": spool.recall("signed_out", False)},
        f"{briefing.count(len(found), 'timer')}.{briefing.suspension(spool)}",
        *(line for timer in found for line in _describe(timer)),
    )


@command("timer pause ID", "stop a timer from firing", _ID)
def pause(home: Home, arguments: Namespace) -> None:
    spool = Session(home).spool
    with spool.transaction():
        timer = _find(spool, arguments.id)._replace(paused=True)
        timers.save(spool, timer)
    output.answer(arguments, _facts(timer), *_describe(timer))


@command("timer resume ID", "let a paused timer fire again", _ID)
def resume(home: Home, arguments: Namespace) -> None:
    spool = Session(home).spool
    with spool.transaction():
        timer = timers.resume(spool, _find(spool, arguments.id), time.time())
    output.answer(arguments, _facts(timer), *_describe(timer))


@command("timer cancel ID", "end a timer, with its waits and unsettled firings", _ID)
def cancel(home: Home, arguments: Namespace) -> None:
    spool = Session(home).spool
    with spool.transaction():
        if not timers.cancel(spool, arguments.id, time.time()):
            raise _not_found(arguments.id)
    output.answer(arguments, {"id": arguments.id}, f"Cancelled {arguments.id}.")


def _schedule(arguments: Namespace, now: float) -> Timer:
    if sum(bool(getattr(arguments, name)) for name in ("cron", "every", "after", "at")) != 1:
        raise usage("Give exactly one of --cron, --every, --in and --at.")
    if arguments.tz and not (arguments.cron or arguments.at):
        raise usage("--tz goes with --cron or --at, and means nothing to a duration.")
    timer = Timer(f"tm_{os.urandom(5).hex()}", arguments.prompt, now, arguments.every)
    if arguments.at:
        return timer._replace(due_at=_future(arguments.at, arguments.tz, now))
    if not arguments.cron:
        return timer._replace(due_at=now + (arguments.every or arguments.after))
    zone, offset_s = arguments.tz or "UTC", 0
    if cron.is_crowded(arguments.cron) and not arguments.exact:
        offset_s = 1 + int(timer.id[3:], 16) % _MAX_OFFSET_S
    due_at = cron.next_after(arguments.cron, zone, now) + offset_s
    return timer._replace(due_at=due_at, cron=arguments.cron, zone=zone, offset_s=offset_s)


def _future(typed: datetime, zone: str | None, now: float) -> float:
    if typed.tzinfo is None and zone is None:
        raise usage(f"--at {typed} has no zone. End it with an offset such as +08:00, or add --tz.")
    moment = typed.replace(tzinfo=ZoneInfo(zone)) if zone and not typed.tzinfo else typed
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise usage(f"Clocks in {zone} skip or repeat {typed}. End --at with an offset instead.")
    if not (moment.year < 9000 and moment.timestamp() > now):
        raise usage(f"--at {moment} is past or out of range. It is now {times.stamp(now)}.")
    return moment.timestamp()


def _with_ends(timer: Timer, arguments: Namespace, now: float) -> Timer:
    if pid := arguments.while_pid:
        timer = timer._replace(pid=pid, birth=processes.birth_of(pid))
        if timer.birth is None:
            raise usage(f"--while-pid {pid} is not a running process.")
    if not (timer.cron or timer.every_s):
        if arguments.expires or arguments.max_runs:
            raise usage("--expires and --max-runs go with --cron or --every. This fires once.")
        return timer
    expire_at = now + (arguments.expires or _USUAL_LIFE_S)
    if expire_at < timer.due_at:
        raise usage(
            f"It would expire at {times.stamp(expire_at)}, before it first fires at "
            f"{times.stamp(timer.due_at)}. Give a longer --expires, or --expires never."
        )
    return timer._replace(
        expire_at=None if expire_at == math.inf else expire_at, max_runs=arguments.max_runs
    )


def _find(spool: Spool, timer_id: str) -> Timer:
    timers.clear_up(spool, time.time())
    for timer in timers.select(spool, "id = ?", timer_id):
        return timer
    raise _not_found(timer_id)


def _not_found(timer_id: str) -> Failure:
    detail = f"There is no timer {timer_id}: it may have ended. See `linger timer list`."
    return Failure(Exit.REFUSED, "NOT_FOUND", detail)


def _facts(timer: Timer) -> dict[str, Any]:
    return {
        "id": timer.id,
        "state": "paused" if timer.paused else "active",
        "prompt": timer.prompt,
        "cron": timer.cron,
        "time_zone": timer.zone,
        "offset_seconds": timer.offset_s,
        "interval_seconds": timer.every_s,
        "next_time": None if timer.paused else times.stamp(timer.due_at),
        "expire_time": times.maybe_stamp(timer.expire_at),
        "runs": timer.runs,
        "max_runs": timer.max_runs,
        "while_pid": timer.pid,
    }


def _describe(timer: Timer) -> list[str]:
    schedule = f"every {spell(timer.every_s)}" if timer.every_s else "once"
    if timer.cron:
        offset = f", offset by {spell(timer.offset_s)}" if timer.offset_s else ""
        schedule = f"at {timer.cron} in {timer.zone}{offset}"
    ends = {
        f"at {times.relative(times.maybe_stamp(timer.expire_at))}": timer.expire_at,
        f"after firing {timer.max_runs} (so far {timer.runs})": timer.max_runs,
        f"with process {timer.pid}": timer.pid,
    }
    ending = ", or ".join(text for text, applies in ends.items() if applies)
    return [
        f"{timer.id}: {schedule}",
        f"  prompt: {output.as_json(timer.prompt)}",
        "  paused" if timer.paused else f"  next: {times.relative(times.stamp(timer.due_at))}",
        *([f"  ends: {ending}"] if ending else []),
    ]
