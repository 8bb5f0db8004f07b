"""Free text as a command's last argument, or from standard input."""

import sys
from argparse import Namespace

from linger_agent.arguments import Option, option
from linger_agent.exits import usage


def argument(*, required: bool) -> Option:
    return option("text", "- reads standard input", nargs="+" if required else "*", metavar="TEXT")


def read(arguments: Namespace) -> str:
    """Words that were left unquoted are joined again."""
    if arguments.text != ["-"]:
        return " ".join(arguments.text)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise usage(f"Standard input is not UTF-8: {error}.") from None
