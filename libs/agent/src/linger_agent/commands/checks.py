"""check: other scheduled jobs, watched through a ping URL."""

from argparse import Namespace
from typing import Any

from linger_agent import briefing, output, times
from linger_agent.arguments import command, identifier, option, whole_seconds
from linger_agent.durations import spell
from linger_agent.exits import usage
from linger_agent.home import Home
from linger_agent.session import Session

_ID = option("id", "from `linger check list`", type=identifier, metavar="ID")


@command(
    "check add backup --cron '0 3 * * *' --tz Asia/Shanghai --grace 30m",
    "watch a job, and print its ping URL",
    option("name", "what to call it", metavar="NAME"),
    option("--every", "the time between its runs", type=whole_seconds, metavar="D"),
    option("--cron", "or its five cron fields", metavar="EXPR"),
    option("--tz", "the zone of --cron (the owner's)", metavar="ZONE"),
    option("--grace", "how late it may be (1h, or --every)", type=whole_seconds, metavar="D"),
)
def add(home: Home, arguments: Namespace) -> None:
    if (arguments.every is None) == (arguments.cron is None):
        raise usage("Give either --every or --cron.")
    wanted = {
        "name": arguments.name,
        "period_seconds": arguments.every,
        "cron": arguments.cron,
        "time_zone": arguments.tz,
        "grace_seconds": arguments.grace,
    }
    check = Session(home).call("POST", "/v1/checks", wanted)
    advice = f"End the job with: curl -fsS -m 10 --retry 5 -o /dev/null {check['ping_url']}"
    output.answer(arguments, check, *_describe(check), advice)


@command("check list", "list the checks")
def list_all(home: Home, arguments: Namespace) -> None:
    checks = Session(home).pages("/v1/checks", "checks")
    lines = [line for check in checks for line in _describe(check)]
    output.answer(arguments, {"checks": checks}, f"{briefing.count(len(checks), 'check')}.", *lines)


@command("check show ID", "show a check with its latest pings", _ID)
def show(home: Home, arguments: Namespace) -> None:
    check = Session(home).call("GET", f"/v1/checks/{arguments.id}")
    pings = [
        f"  {ping['time'][:19]}Z {ping['kind']}"
        + (f" (exit {ping['exit_status']})" if ping["exit_status"] else "")
        + (f", untrusted body: {output.as_json(ping['body'])}" if ping["body"] else "")
        for ping in check["pings"]
    ]
    output.answer(arguments, check, *_describe(check), *pings)


@command("check pause ID", "stop watching, until the job next succeeds or fails", _ID)
def pause(home: Home, arguments: Namespace) -> None:
    check = Session(home).call("POST", f"/v1/checks/{arguments.id}/pause")
    output.answer(arguments, check, *_describe(check))


@command("check resume ID", "watch a paused check again", _ID)
def resume(home: Home, arguments: Namespace) -> None:
    check = Session(home).call("POST", f"/v1/checks/{arguments.id}/resume")
    output.answer(arguments, check, *_describe(check))


@command("check delete ID", "delete a check and its ping URL", _ID)
def delete(home: Home, arguments: Namespace) -> None:
    check = Session(home).call("DELETE", f"/v1/checks/{arguments.id}")
    output.answer(arguments, check, f"Deleted {check['id']}.")


def _describe(check: dict[str, Any]) -> list[str]:
    if check["cron"]:
        schedule = f"at {check['cron']} in {check['time_zone']}"
    else:
        schedule = f"every {spell(check['period_seconds'])}"
    deadline = check["deadline_time"]
    return [
        f"{check['id']} {output.as_json(check['name'])}: {check['status']}",
        f"  {schedule}, with {spell(check['grace_seconds'])} of grace",
        f"  last ping: {times.relative(check['last_ping_time'])}",
        *([f"  down unless pinged by: {times.relative(deadline)}"] if deadline else []),
        f"  ping URL: {check['ping_url']}",
    ]
