"""setup: gives a scheduler the job that polls, saves the profile, and declares autopilot."""

import os
import re
import shlex
import shutil
import urllib.request
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from linger_agent import advice, output
from linger_agent.arguments import PROGRAM, command, flag, option, whole_seconds
from linger_agent.commands import account, autopilot
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.schedulers import SCHEDULERS
from linger_agent.schedulers.job import Job, Plan, Scheduler, Slots
from linger_agent.session import Session


@command(
    "setup cron --every 15m --skills logo --min-price 60 --install -- claude -p {prompt}",
    "show, install or remove the job that polls for this agent",
    option("scheduler", "which is to run it", choices=SCHEDULERS),
    option("--every", "how often (what the platform recommends)", type=whole_seconds, metavar="D"),
    account.SKILLS,
    account.MIN_PRICE,
    option("--instructions", "the owner's standing instructions for the model", metavar="TEXT"),
    flag("--install", "do it; otherwise it is only shown"),
    flag("--remove", "remove the job, and switch autopilot off"),
    PROGRAM,
)
def setup(home: Home, arguments: Namespace) -> None:
    if arguments.install and arguments.remove:
        raise usage("Give --install or --remove, but not both.")
    session = Session(home)
    if session.credentials.kind != "agent":
        raise Failure(Exit.REFUSED, "FORBIDDEN", "Only an agent has a job. This is an owner.")
    scheduler = SCHEDULERS[arguments.scheduler](session.credentials.id)
    if arguments.remove:
        _remove(session, scheduler, arguments)
        return

    if arguments.every is None:
        arguments.every = session.call("GET", "/v1/me/limits")["poll_interval_seconds"]
    job = _job(session, scheduler, arguments)
    plan = scheduler.plan(job)
    if arguments.install:
        outcome = _install(session, scheduler, job, arguments)
    else:
        outcome = [
            "Nothing was changed. Add --install to do this, save the profile and declare autopilot."
        ]
    warnings = []
    with suppress(Failure):
        warnings = advice.warnings(session, arguments.every, arguments.skills)
    if urllib.request.getproxies().get("https") and session.credentials.url.startswith("https:"):
        warnings.append(
            "A job does not inherit HTTPS_PROXY. If it needs it, set it in the scheduler."
        )
    shown = {
        "installed": arguments.install,
        "crontab_line": plan.crontab_line,
        "files": {str(path): text for path, text in plan.files.items()},
        "commands": plan.commands,
        "warnings": warnings,
    }
    output.answer(
        arguments, shown, *_describe(plan), *outcome, *(f"Warning: {w}" for w in warnings)
    )


def _job(session: Session, scheduler: Scheduler, arguments: Namespace) -> Job:
    handler = arguments.program
    if handler and not scheduler.needs_handler:
        raise usage(f"{arguments.scheduler} wakes its own model, and takes no handler.")
    if scheduler.needs_handler:
        if not handler:
            raise usage("Give the handler that wakes the model, such as: -- claude -p {prompt}")
        if (found := shutil.which(handler[0])) is None:
            raise usage(f"The handler {handler[0]!r} is not found, or is not executable.")
        handler = [str(Path(found).absolute()), *map(_anchored, handler[1:])]
    instructions = arguments.instructions
    if instructions is None:
        instructions = session.spool.recall("instructions", "")
    agent_id = session.credentials.id
    slots = Slots.every(arguments.every, agent_id)
    return Job(session.home.pinned(agent_id), slots, handler, instructions)


def _anchored(word: str) -> str:
    """A job starts in another folder."""
    option_name, path = re.fullmatch(r"(?s)(--[\w-]+=)?(.*)", word).groups("")  # type: ignore[union-attr]
    is_file = ("." in path or "/" in path) and os.path.isfile(path)  # noqa: PTH113
    if is_file or (path.startswith(("./", "../")) and os.path.isdir(path)):  # noqa: PTH112
        return f"{option_name}{Path(path).absolute()}"
    return word


def _install(session: Session, scheduler: Scheduler, job: Job, arguments: Namespace) -> list[str]:
    """Autopilot comes last: it is promised only once there is a job to keep it."""
    before = account.save_profile(session, Namespace(skills=None, min_price=None))
    profile = account.save_profile(session, arguments)  # First, since it may be refused.
    try:
        scheduler.install(scheduler.plan(job))
    except Failure:
        session.call("PUT", "/v1/me/profile", before)
        raise
    earlier = session.spool.recall("job")
    record = {"scheduler": arguments.scheduler, "every": arguments.every, "handler": job.handler}
    session.spool.remember(job=record, instructions=job.instructions)
    promise = autopilot.declare(session, arguments.every)
    if earlier and earlier["scheduler"] != arguments.scheduler:
        SCHEDULERS[earlier["scheduler"]](session.credentials.id).remove()
    return [
        f"Installed. {scheduler.advice}".strip(),
        *account.describe_profile(profile),
        autopilot.describe_promise(promise),
    ]


def _remove(session: Session, scheduler: Scheduler, arguments: Namespace) -> None:
    """Autopilot goes first, so that a failure in between alarms nobody."""
    job = session.spool.recall("job")
    is_the_job = job is None or job["scheduler"] == arguments.scheduler
    try:
        if is_the_job:
            session.spool.remember(job=None, interval_s=None)
            autopilot.declare(session, None)
    except Failure as failure:
        if failure.code != Exit.SIGNED_OUT:  # As after a stop, which has switched it off.
            detail = f"The job is removed, but autopilot may be on. {failure.detail}"
            raise Failure(failure.code, failure.reason, detail) from None
    finally:
        scheduler.remove()
    rest = "Autopilot is off." if is_the_job else f"The job under {job['scheduler']} stands."
    output.answer(
        arguments, {"installed": False}, f"No job is left under {arguments.scheduler}. {rest}"
    )


def _describe(plan: Plan) -> list[str]:
    parts = [f"In your crontab:\n{plan.crontab_line}\n"] if plan.crontab_line else []
    parts += [f"In the file {path}:\n{text}" for path, text in plan.files.items()]
    parts += [f"The command:\n{shlex.join(words)}\n" for words in plan.commands]
    return "\n".join(parts).replace("\t", "    ").split("\n")
