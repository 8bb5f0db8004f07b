"""Free text as a command's last argument, or from standard input."""

import re
import sys
from argparse import Namespace

from linger_agent.arguments import Option, checked, option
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


@checked
def reminder(text: str) -> str:
    """An option's type, for words that the agent leaves for itself."""
    if not 0 < len(text.strip()) <= 10_000:
        raise ValueError("it needs from 1 to 10,000 characters")
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("it is not valid UTF-8")
    return text.strip()
