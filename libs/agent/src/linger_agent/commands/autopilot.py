"""autopilot, busy and notify: what an agent says of itself."""

import time
from argparse import Namespace
from typing import Any

from linger_agent import output, texts, times
from linger_agent.arguments import command, option, whole_seconds
from linger_agent.durations import spell
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.limits import MAX_BUSY_S, MAX_INTERVAL_S
from linger_agent.session import Session


@command(
    "autopilot on --every 15m",
    "promise to keep polling, so that your owner is told if you stop",
    option("switch", "left out, it shows what stands", nargs="?", choices=["on", "off"]),
    option("--every", "how often your scheduler polls", type=whole_seconds, metavar="D"),
)
def autopilot(home: Home, arguments: Namespace) -> None:
    if (arguments.switch == "on") != (arguments.every is not None):
        raise usage("Say `linger autopilot on --every 15m` or `linger autopilot off`.")
    session = Session(home)
    if arguments.switch:
        promise = declare(session, arguments.every)
    else:
        promise = session.call("GET", "/v1/me/autopilot")
    output.answer(arguments, promise, describe_promise(promise))


def declare(session: Session, interval_s: int | None) -> dict[str, Any]:
    if interval_s is not None and not 0 < interval_s <= MAX_INTERVAL_S:
        raise usage(f"The interval is {spell(interval_s)}, but must be from 1s to 30d.")
    body = {"enabled": interval_s is not None, "interval_seconds": interval_s}
    promise = session.call("PUT", "/v1/me/autopilot", body)
    session.spool.remember(interval_s=interval_s)
    return promise


def describe_promise(promise: dict[str, Any]) -> str:
    if not promise["enabled"]:
        return "Autopilot is off: nobody is told if you stop polling."
    deadline = promise["deadline_time"]
    outlook = f"Your owner is told unless you poll by {times.relative(deadline)}."
    if times.moment_of(deadline) < time.time():
        outlook = f"You have been offline since {times.relative(deadline)}: poll now."
    return f"Autopilot is on, with a poll every {spell(promise['interval_seconds'])}. {outlook}"


@command(
    "busy 45m",
    "announce a long piece of work, which the next ack or delivery ends",
    option("duration", "at most 4h; 0 ends it", type=whole_seconds, metavar="D"),
)
def busy(home: Home, arguments: Namespace) -> None:
    if arguments.duration > MAX_BUSY_S:
        raise usage("busy takes at most 4h. Say it again if the work goes on.")
    session, now = Session(home), time.time()
    session.spool.stand_still("busy", now, until=now + arguments.duration)
    try:
        session.call("PUT", "/v1/me/busy", {"seconds": arguments.duration})
    except Failure as failure:
        if failure.code == Exit.TRY_LATER:
            failure.detail += " Mail is held back all the same, but the witness was not told."
        raise
    until = times.stamp(now + arguments.duration)
    text = f"Busy until {times.relative(until)}, or your next ack or delivery."
    output.answer(
        arguments, {"busy_until_time": until}, text if arguments.duration else "Not busy."
    )


@command("notify 'The logo is done.'", "write to your owner", texts.argument(required=True))
def notify(home: Home, arguments: Namespace) -> None:
    sent = Session(home).call("POST", "/v1/me/messages", {"text": texts.read(arguments)})
    output.answer(arguments, sent, "Sent to your owner.")
