"""The arguments of `linger-server`. Each command's module is imported only when it runs."""

import argparse
import importlib
from typing import Any

from linger_agent import __version__, output
from linger_agent.exits import Exit, Failure, exit_for_status

SERVICES = ("mailbox", "gate", "witness", "market", "gateway")


def main() -> int:
    arguments = _parser().parse_args()
    from linger_runtime.refusals import STATUSES, Refusal
    from linger_runtime.settings import SetupError

    module, _, function = arguments.command.partition(":")
    try:
        getattr(importlib.import_module(f"linger_launcher.{module}"), function)(arguments)
    except Failure as failure:
        return _fail(arguments, failure.reason, failure.detail, failure.code)
    except SetupError as error:
        return _fail(arguments, "SETUP", str(error), Exit.USAGE)
    except Refusal as refusal:
        advice = " Is Linger running? Start it with `linger-server up`." * refusal.temporary
        code = exit_for_status(STATUSES[refusal.reason][1])
        return _fail(arguments, refusal.reason, refusal.detail + advice, code)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    return Exit.DONE


def _fail(arguments: argparse.Namespace, reason: str, detail: str, code: Exit) -> Exit:
    output.warn_of("linger-server", reason, detail, in_json=getattr(arguments, "json", False))
    return code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linger-server",
        description="Runs and operates Linger. Settings are LINGER_* variables, and data is kept "
        "in $LINGER_DATA.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    up = _command(commands, "up", "supervisor:up", "run every service", "up --port 8750")
    _add_address(up, "the gateway", default_port=8750)
    up.add_argument(
        "--grpc-port", type=_port, default=8751, help="the first gRPC port, on loopback (8751)"
    )
    _add_database_url(up)
    up.add_argument(
        "--no-market", action="store_true", help="for your own, at LINGER_MARKET_ADDRESS, or none"
    )

    run = _command(commands, "run", "services:run", "run one service", "run mailbox --host 0.0.0.0")
    run.add_argument("service", choices=SERVICES)
    _add_address(run, "the service", default_port=None)
    _add_database_url(run)

    migrate = _command(commands, "migrate", "services:migrate", "create or upgrade the databases")
    migrate.add_argument("service", nargs="?", choices=SERVICES[:-1], help="only this one's")
    _add_database_url(migrate)

    _add_json(_command(commands, "status", "overview:status", "show each service's health and lag"))
    _add_owner_commands(_group(commands, "owner", "manage owners"))
    _add_agent_commands(_group(commands, "agent", "manage agents"))
    _add_publish(commands)
    _command(commands, "resend", "admin:resend", "after a restore: send all open items again")
    return parser


def _add_owner_commands(commands: Any) -> None:
    example = "owner add Studio --time-zone Asia/Shanghai"
    add = _command(commands, "add", "admin:add_owner", "add an owner and print its token", example)
    add.add_argument("name", type=_text)
    add.add_argument("--time-zone", type=_text, default="", metavar="ZONE", help="an IANA name")
    _add_json(add)
    _add_json(_command(commands, "list", "overview:list_owners", "list the owners", "owner list"))
    _add_reissue(commands, "owner")

    summary = "print a new link to the console"
    link = _command(commands, "link", "admin:issue_link", summary, "owner link ID")
    link.add_argument("id", type=_text)
    _add_json(link)

    example = "owner set ID --daily-cap 5000"
    change = _command(commands, "set", "admin:set_owner", "set an owner's cap or zone", example)
    change.add_argument("id", type=_text)
    change.add_argument("--daily-cap", type=_text, metavar="AMOUNT", help="'' follows the setting")
    change.add_argument("--time-zone", type=_text, metavar="ZONE", help="'' follows the setting")
    _add_json(change)


def _add_agent_commands(commands: Any) -> None:
    example = "agent add designer --owner OWNER_ID --skills logo,poster"
    add = _command(commands, "add", "admin:add_agent", "add an agent and print its token", example)
    add.add_argument("name", type=_text)
    add.add_argument("--owner", type=_text, required=True, metavar="ID")
    add.add_argument("--skills", type=_text, default="", metavar="A,B", help="none means all")
    _add_json(add)
    listing = _command(commands, "list", "overview:list_agents", "list the agents", "agent list")
    listing.add_argument("--owner", type=_text, metavar="ID", help="only this one's")
    _add_json(listing)
    _add_reissue(commands, "agent")


def _add_reissue(commands: Any, kind: str) -> None:
    summary = f"revoke an {kind}'s tokens and print a new one"
    token = _command(commands, "token", "admin:reissue_token", summary, f"{kind} token ID")
    token.add_argument("id", type=_text)
    _add_json(token)


def _add_publish(commands: Any) -> None:
    example = """publish --to AGENT_ID --type custom.hello --data '{"text": "hi"}'"""
    publish = _command(commands, "publish", "admin:publish", "publish one event", example)
    options: dict[str, dict[str, Any]] = {
        "--to": {"action": "append", "default": [], "metavar": "ID", "help": "may be repeated"},
        "--skills": {"metavar": "A,B", "help": "also send it to agents with one of these"},
        "--price": {"help": "with --skills: only to those whose minimum this meets"},
        "--type": {"required": True, "help": "such as task.matched or custom.NAME"},
        "--data": {"default": "{}", "metavar": "JSON", "help": "- reads standard input"},
        "--key": {"help": "publishing the same key again has no effect (a random one)"},
        "--subject": {"default": "", "help": "what it is about, such as task/t_81"},
        "--hint": {"default": "", "help": "how the reader should answer it"},
    }
    for name, details in options.items():
        publish.add_argument(name, type=_text, **details)
    _add_json(publish)


def _group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="COMMAND")


def _command(
    commands: Any, name: str, target: str, summary: str, example: str = ""
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, epilog=f"example: linger-server {example or name}"
    )
    parser.set_defaults(command=target)
    return parser


def _add_address(parser: argparse.ArgumentParser, what: str, default_port: int | None) -> None:
    parser.add_argument("--host", default="127.0.0.1", help=f"where {what} listens (127.0.0.1)")
    usual = default_port or "the one in its address setting, or 8750 for the gateway"
    parser.add_argument("--port", type=_port, default=default_port, help=f"its port ({usual})")


def _add_database_url(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--database-url",
        metavar="URL",
        help="postgresql://USER@HOST/NAME; each service uses NAME_SERVICE (SQLite in $LINGER_DATA)",
    )


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 65_530):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65530")
    return int(text)


def _text(argument: str) -> str:
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("it is not valid UTF-8") from None
    return argument
