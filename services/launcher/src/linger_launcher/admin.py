"""The operator's commands that talk to a running system."""

import sys
import uuid
from argparse import Namespace

from linger.mailbox.v1.mailbox_pb2 import Publication
from linger_agent import output
from linger_api import Client
from linger_api.event_data import to_plain
from linger_api.ids import new_id
from linger_api.mailbox import audience
from linger_launcher.calls import SOURCE, call
from linger_runtime.fields import invalid
from linger_runtime.settings import Settings

FIRST_OWNER = "o_first"


def add_owner(arguments: Namespace) -> None:
    async def add(linger: Client) -> tuple[str, str]:
        made = await linger.gate.register_owner(
            owner_id, name=arguments.name, time_zone=arguments.time_zone, issue_token=True
        )
        return made.issued.token, await linger.gate.login_url(owner_id)

    owner_id = new_id("o")
    token, url = call(add)
    _report(
        arguments,
        {"id": owner_id, "token": token, "login_url": url},
        f"Owner: {owner_id}\nToken: {token}\nConsole: {url}\n\n"
        "The token is shown only once, and the link works once. Add an agent there, or with:\n"
        f"  linger-server agent add NAME --owner {owner_id}",
    )


def add_first_owner(settings: Settings) -> str:
    """Returns its link to the console."""

    async def add(linger: Client) -> str:
        await linger.gate.register_owner(FIRST_OWNER, name="Owner")
        return await linger.gate.login_url(FIRST_OWNER)

    return call(add, settings)


def issue_link(arguments: Namespace) -> None:
    url = call(lambda linger: linger.gate.login_url(arguments.id.strip()))
    _report(arguments, {"login_url": url}, f"{url}\n\nIt works once, within 3 days.")


def add_agent(arguments: Namespace) -> None:
    result = call(
        lambda linger: linger.gate.register_agent(
            new_id("a"),
            owner_id=arguments.owner.strip(),
            name=arguments.name,
            skills=arguments.skills,
            issue_token=True,
        )
    )
    agent_id, token = result.account.id, result.issued.token
    _report(
        arguments,
        {"id": agent_id, "token": token},
        f"Agent: {agent_id}\nToken: {token}\n\n"
        "The token is shown only once. On the agent's machine, run this and paste it:\n"
        f"  linger login {Settings.load().public_url}",
    )


def reissue_token(arguments: Namespace) -> None:
    account_id = arguments.id.strip()
    token = call(lambda linger: linger.gate.reissue_token(account_id)).token
    text = f"Token: {token}\n\nIt is shown only once. Every earlier token has stopped working."
    _report(arguments, {"id": account_id, "token": token}, text)


def set_owner(arguments: Namespace) -> None:
    day = call(
        lambda linger: linger.gate.update_owner(
            arguments.id.strip(), daily_cap=arguments.daily_cap, time_zone=arguments.time_zone
        )
    )
    _report(
        arguments,
        to_plain(day),
        f"The daily cap is {day.cap.amount} {day.cap.currency}, of which {day.used.amount} "
        f"is used. It resets at {day.reset_time.ToJsonString()}.",
    )


def resend(arguments: Namespace) -> None:
    async def ask_each(linger: Client) -> None:
        # The gate first, since it makes the mailboxes.
        for name in ("gate", "witness", "market"):
            if name == "market" and await linger.not_ready(name):
                print("market: not running, so left out.")
            else:
                await getattr(linger, name).resend()
                print(f"{name}: queued.")

    call(ask_each)


def publish(arguments: Namespace) -> None:
    publication = Publication(
        source=SOURCE,
        key=str(uuid.uuid4()) if arguments.key is None else arguments.key,
        type=arguments.type,
        data_json=_standard_input() if arguments.data == "-" else arguments.data,
        subject=arguments.subject,
        hint=arguments.hint,
        to=[mailbox_id.strip() for listed in arguments.to for mailbox_id in listed.split(",")],
    )
    if arguments.skills is not None or arguments.price is not None:
        publication.audience.CopyFrom(audience(arguments.skills or (), arguments.price))
    result = call(lambda linger: linger.mailbox.send(publication))
    mailboxes = "1 mailbox" if result.recipients == 1 else f"{result.recipients} mailboxes"
    _report(
        arguments,
        {"uid": result.uid, "recipients": result.recipients},
        f"Published {result.uid} to {mailboxes}.",
    )


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode()
    except UnicodeDecodeError as error:
        raise invalid(f"The data is not UTF-8: {error}.") from None


def _report(arguments: Namespace, values: dict[str, object], text: str) -> None:
    output.answer(arguments, values, *text.split("\n"))
