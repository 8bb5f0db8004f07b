"""The command line. Each command is declared beside its function, with `@command`."""

import argparse
import importlib
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, NoReturn, TypeVar

from linger_agent import __version__
from linger_agent.commands import GROUPS, MODULES
from linger_agent.durations import parse_seconds
from linger_agent.exits import usage

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
Option = tuple[str, dict[str, Any]]

_EXIT_CODES = """exit codes:
   0  done; for poll, no mail        5  refused by a rule
   1  poll only: there is mail       6  the handler failed
   2  wrong usage                   70  a fault in linger or its state folder
   3  not signed in                 75  a run of the same name is still going
   4  try later                    124  the watchdog stopped the handler"""

# For a command that takes a program after "--". The program's own options are not ours to read.
PROGRAM: Option = ("program", {"nargs": "*", "metavar": "-- CMD", "help": "the program to run"})


class _Command(NamedTuple):
    names: list[str]
    summary: str
    example: str
    options: Sequence[Option]
    function: Callable[..., Any]


_declared: list[_Command] = []


def command(example: str, summary: str, *options: Option) -> Callable[[Function], Function]:
    """The example starts with the command's name."""
    words = example.split()
    names = words[:2] if words[0] in GROUPS else words[:1]

    def declare(function: Function) -> Function:
        _declared.append(_Command(names, summary, example, options, function))
        return function

    return declare


def option(name: str, summary: str, **details: Any) -> Option:
    return name, {"help": summary, **details}


def flag(name: str, summary: str) -> Option:
    return option(name, summary, action="store_true")


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """An option's type, from a function that raises ValueError with a message for the user."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


duration = checked(parse_seconds)


@checked
def wait_seconds(text: str) -> float:
    # A bare number is seconds, as it is over HTTP.
    return parse_seconds(f"{text}s" if text.replace(".", "").isdecimal() else text)


@checked
def delay(text: str) -> float:
    seconds = parse_seconds(text)
    if not 1 <= seconds <= 3660 * 86_400:
        raise ValueError(f"{text!r} is not between a second and ten years")
    return seconds


@checked
def whole_seconds(text: str) -> int:
    seconds = round(parse_seconds(text), 3)
    if seconds % 1 or seconds >= 2**31:
        raise ValueError(f"{text!r} is not a whole number of seconds within reason")
    return int(seconds)


@checked
def count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise ValueError(f"{text!r} is not a whole number above zero")
    return int(text)


@checked
def tags(text: str) -> str:
    # The shell has split the list at a space, and the rest would be taken for something else.
    if re.search("[,，、;；]$", text):
        raise ValueError(f"{text!r} ends in a comma. Leave out the space after it, or add quotes")
    return text


@checked
def identifier(text: str) -> str:
    """An id, which is safe in a path. It may come as a subject, such as task/t_81."""
    found = re.fullmatch(r"(?:[a-z]+/)?([A-Za-z0-9][A-Za-z0-9_.:@+|=-]*)", text.strip())
    if found is None:
        raise ValueError(f"{text!r} is not an id")
    return found[1]


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=formatter, **options)
        # Accepted before the command and after it, so neither place may set a default.
        where = "the state folder ($LINGER_HOME, else ~/.linger)"
        self.add_argument("--home", metavar="DIR", default=argparse.SUPPRESS, help=where)
        pin = "refuse to act as any other account"
        self.add_argument("--as", dest="pin", metavar="ID", default=argparse.SUPPRESS, help=pin)
        self.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )

    def error(self, message: str) -> NoReturn:
        # Cron mails what is printed, and a token may have been given as an argument.
        message = re.sub(r"lg[a-z]_[\w-]+", "a token (give it on standard input)", message)
        raise usage(f"{message}. See `{self.prog} --help`.")


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="linger",
        description="Polls a Linger mailbox, and speaks only when there is mail.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"linger {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    chosen = first_name(words)
    for name in [chosen] if chosen in MODULES else MODULES:
        _add(commands, name)
    program: Sequence[str] = ()
    if "--" in words and any(c.names == [chosen] and PROGRAM in c.options for c in _declared):
        words, program = words[: words.index("--")], words[words.index("--") + 1 :]
    arguments, left = parser.parse_known_args(words, argparse.Namespace(json=False))
    if getattr(arguments, "program", None):
        parser.error(f"put -- before the program {arguments.program[0]!r}")
    arguments.program = list(program)
    # argparse gives up on a list of words once an option has come between them.
    if hasattr(arguments, "text") and not any(re.match(r"-\S+$", word) for word in left):
        arguments.text = [*arguments.text, *left]
    elif left:
        parser.error(f"unrecognized arguments: {' '.join(left)}")
    return arguments


def first_name(words: Sequence[str]) -> str:
    for before, word in zip(["", *words], words, strict=False):
        if before not in ("--home", "--as") and not word.startswith("-"):
            return word
    return ""


def peek(words: Sequence[str], name: str) -> str | None:
    """An option's value, even if the other words make no sense."""
    ours, value = list(takewhile("--".__ne__, words)), None
    for before, word in zip(["", *ours], ours, strict=False):
        if before == name or word.startswith(f"{name}="):
            value = word.removeprefix(f"{name}=")
    return value


def _add(commands: Any, name: str) -> None:
    importlib.import_module(f"linger_agent.commands.{MODULES[name]}")
    if name in GROUPS:
        group = commands.add_parser(name, help=GROUPS[name], description=GROUPS[name])
        commands = group.add_subparsers(required=True, metavar="COMMAND")
    for names, summary, example, options, function in _declared:
        if names[0] == name:
            parser = commands.add_parser(
                names[-1], help=summary, description=summary, epilog=f"example: linger {example}"
            )
            parser.set_defaults(command=function)
            for option_name, details in options:
                parser.add_argument(option_name, **details)
