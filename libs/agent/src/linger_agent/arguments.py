"""The command line. Each command names its function, which is imported only when it runs."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from linger_agent import __version__
from linger_agent.durations import parse_seconds
from linger_agent.exits import usage

_EXIT_CODES = """exit codes:
   0  done; for poll, no mail        4  try later
   1  poll only: there is mail       5  refused by a rule
   2  wrong usage                   70  a fault in linger or its state folder
   3  not signed in"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=formatter, **options)
        # Accepted before the command and after it, so neither place may set a default.
        where = "the state folder ($LINGER_HOME, else ~/.linger)"
        self.add_argument("--home", metavar="DIR", default=argparse.SUPPRESS, help=where)
        self.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )

    def error(self, message: str) -> NoReturn:
        raise usage(f"{message}. See `{self.prog} --help`.")


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="linger",
        description="Polls a Linger mailbox, and speaks only when there is mail.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"linger {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_mail_commands(commands)
    _add_account_commands(commands)
    return parser.parse_args(words, argparse.Namespace(home=None, json=False))


def _add_mail_commands(commands: Any) -> None:
    poll = _command(commands, "poll --wait 30s", "mail:poll", "fetch mail, and print what is due")
    poll.add_argument("--wait", type=_wait, default=0, metavar="D", help="wait for mail (0)")
    poll.add_argument("--ack", action="store_true", help="settle events as they are printed")
    poll.add_argument(
        "--limit", type=_count, metavar="N", help="print at most N (100, or 1000 with --json)"
    )

    _command(commands, "inbox", "mail:inbox", "show what is in hand, changing nothing")

    ack = _command(commands, "ack 41 42", "mail:ack", "settle events, so that they do not return")
    ack.add_argument("ids", nargs="*", metavar="ID", help="an event's id or uid")
    ack.add_argument("--all", action="store_true", help="all that has been handed over")

    history = _command(commands, "history --state dead", "mail:history", "show the latest events")
    history.add_argument("--limit", type=_count, default=20, metavar="N", help="how many (20)")
    history.add_argument("--state", choices=["in_hand", "settled", "dead"], help="only these")


def _add_account_commands(commands: Any) -> None:
    example = "login https://linger.example.com < token.txt"
    login = _command(commands, example, "login:login", "sign in, with a token from standard input")
    login.add_argument("url", metavar="URL", help="the gateway's address")
    login.add_argument("--replace", action="store_true", help="switch this folder's identity")

    _command(commands, "status", "account:status", "show who is signed in, and how things stand")
    _command(commands, "cruise", "account:cruise", "list the open items")

    example = "profile --skills logo,poster --min-price 60"
    profile = _command(commands, example, "account:profile", "show or set which tasks reach you")
    profile.add_argument("--skills", action="append", metavar="A,B", help="'' means every skill")
    profile.add_argument("--min-price", metavar="AMOUNT", help="0 means any price")


def _command(commands: Any, example: str, target: str, summary: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        example.split()[0], help=summary, description=summary, epilog=f"example: linger {example}"
    )
    parser.set_defaults(command=target)
    return parser


def _wait(text: str) -> float:
    try:
        # A bare number is seconds, as it is over HTTP.
        return parse_seconds(f"{text}s" if text.replace(".", "").isdecimal() else text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)
